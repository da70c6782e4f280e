//! Observe mode: core is asked beside the call, so that nothing about core can delay or stop it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use futures::FutureExt;

use super::{Case, Hook};
use crate::support::spawn::spawn;

/// How long a finished call in observe mode waits for its `decision_id`.
const OBSERVE_PATIENCE: Duration = Duration::from_millis(250);

impl Hook {
    pub(super) fn observe(self: &Arc<Self>, case: &mut Case) {
        case.would_refuse = self.memory.guards.observe(case);
        let (hook, mut envelope) = (self.clone(), case.envelope.clone());
        case.observation = Some(spawn(async move {
            let asked_at = Instant::now();
            let decision = hook.judge.ask(&mut envelope).await;
            if asked_at.elapsed() < OBSERVE_PATIENCE {
                hook.memory.is_core_late.store(false, Ordering::Relaxed);
            }
            (envelope, decision, asked_at.elapsed())
        }));
    }

    /// Waits a little for an observed call's decision, unless core is known to be late. Returns whether it has come.
    pub(super) async fn await_observation(&self, case: &mut Case) -> bool {
        if self.memory.is_core_late.load(Ordering::Relaxed) {
            return case.observed().now_or_never().is_some();
        }
        let has_come = tokio::time::timeout(OBSERVE_PATIENCE, case.observed()).await.is_ok();
        if !has_come && !self.memory.is_core_late.swap(true, Ordering::Relaxed) {
            tracing::warn!("core is late, so observed calls do not wait for it until it answers in time again");
        }
        has_come
    }
}
