//! Gets core's verdict on a call: afresh, or by resubmitting the hold that it is a retry of.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::index::{CallKey, HoldIndex, KnownHold};
use super::scan::Scanner;
use crate::audit::Signer;
use crate::decision::{Approval, BlastRadius, Core, CoreError, Decision, Envelope, Reversibility, Verb, Verdict};
use crate::hook::turns::{Turn, Turns};
use crate::hook::{Case, Refusal, envelope};

/// The obligations of an allow, or the refusal.
pub(super) type Ruling = Result<Vec<String>, Refusal>;

/// All that belongs to one core, and so survives a reload that keeps the core.
pub(super) struct Court {
    pub(super) core: Arc<dyn Core>,
    timeout: Duration,
    pub(super) holds: Arc<HoldIndex>,
    pub(super) scanner: Scanner,
    turns: Turns,
    /// Sessions whose last fresh decision was a hold, as happens once a budget is spent.
    under_pressure: Mutex<HashSet<String>>,
}

pub(crate) struct Judge {
    pub(super) court: Arc<Court>,
    signer: Arc<Signer>,
}

impl Judge {
    pub(crate) fn new(core: Arc<dyn Core>, timeout: Duration, signer: Arc<Signer>) -> Self {
        let holds = Arc::<HoldIndex>::default();
        let scanner = Scanner::new(core.clone(), holds.clone(), timeout);
        Self {
            court: Arc::new(Court {
                core,
                timeout,
                holds,
                scanner,
                turns: Turns::default(),
                under_pressure: Mutex::default(),
            }),
            signer,
        }
    }

    pub(crate) fn with_signer(&self, signer: Arc<Signer>) -> Self {
        Self { court: self.court.clone(), signer }
    }

    /// For a core that was opened again on the same holds, whose obligations only we know.
    pub(crate) fn inherit_holds(&self, earlier: &Self) {
        self.court.holds.copy_from(&earlier.court.holds);
    }

    pub(crate) fn core(&self) -> &dyn Core {
        &*self.court.core
    }

    /// Bounds a wait behind other calls, each of which may be waiting for core.
    pub(in crate::hook) async fn queued<T>(&self, wait: impl Future<Output = T>) -> Result<T, Refusal> {
        tokio::time::timeout(self.court.timeout, wait).await.map_err(|_| {
            let cause = "timed out behind earlier calls to this tool (REEFLEX_MCP_TIMEOUT)";
            Refusal::core_failed(&CoreError::Unreachable(cause.into()))
        })
    }

    /// Learns, in the background, of the holds that earlier processes raised.
    pub(crate) fn start_learning_holds(&self) {
        let court = self.court.clone();
        tokio::spawn(async move { court.scanner.fill().await });
    }

    pub(in crate::hook) async fn ask(&self, envelope: &mut Envelope) -> Result<Decision, CoreError> {
        if envelope.meta.signature.is_some() {
            envelope.meta = envelope::fresh_meta();
        }
        self.court.core.decide(envelope.sign(|canonical| self.signer.sign(canonical))).await
    }

    pub(in crate::hook) async fn rule(&self, case: &mut Case) -> Ruling {
        if let Some(id) = case.named_hold.clone()
            && let Some(ruling) = self.retry_named(case, id).await
        {
            return ruling;
        }
        let Court { holds, scanner, under_pressure, .. } = &*self.court;
        let (axes, is_read) = (case.class.axes, case.class.verb == Verb::Read);
        let is_grave = axes.reversibility == Reversibility::Irreversible && axes.blast_radius == BlastRadius::Broad;
        if !is_read && !is_grave {
            // A new process has a new budget, and would allow what a person has just rejected.
            scanner.fill().await;
        }
        let is_retry = !holds.is_empty() && holds.best(&CallKey::of(&case.envelope), &[], None).is_some();
        if is_grave || is_retry {
            scanner.refresh().await;
        }
        let mut turn = None;
        if is_grave || is_retry || !is_read || under_pressure.lock().contains(&case.envelope.agent.session_id) {
            let key = CallKey::of(&case.envelope);
            turn = Some(self.take_turn(&key).await?);
            if let Some(ruling) = self.retry_known(case, &key, None).await {
                return ruling;
            }
        }
        let decision = self.submit(case, None).await?;
        self.note_pressure(case, decision.verdict == Verdict::RequireApproval && !is_grave);
        let Some(raised) = KnownHold::raised_by(&decision) else { return obey(case, decision) };
        let (key, id) = (CallKey::of(&case.envelope), raised.id.clone());
        holds.remember(key.clone(), raised);
        if !is_grave {
            // Only now is it clear that another replica may have held the same call.
            scanner.refresh().await;
            let _turn = if turn.is_some() { turn } else { self.take_turn(&key).await.ok() };
            let held_envelope = case.envelope.clone();
            if let Some(ruling) = self.retry_known(case, &key, Some(&id)).await {
                return ruling;
            }
            (case.envelope, case.decision) = (held_envelope, Some(decision.clone()));
            holds.mark_named(&key, &id);
        }
        obey(case, decision)
    }

    /// Identical calls go one at a time, so that they raise one hold.
    async fn take_turn(&self, key: &CallKey) -> Result<Turn, Refusal> {
        self.queued(self.court.turns.take(&key.0)).await
    }

    fn note_pressure(&self, case: &Case, was_held: bool) {
        let (mut sessions, session) = (self.court.under_pressure.lock(), &case.envelope.agent.session_id);
        if was_held {
            sessions.insert(session.clone())
        } else {
            sessions.remove(session)
        };
    }

    pub(super) async fn submit(&self, case: &mut Case, approval: Option<Approval>) -> Result<Decision, Refusal> {
        (case.decision, case.envelope.approval) = (None, approval.unwrap_or_default());
        let decision = self.ask(&mut case.envelope).await.map_err(|error| Refusal::core_failed(&error))?;
        Ok(case.decision.insert(decision).clone())
    }
}

pub(super) fn obey(case: &Case, decision: Decision) -> Ruling {
    match decision.verdict {
        Verdict::Allow => Ok(decision.obligations),
        Verdict::Deny => Err(Refusal::denied(&decision, case)),
        Verdict::RequireApproval => Err(Refusal::held(&decision, case)),
    }
}
