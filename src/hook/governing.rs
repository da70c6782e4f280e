//! From a classified call to its permit, or its refusal.

use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexSet;
use tokio_util::sync::CancellationToken;

use super::{Case, Hook, Permit, Permitted, Refusal, TaskView};
use crate::decision::{Agent, Mode, Verb};
use crate::model::{Era, TaskTerms};

impl Hook {
    /// `overtaken` returns when a stop has come after the call.
    pub(crate) async fn govern(
        self: &Arc<Self>,
        case: &mut Case,
        cancelled: &CancellationToken,
        overtaken: impl Future<Output = ()>,
    ) -> Result<Permit, Refusal> {
        self.journal.open(case);
        self.memory.legs.recognise(case);
        case.named_hold_ran = self.memory.spent_approvals.ran(case);
        match case.envelope.context.mode {
            Mode::Observe => self.observe(case),
            Mode::Enforce => {
                let enforced = pin!(self.enforce(case));
                tokio::select! {
                    biased;
                    () = overtaken => Err(Refusal::overtaken()),
                    ruling = cancelled.run_until_cancelled(enforced) => ruling.ok_or_else(Refusal::cancelled)?,
                }?
            }
        }
        self.journal.dispatching(case).await;
        self.permit(case)
    }

    async fn enforce(&self, case: &mut Case) -> Result<(), Refusal> {
        let cooldown = self.judge.queued(self.memory.guards.check(case)).await??;
        let asked_at = Instant::now();
        let ruling = self.judge.rule(case, &self.memory.obligations, self.setting()).await;
        case.core_time = asked_at.elapsed();
        case.obligations = ruling?;
        case.obligations.extend(case.continues.iter().flat_map(|leg| leg.obligations.iter().cloned()));
        if case.obligations.len() > 1 {
            case.obligations = IndexSet::<_>::from_iter(case.obligations.drain(..)).into_iter().collect();
        }
        self.memory.obligations.honour(case, self.setting()).await?;
        cooldown.dispatching();
        Ok(())
    }

    /// Moves the call out of the case, and into the permit.
    fn permit(&self, case: &mut Case) -> Result<Permit, Refusal> {
        case.dispatched_at = Some(Instant::now());
        let mut call = case.call.take().ok_or_else(Refusal::cancelled)?;
        // Every leg of an approved call carries the `_meta` that the approver saw.
        call.approved_meta = call.approved_meta.or_else(|| case.continues.as_ref()?.approved_meta.clone());
        case.own_meta = call.approved_meta.clone().or(case.own_meta.take());
        if let Some(era) = case.takes_task {
            let terms = TaskTerms {
                upstream: case.envelope.target.upstream.clone(),
                upstream_sha256: case.envelope.target.upstream_sha256.clone(),
                tool: call.name.clone(),
                verb: case.class.verb,
                rule: case.deciding_rule().map(str::to_owned),
                approved: case.is_approved(),
                obligations: case.obligations.clone(),
                is_modern: era == Era::Modern,
            };
            case.task_view = Some(self.task_view(terms, &case.envelope.agent)?);
        }
        let (mask, continues, task_view) = (case.mask, case.continues.is_some(), case.task_view.clone());
        let permitted =
            Permitted { call, mask, changes_something: case.class.verb != Verb::Read, continues, task_view };
        Ok(Permit { upstream: case.envelope.params.upstream.clone(), permitted })
    }

    pub(crate) fn task_view(&self, terms: TaskTerms, owner: &Agent) -> Result<Arc<TaskView>, Refusal> {
        let mask = self.memory.obligations.mask(&terms.obligations)?;
        Ok(Arc::new(TaskView { key: self.task_key.clone(), owner: owner.clone(), terms, mask }))
    }
}
