//! The end of every call: its record, and the answer to its client.

use std::sync::Arc;

use super::reply::stamp::Ran;
use super::{Case, Ending, Hook, Refusal, Stamp, reply};
use crate::audit::Outcome;
use crate::decision::{Agent, Mode};
use crate::model::ToolCall;
use crate::wire::Answer;

impl Hook {
    pub(crate) async fn finish(self: &Arc<Self>, mut case: Box<Case>, ending: Ending) -> Answer {
        case.upstream_time = case.dispatched_at.map(|at| at.elapsed()).unwrap_or_default();
        let (outcome, detail) = ending.outcome();
        self.memory.spent_approvals.note(&case, &ending);
        let is_decision_late = case.observation.is_some() && !self.await_observation(&mut case).await;
        let answer = reply::answer(ending, outcome, &case).await;
        self.memory.legs.note_end(&mut case, &answer);

        if is_decision_late {
            let hook = self.clone();
            self.memory.late_decisions.spawn(async move {
                hook.memory.abandoned.run_until_cancelled(case.observed()).await;
                hook.record(&mut case, outcome, detail.as_deref()).await;
            });
        } else {
            self.record(&mut case, outcome, detail.as_deref()).await;
        }
        answer
    }

    async fn record(&self, case: &mut Case, outcome: Outcome, detail: Option<&str>) {
        self.memory.obligations.foresee(case, self.setting());
        self.journal.close(case, outcome, detail).await;
    }

    /// Refuses a call before it has an envelope, so that no budget or approval is spent on it.
    pub(crate) async fn turn_away(&self, refusal: Refusal, call: &ToolCall, agent: &Agent, mode: Mode) -> Answer {
        let stamp = match refusal.outcome {
            Outcome::Cancelled => Stamp::new(Outcome::Cancelled, None, Ran::No),
            _ => Stamp::TURNED_AWAY,
        };
        self.journal.turned_away(agent, mode, &call.name, stamp.outcome(), &refusal.detail).await;
        let result = stamp.on_result(refusal.into_result());
        if call.task.is_some() { Err(reply::as_error(&result)) } else { Ok(result) }
    }
}
