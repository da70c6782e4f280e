//! Acts on the last stage of a call: lets it run, or words its refusal.

use super::{Clearance, Driver};
use crate::decision::{CoreError, Decision, Then, Verdict};
use crate::hook::Refusal;
use crate::hook::holds::life::Conclusion;
use crate::hook::holds::near_miss;
use crate::hook::holds::rejections::BINDS_WITHIN;

impl Driver<'_> {
    pub(super) async fn conclude(&mut self, conclusion: Conclusion) -> Clearance {
        let failed = |error| Refusal::core_failed(&error);
        match conclusion {
            Conclusion::AsAnswered => self.obey().await,
            Conclusion::AsRaised => {
                if let Some(raised) = self.as_raised.take() {
                    (self.case.envelope, self.case.decision) = *raised;
                }
                self.obey().await
            }
            Conclusion::Approved(hold) => {
                let obligations = self.obligations_of(&hold);
                self.tracker.index.forget(&hold.id);
                if let Some(answer) = &mut self.case.decision {
                    answer.obligations.extend(obligations);
                    answer.parent_decision_id = answer.parent_decision_id.take().or(hold.decision_id);
                }
                self.obey().await
            }
            Conclusion::StillHeld(hold) => Err(Refusal::still_held(self.answer().map_err(failed)?, &hold, self.case)),
            Conclusion::Rejected { id } => Err(Box::pin(self.rejected(&id)).await),
            Conclusion::BadHold { problem, id } => Err(Refusal::bad_hold(problem, &id)),
            Conclusion::CoreFailed(error) => Err(failed(error)),
        }
    }

    pub(super) async fn rejected(&self, id: &str) -> Refusal {
        let decision_id = self.case.decision.as_ref().and_then(|decision| decision.decision_id.as_deref());
        let core = &self.tracker.core;
        // Only the bundled core in this very process is known to bind rejections.
        Refusal::rejected(decision_id, id, core.hold(id).await.ok().flatten(), core.binds_rejections())
    }

    /// The one place where a call is let through.
    async fn obey(&mut self) -> Clearance {
        self.learn_approvers().await;
        let answer = self.answer().map_err(|error| Refusal::core_failed(&error))?;
        let is_retry = self.case.envelope.approval.present;
        match (answer.verdict, self.case.envelope.ruled(Then::Hold)) {
            (Verdict::Deny, _) => return Err(Refusal::denied(answer, self.case)),
            (Verdict::RequireApproval, _) => {
                let near_miss =
                    Box::pin(near_miss::explain(&*self.tracker.core, &self.case.envelope, self.key())).await;
                return Err(Refusal::held(answer, self.case).noting(near_miss));
            }
            (Verdict::Allow, Some(ruling)) if !is_retry && answer.grant_id.is_none() => {
                return Err(Refusal::allowed_unasked(ruling));
            }
            (Verdict::Allow, _) => {}
        }
        // Behind a load balancer, the core that answered may be older than the one that told what it can do.
        if let Some((ruling, people)) = self.case.envelope.needs_several_approvers()
            && answer.approved_by.len() < people.into()
        {
            return Err(Refusal::approvers_not_counted(ruling, people));
        }
        let read = match &self.rejections_unread {
            Some(error) => Err(error.clone()),
            None => self.tracker.rejections.learn_older_than(BINDS_WITHIN).await,
        };
        read.map_err(|error| Refusal::holds_unread(&error))?;
        if let Some(hold) = self.rejection().filter(|_| !self.tracker.core.binds_rejections()) {
            return Err(Box::pin(self.rejected(&hold.id)).await);
        }
        let obligations = answer.obligations.clone();
        if let Some(call) = self.case.call.as_mut().filter(|_| is_retry) {
            call.approved_meta = self.approved_meta.take();
        }
        Ok(obligations)
    }

    /// For the audit record. reeflex-core's allow does not say whose approval it spent, but its hold does.
    async fn learn_approvers(&mut self) {
        // Several approvals count only if the allow itself names them.
        if self.case.envelope.needs_several_approvers().is_some() {
            return;
        }
        let is_wanted = |answer: &&mut Decision| answer.verdict == Verdict::Allow && answer.approved_by.is_empty();
        let Some(answer) = self.case.decision.as_mut().filter(is_wanted) else { return };
        let is_recorded = self.setting.journal.audit.is_some();
        let Some(id) = self.case.envelope.approval.hold_id.as_ref().filter(|_| is_recorded) else { return };
        if let Ok(Some(hold)) = self.tracker.core.hold(id).await {
            (answer.approved_by, answer.approved_by_verified) = (hold.approved_by(), Some(hold.decided_by_verified));
        }
        if answer.approved_by.is_empty() {
            tracing::warn!("core did not say who approved hold {id}, so the audit record cannot");
        }
    }

    pub(super) fn answer(&self) -> Result<&Decision, CoreError> {
        self.case.decision.as_ref().ok_or_else(|| CoreError::Malformed("there is none".into()))
    }
}
