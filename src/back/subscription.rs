//! Keeps an upstream telling us of changes: to its lists, and to resources that clients watch.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use rmcp::ServiceError;
use rmcp::model::{JsonObject, SubscriptionFilter};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::AbortOnDropHandle;

use super::connection::Connection;
use super::upstream::Phase;
use super::{Method, Upstream};
use crate::model::Failure;

const ACKNOWLEDGE_PATIENCE: Duration = Duration::from_secs(5);
const RELISTEN_DELAY: Duration = Duration::from_secs(1);

/// Shared by all clients that watch one resource. The upstream is told when the last lets go.
pub(crate) struct Subscription {
    pub upstream: String,
    wanted: DropGuard,
    keeper: JoinHandle<()>,
}

impl Subscription {
    /// Lets go. The last to do so waits until the upstream has been told.
    pub(crate) async fn release(self: Arc<Self>) {
        if let Some(Self { wanted, keeper, .. }) = Arc::into_inner(self) {
            drop(wanted);
            let _ = keeper.await;
        }
    }
}

/// Locked across requests, so that a late unsubscribe cannot undo a new subscribe.
#[derive(Default)]
pub(super) struct Subscriptions(tokio::sync::Mutex<HashMap<String, Weak<Subscription>>>);

/// A modern upstream's `subscriptions/listen` stream, kept open until this is dropped.
type Listening = Option<AbortOnDropHandle<()>>;

impl Upstream {
    pub(crate) async fn subscribe(self: &Arc<Self>, uri: &str, limit: Duration) -> Result<Arc<Subscription>, Failure> {
        let mut table = self.subscriptions.0.lock().await;
        if let Some(shared) = table.get(uri).and_then(Weak::upgrade) {
            return Ok(shared);
        }
        let subscribe = |connection: Arc<Connection>| async move {
            watch(&connection, uri, limit).await.map(|listening| (listening, connection))
        };
        let (listening, connection) = self.in_session(subscribe).await?;
        let unwanted = CancellationToken::new();
        let (upstream, watched, wanted) = (self.clone(), uri.to_owned(), unwanted.clone().drop_guard());
        let keeper = tokio::spawn(async move {
            unwanted.run_until_cancelled(upstream.renew(&watched, connection, listening, limit)).await;
            upstream.unsubscribe(&watched, limit).await;
        });
        let subscription = Arc::new(Subscription { upstream: self.config.name.clone(), wanted, keeper });
        table.insert(uri.to_owned(), Arc::downgrade(&subscription));
        Ok(subscription)
    }

    /// Subscribes again on each new connection.
    async fn renew(&self, uri: &str, mut connection: Arc<Connection>, mut _listening: Listening, limit: Duration) {
        let mut watcher = self.status.subscribe();
        while watcher
            .wait_for(|status| matches!(&status.phase, Phase::Up(now) if !Arc::ptr_eq(now, &connection)))
            .await
            .is_ok()
        {
            match self.current() {
                Ok(current) => connection = current,
                Err(_) => sleep(RELISTEN_DELAY).await,
            }
            _listening = watch(&connection, uri, limit).await.unwrap_or_default();
        }
    }

    async fn unsubscribe(&self, uri: &str, limit: Duration) {
        let mut table = self.subscriptions.0.lock().await;
        if table.get(uri).is_some_and(|shared| shared.strong_count() == 0) {
            table.remove(uri);
            if let Some(connection) = self.current().ok().filter(|connection| !connection.is_modern()) {
                let _ = connection.request(Method::Unsubscribe, uri_params(uri), None, limit).await;
            }
        }
    }
}

fn uri_params(uri: &str) -> JsonObject {
    JsonObject::from_iter([("uri".to_owned(), uri.into())])
}

async fn watch(connection: &Connection, uri: &str, limit: Duration) -> Result<Listening, Failure> {
    if !connection.is_modern() {
        return connection.request(Method::Subscribe, uri_params(uri), None, limit).await.map(|_| None);
    }
    let mut filter = SubscriptionFilter::new();
    filter.resource_subscriptions = Some(vec![uri.to_owned()]);
    listen(connection, filter).await.map(Some)
}

/// A legacy upstream announces list changes unasked.
pub(super) async fn follow_list_changes(connection: &Connection) -> Listening {
    let mut every_list = SubscriptionFilter::new();
    (every_list.tools_list_changed, every_list.prompts_list_changed, every_list.resources_list_changed) =
        (Some(true), Some(true), Some(true));
    let offered = every_list.supported_by(&connection.info.capabilities);
    if !connection.is_modern() || offered == SubscriptionFilter::new() {
        return None;
    }
    listen(connection, offered).await.ok()
}

/// Only holds the stream open: the switchboard takes its notifications.
async fn listen(connection: &Connection, filter: SubscriptionFilter) -> Result<AbortOnDropHandle<()>, Failure> {
    let peer = connection.peer.clone();
    let mut stream = match timeout(ACKNOWLEDGE_PATIENCE, peer.listen(filter.clone())).await {
        Ok(Ok(stream)) => Some(stream),
        Ok(Err(ServiceError::McpError(error))) => return Err(Failure::Answered(error)),
        _ => return Err(Failure::Unavailable("it did not acknowledge subscriptions/listen".into())),
    };
    Ok(AbortOnDropHandle::new(tokio::spawn(async move {
        while !peer.is_transport_closed() {
            if let Some(stream) = &mut stream {
                while let Ok(Some(_)) = stream.next().await {}
            }
            sleep(RELISTEN_DELAY).await;
            stream = peer.listen(filter.clone()).await.ok();
        }
    })))
}
