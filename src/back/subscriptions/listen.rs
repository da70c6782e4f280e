//! Keeps a modern upstream's `subscriptions/listen` streams open.

use std::time::Duration;

use rmcp::service::Subscription;
use rmcp::{Peer, RoleClient, ServiceError};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::back::connection::Connection;
use crate::back::transport::stream_pace::StreamPace;
use crate::model::Failure;
use crate::support::spawn::spawn;
use crate::wire::RpcError;
use crate::wire::bridge::SubscriptionFilter;

const ACKNOWLEDGE_PATIENCE: Duration = Duration::from_secs(5);
const LIST_CHANGES_PATIENCE: Duration = Duration::from_secs(1);
pub(super) const RELISTEN_DELAY: Duration = Duration::from_secs(1);

/// A modern upstream's `subscriptions/listen` stream, kept open until this is dropped.
pub(super) type Listening = Option<AbortOnDropHandle<()>>;

/// A legacy upstream announces list changes unasked.
pub(in crate::back) async fn follow_list_changes(connection: &Connection) -> Listening {
    let mut every_list = SubscriptionFilter::new();
    (every_list.tools_list_changed, every_list.prompts_list_changed, every_list.resources_list_changed) =
        (Some(true), Some(true), Some(true));
    let offered = every_list.supported_by(&connection.info.capabilities);
    if !connection.is_modern() || offered == SubscriptionFilter::new() {
        return None;
    }
    let (peer, (acknowledge, acknowledged)) = (connection.peer.clone(), oneshot::channel());
    let following = AbortOnDropHandle::new(spawn(async move {
        let stream = peer.listen(offered.clone()).await;
        let _ = acknowledge.send(());
        if let Ok(stream) = stream {
            keep_open(peer, offered, stream).await;
        }
    }));
    // The tools are listed next, and a change in between would be missed. That is not worth a slow start.
    let _ = timeout(LIST_CHANGES_PATIENCE, acknowledged).await;
    Some(following)
}

/// Only holds the stream open: the switchboard takes its notifications.
pub(super) async fn listen(
    connection: &Connection,
    filter: SubscriptionFilter,
) -> Result<AbortOnDropHandle<()>, Failure> {
    let peer = connection.peer.clone();
    let stream = match timeout(ACKNOWLEDGE_PATIENCE, peer.listen(filter.clone())).await {
        Ok(Ok(stream)) => stream,
        Ok(Err(ServiceError::McpError(error))) => {
            return Err(Failure::Answered(RpcError::standard(error.code, &error.message)));
        }
        _ => return Err(Failure::Unavailable("it did not acknowledge subscriptions/listen".into())),
    };
    Ok(AbortOnDropHandle::new(spawn(keep_open(peer, filter, stream))))
}

async fn keep_open(peer: Peer<RoleClient>, filter: SubscriptionFilter, first: Subscription) {
    let (mut stream, mut pace) = (Some(first), StreamPace::default());
    while !peer.is_transport_closed() {
        if let Some(stream) = &mut stream {
            while let Ok(Some(_)) = stream.next().await {}
        }
        // Each stream brings an acknowledgement, so only the time that it lasted says whether it worked.
        sleep(RELISTEN_DELAY + pace.next_delay(0)).await;
        stream = peer.listen(filter.clone()).await.ok();
    }
}
