//! Governs a tool call: classifies it, asks core, obeys, and keeps the record.
//!
//! This is the only maker of a [`Permit`].

mod arguments;
mod case;
mod envelope;
mod guards;
mod holds;
mod journal;
mod obligations;
mod refusal;
mod reply;
mod turns;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub(crate) use case::Case;
pub(crate) use holds::Judge;
pub(crate) use journal::Journal;
pub use obligations::ObligedCall;
pub(crate) use obligations::{Handler, Handlers};
pub(crate) use refusal::Refusal;

use self::guards::Guards;
use self::obligations::rate_limit::RateLimiter;
use crate::decision::{Agent, Mode};
use crate::model::{Failure, Mask};

/// How long a finished call in observe mode waits for its `decision_id`.
const OBSERVE_PATIENCE: Duration = Duration::from_millis(250);

/// The right to run one call, once. It holds the very arguments that were decided.
pub(crate) struct Permit {
    params: CallToolRequestParams,
    mask: Option<Mask>,
}

impl Permit {
    pub(crate) fn redeem(self) -> (CallToolRequestParams, Option<Mask>) {
        (self.params, self.mask)
    }
}

/// How a governed call ended: refused by us, failed upstream, or answered.
pub(crate) type Ending = Result<Result<CallToolResponse, Failure>, Refusal>;

/// What lasts as long as the process, through every reload.
#[derive(Default)]
pub(crate) struct Memory {
    guards: Guards,
    rates: RateLimiter,
    handlers: Handlers,
    late_decisions: TaskTracker,
    abandoned: CancellationToken,
}

impl Memory {
    pub(crate) fn new(handlers: Handlers) -> Self {
        Self { handlers, ..Self::default() }
    }

    /// Waits for decisions that observed calls did not wait for, then records the rest without one.
    pub(crate) async fn settle(&self, patience: Duration) {
        self.late_decisions.close();
        let _ = tokio::time::timeout(patience, self.late_decisions.wait()).await;
        self.abandoned.cancel();
        self.late_decisions.wait().await;
    }
}

pub(crate) struct Hook {
    pub judge: Judge,
    pub journal: Journal,
    pub rate_limit_per_minute: Option<NonZeroU32>,
    pub memory: Arc<Memory>,
}

impl Hook {
    pub(crate) async fn govern(
        self: &Arc<Self>,
        case: &mut Case,
        cancelled: &CancellationToken,
    ) -> Result<Permit, Refusal> {
        match case.envelope.context.mode {
            Mode::Observe => self.observe(case),
            Mode::Enforce => {
                cancelled.run_until_cancelled(self.enforce(case)).await.unwrap_or_else(|| Err(Refusal::cancelled()))?
            }
        }
        case.dispatched_at = Some(Instant::now());
        Ok(Permit { params: case.params.take().ok_or_else(Refusal::cancelled)?, mask: case.mask })
    }

    async fn enforce(&self, case: &mut Case) -> Result<(), Refusal> {
        let clearance = self.judge.queued(self.memory.guards.check(case)).await??;
        let asked_at = Instant::now();
        let ruling = self.judge.rule(case).await;
        case.core_time = asked_at.elapsed();
        self.honour(ruling?, case).await?;
        clearance.dispatching();
        Ok(())
    }

    /// Asks core beside the call, so that nothing about core can delay or stop it.
    fn observe(self: &Arc<Self>, case: &mut Case) {
        case.would_refuse = self.memory.guards.observe(case);
        let (hook, mut envelope) = (self.clone(), case.envelope.clone());
        case.observation = Some(tokio::spawn(async move {
            let asked_at = Instant::now();
            let decision = hook.judge.ask(&mut envelope).await;
            (envelope, decision, asked_at.elapsed())
        }));
    }

    /// Records the call, and words the answer to the client.
    pub(crate) async fn finish(
        self: &Arc<Self>,
        mut case: Case,
        ending: Ending,
    ) -> Result<CallToolResponse, ErrorData> {
        case.upstream_time = case.dispatched_at.map(|at| at.elapsed()).unwrap_or_default();
        let (outcome, detail) = reply::outcome_of(&ending);
        let is_late =
            case.observation.is_some() && tokio::time::timeout(OBSERVE_PATIENCE, case.observed()).await.is_err();
        let answer = reply::answer(ending, &case);
        if let Ok(CallToolResponse::InputRequired(asked)) = &answer {
            self.memory.guards.expect_next_leg(&case, asked.request_state.as_deref());
        }
        if is_late {
            let hook = self.clone();
            self.memory.late_decisions.spawn(async move {
                hook.memory.abandoned.run_until_cancelled(case.observed()).await;
                hook.foresee_obligations(&mut case);
                hook.journal.close(&case, outcome, detail.as_deref()).await;
            });
        } else {
            self.foresee_obligations(&mut case);
            self.journal.close(&case, outcome, detail.as_deref()).await;
        }
        answer
    }

    /// Refuses a call that never had an envelope, so that no budget or approval is spent on it.
    pub(crate) async fn turn_away(&self, refusal: Refusal, tool: &str, agent: &Agent, mode: Mode) -> CallToolResponse {
        self.journal.unrouted(agent, mode, tool, &refusal.detail).await;
        refusal.into_result().into()
    }
}
