//! Stops a gateway: first a drain, in which the calls in flight end, and then the upstreams and the records.

use std::time::Duration;

use super::Runtime;

/// How long shutdown waits for decisions that observed calls did not wait for.
const LATE_DECISION_PATIENCE: Duration = Duration::from_secs(3);

impl Runtime {
    /// Refuses new calls, and waits for those in flight.
    pub(crate) async fn drain(&self) {
        self.calls.close();
        self.draining.cancel();
        let _ = tokio::time::timeout(self.drain_patience(), self.calls.wait()).await;
    }

    pub(crate) fn is_draining(&self) -> bool {
        self.calls.is_closed()
    }

    /// Progress can keep a call alive for ever, so a drain has a bound of its own.
    pub(crate) fn drain_patience(&self) -> Duration {
        let longest_call = self.snapshot().config.upstreams.iter().map(|upstream| upstream.call_timeout).max();
        longest_call.unwrap_or_default() + Duration::from_secs(30)
    }

    pub(crate) fn has_calls(&self) -> bool {
        !self.calls.is_empty()
    }

    /// Stops every upstream, and leaves the audit file complete.
    pub(crate) async fn shut_down(&self) {
        self.calls.close();
        self.closing.cancel();
        let records = async {
            let _ = tokio::time::timeout(LATE_DECISION_PATIENCE, self.calls.wait()).await;
            self.foundation.memory.settle(LATE_DECISION_PATIENCE).await;
        };
        tokio::join!(self.foundation.supervision.stop(), records, self.foundation.deliveries.finish());
        if let Some(audit) = &self.snapshot().hook.journal.audit {
            audit.flush().await;
        }
        if let Some(traces) = self.traces() {
            traces.finish().await;
        }
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.foundation.supervision.halt();
    }
}
