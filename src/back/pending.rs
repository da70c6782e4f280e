//! A request that awaits its answer. Dropping it tells the upstream to stop.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::JsonObject;
use rmcp::service::RequestHandle;
use rmcp::{RoleClient, ServiceError};
use tokio::time::{sleep, timeout};

use super::switchboard::Switchboard;
use crate::model::Client;

/// An upstream may go on with an abandoned call, so for this long it still counts as a possible cause.
const ABANDONED_FOR: Duration = Duration::from_secs(30);

pub(super) struct Pending<'a> {
    sent: Option<RequestHandle<RoleClient>>,
    board: &'a Arc<Switchboard>,
    client: Option<&'a Arc<Client>>,
}

impl<'a> Pending<'a> {
    pub(super) fn new(
        sent: RequestHandle<RoleClient>,
        board: &'a Arc<Switchboard>,
        client: Option<&'a Arc<Client>>,
    ) -> Self {
        Self { sent: Some(sent), board, client }
    }

    pub(super) async fn answer(&mut self) -> Result<JsonObject, ServiceError> {
        let Some(sent) = &mut self.sent else { return Err(ServiceError::TransportClosed) };
        let answer = (&mut sent.rx).await.unwrap_or(Err(ServiceError::TransportClosed));
        let result = self.board.hang_up(&sent.id);
        self.sent = None;
        answer.and_then(|_| result.ok_or(ServiceError::UnexpectedResponse))
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        let (Some(sent), Ok(runtime)) = (self.sent.take(), tokio::runtime::Handle::try_current()) else { return };
        let (board, id, client) = (self.board.clone(), sent.id.clone(), self.client.cloned());
        runtime.spawn(async move {
            // rmcp cancels the request first, and then hands the notification to a task of its own.
            tokio::task::yield_now().await;
            let reason = client.and_then(|client| client.cancel_reasons.of(client.request.as_ref()?));
            let reason = reason.unwrap_or_else(|| "the caller is no longer waiting".into());
            let _ = timeout(ABANDONED_FOR, sent.cancel(Some(reason))).await;
            sleep(ABANDONED_FOR).await;
            board.hang_up(&id);
        });
    }
}
