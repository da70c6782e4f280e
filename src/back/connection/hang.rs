//! Tells a child that hangs from one that is busy, without asking an idle one anything.
//!
//! Only a tool call that gets no answer raises a doubt. A server with one thread answers nothing while it works, so the
//! child first has the whole time that a call may take. It is then probed, and has as long again to say anything at all.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;

use crate::back::switchboard::Switchboard;
use crate::model::Failure;

/// The latest doubt about one connection.
#[derive(Default)]
pub(in crate::back) struct Doubts(watch::Sender<Doubt>);

#[derive(Clone, Copy, Default)]
struct Doubt {
    call_timeout: Duration,
    has_timed_out: bool,
}

impl Doubts {
    pub(in crate::back) fn note(&self, failure: &Failure, call_timeout: Duration) {
        // A client may give up on every call before we do, and a child that has stopped reading is sent none.
        if matches!(failure, Failure::TimedOut(_) | Failure::Cancelled | Failure::Unavailable(_)) {
            self.0.send_replace(Doubt { call_timeout, has_timed_out: matches!(failure, Failure::TimedOut(_)) });
        }
    }

    /// Returns, with the reason, once a doubt has been followed by nothing but silence.
    pub(super) async fn confirmed<F: Future>(
        &self,
        board: &Switchboard,
        least_patience: Duration,
        probe: impl Fn(Duration) -> F,
    ) -> String {
        let mut doubts = self.0.subscribe();
        loop {
            // The sender is ours, so it cannot close.
            let _ = doubts.changed().await;
            let (Doubt { call_timeout, has_timed_out }, heard) = (*doubts.borrow_and_update(), board.messages_heard());
            let is_silent = || board.messages_heard() == heard && !board.awaits_a_clients_answer();
            if !has_timed_out {
                sleep(call_timeout).await;
            }
            let patience = call_timeout.max(least_patience);
            if is_silent() {
                probe(patience).await;
            }
            if is_silent() {
                return format!("it hangs: it left a call unanswered, and then said nothing for {patience:?}");
            }
        }
    }
}
