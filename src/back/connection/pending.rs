//! Cancels a request at the upstream when nobody waits for its answer any longer.

use std::sync::Arc;
use std::time::Duration;

use rmcp::service::RequestHandle;
use rmcp::{RoleClient, ServiceError};
use tokio::time::{sleep, timeout};

use super::exchange::{Exchange, Reached};
use crate::back::switchboard::Switchboard;
use crate::model::Failure;

/// An upstream may go on with an abandoned call, so for this long it still counts as a possible cause.
const ABANDONED_FOR: Duration = Duration::from_secs(30);

/// A request that awaits its answer. If it ends with none, the upstream is told to stop.
pub(super) struct Pending<'a> {
    pub handle: Option<RequestHandle<RoleClient>>,
    pub exchange: &'a Exchange,
    pub board: &'a Arc<Switchboard>,
}

impl Pending<'_> {
    pub(super) async fn ended_in_rmcp(&mut self) -> Result<(), ServiceError> {
        let Some(handle) = &mut self.handle else { return Err(ServiceError::TransportClosed) };
        let outcome = (&mut handle.rx).await.unwrap_or(Err(ServiceError::TransportClosed)).map(drop);
        if outcome.is_err() {
            // There is nothing left to cancel.
            self.handle.take().inspect(|handle| self.board.forget(&handle.id));
        }
        outcome
    }

    pub(super) fn end(&mut self) -> Option<Reached> {
        let reached = self.exchange.end();
        let may_still_run = matches!(reached, Some(Reached::Sent | Reached::Answer(Err(Failure::OutcomeUnknown(_)))));
        match self.handle.take() {
            Some(handle) if may_still_run => self.abandon(handle),
            Some(handle) => self.board.forget(&handle.id),
            None => {}
        }
        reached
    }

    fn abandon(&self, handle: RequestHandle<RoleClient>) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let reason = self.exchange.options.client.as_ref().and_then(|client| client.cancel_reason.get().cloned());
        let (board, id) = (self.board.clone(), handle.id.clone());
        runtime.spawn(async move {
            let reason = reason.unwrap_or_else(|| "the caller is no longer waiting".into());
            let _ = timeout(ABANDONED_FOR, handle.cancel(Some(reason))).await;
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
