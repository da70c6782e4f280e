//! Sends a request, and cancels it at the upstream when nobody waits for its answer any longer.
//!
//! The request goes straight to the transport. By way of rmcp it would pass through two more tasks, on every call.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures::future::BoxFuture;
use rmcp::model::CancelledNotificationParam;
use rmcp::{Peer, RoleClient};
use tokio::time::{sleep, timeout};

use super::exchange::{Breakdown, Exchange, Reached};
use crate::back::switchboard::Switchboard;
use crate::back::switchboard::outbound::{OurRequest, Outbound};
use crate::back::transport::{Channel, Fault};
use crate::model::Failure;
use crate::support::spawn::spawn;
use crate::wire::bridge::RequestId;

/// An upstream may go on with an abandoned call, so for this long it still counts as a possible cause.
const ABANDONED_FOR: Duration = Duration::from_secs(30);
/// How long a message may go on leaving once its connection has closed. rmcp writes its last ones for five seconds at most,
/// and one of them must not be joined to half a line.
const LAST_WRITE: Duration = Duration::from_secs(10);

/// A request that awaits its answer. If it ends with none, the upstream is told to stop.
pub(super) struct Pending<'a> {
    id: RequestId,
    exchange: Arc<Exchange>,
    board: &'a Arc<Switchboard>,
    peer: &'a Peer<RoleClient>,
}

impl<'a> Pending<'a> {
    /// What cannot be sent at once is left to a task, so that a caller who gives up cuts no message short. This is
    /// `async` only in order to poll once, and never waits.
    pub(super) async fn send(
        request: OurRequest,
        channel: &dyn Channel,
        board: &'a Arc<Switchboard>,
        peer: &'a Peer<RoleClient>,
    ) -> Self {
        let (id, exchange) = (request.id.clone(), request.exchange.clone());
        let mut sending = channel.send(Outbound::Ours(request));
        match futures::poll!(&mut sending) {
            Poll::Ready(Ok(())) => {}
            Poll::Ready(Err(fault)) => exchange.break_off(Breakdown::Fault(fault)),
            Poll::Pending => drop(spawn(go_on_sending(sending, exchange.clone(), board.clone()))),
        }
        Self { id, exchange, board, peer }
    }

    pub(super) fn end(&self) -> Option<Reached> {
        let reached = self.exchange.end()?;
        let may_still_run = matches!(reached, Reached::Sent | Reached::Answer(Err(Failure::OutcomeUnknown(_))));
        if may_still_run && self.exchange.breakdown().is_none() {
            self.abandon();
        } else {
            self.board.forget(&self.id);
        }
        Some(reached)
    }

    fn abandon(&self) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let reason = self.exchange.options.client.as_ref().and_then(|client| client.cancel_reason.get().cloned());
        let (peer, board, id) = (self.peer.clone(), self.board.clone(), self.id.clone());
        runtime.spawn(async move {
            let reason = reason.unwrap_or_else(|| "the caller is no longer waiting".into());
            let notice = CancelledNotificationParam::new(Some(id.clone()), Some(reason));
            let _ = timeout(ABANDONED_FOR, peer.notify_cancelled(notice)).await;
            sleep(ABANDONED_FOR).await;
            board.forget(&id);
        });
    }
}

async fn go_on_sending(
    mut sending: BoxFuture<'static, Result<(), Fault>>,
    exchange: Arc<Exchange>,
    board: Arc<Switchboard>,
) {
    match board.closed.run_until_cancelled(&mut sending).await {
        Some(Ok(())) => {}
        Some(Err(fault)) => exchange.break_off(Breakdown::Fault(fault)),
        None => {
            exchange.break_off(Breakdown::Closed);
            let _ = timeout(LAST_WRITE, sending).await;
        }
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.end();
    }
}
