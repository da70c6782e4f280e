//! Sends a request, and cancels it at the upstream when nobody waits for its answer any longer.
//!
//! The request goes straight to the transport. By way of rmcp it would pass through two more tasks, on every call.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use rmcp::model::{CancelledNotificationParam, ClientRequest, GetExtensions, JsonRpcMessage};
use tokio::time::{sleep, timeout};

use super::Connection;
use super::exchange::{Breakdown, Exchange, Reached};
use crate::model::Failure;
use crate::wire::bridge::RequestId;

/// An upstream may go on with an abandoned call, so for this long it still counts as a possible cause.
const ABANDONED_FOR: Duration = Duration::from_secs(30);

/// A request that awaits its answer. If it ends with none, the upstream is told to stop.
pub(super) struct Pending<'a> {
    id: RequestId,
    exchange: &'a Arc<Exchange>,
    connection: &'a Connection,
}

impl<'a> Pending<'a> {
    /// Does not wait. What cannot be sent at once is left to a task, so that a caller who gives up cuts no message short.
    pub(super) async fn send(
        connection: &'a Connection,
        mut frame: ClientRequest,
        exchange: &'a Arc<Exchange>,
    ) -> Self {
        let id = connection.board.next_id();
        frame.extensions_mut().insert(exchange.clone());
        let mut sending = connection.channel.send(JsonRpcMessage::request(frame, id.clone()));
        match futures::poll!(&mut sending) {
            Poll::Ready(Ok(())) => {}
            Poll::Ready(Err(fault)) => exchange.break_off(Breakdown::Fault(fault)),
            Poll::Pending => {
                let (exchange, board) = (exchange.clone(), connection.board.clone());
                tokio::spawn(async move {
                    match board.closed.run_until_cancelled(sending).await {
                        Some(Ok(())) => {}
                        Some(Err(fault)) => exchange.break_off(Breakdown::Fault(fault)),
                        None => exchange.break_off(Breakdown::Closed),
                    }
                });
            }
        }
        Self { id, exchange, connection }
    }

    pub(super) fn end(&self) -> Option<Reached> {
        let reached = self.exchange.end()?;
        let may_still_run = matches!(reached, Reached::Sent | Reached::Answer(Err(Failure::OutcomeUnknown(_))));
        if may_still_run && self.exchange.breakdown().is_none() {
            self.abandon();
        } else {
            self.connection.board.forget(&self.id);
        }
        Some(reached)
    }

    fn abandon(&self) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let reason = self.exchange.options.client.as_ref().and_then(|client| client.cancel_reason.get().cloned());
        let (peer, board, id) = (self.connection.peer.clone(), self.connection.board.clone(), self.id.clone());
        runtime.spawn(async move {
            let reason = reason.unwrap_or_else(|| "the caller is no longer waiting".into());
            let notice = CancelledNotificationParam::new(Some(id.clone()), Some(reason));
            let _ = timeout(ABANDONED_FOR, peer.notify_cancelled(notice)).await;
            sleep(ABANDONED_FOR).await;
            board.forget(&id);
        });
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.end();
    }
}
