//! Keeps an upstream telling us of changes to the resources that clients watch, through every reconnection.

use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::listen::{Listening, RELISTEN_DELAY, listen};
use super::subscription::Subscription;
use crate::back::connection::Connection;
use crate::back::method::Method;
use crate::back::upstream::Upstream;
use crate::back::upstream::status::Phase;
use crate::model::Failure;
use crate::support::spawn::spawn;
use crate::wire::bridge::SubscriptionFilter;
use crate::wire::{Fields, Key};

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
        let keeper = spawn(async move {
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

fn uri_params(uri: &str) -> Fields {
    Fields::new().with(Key::Uri, uri)
}

async fn watch(connection: &Connection, uri: &str, limit: Duration) -> Result<Listening, Failure> {
    if !connection.is_modern() {
        return connection.request(Method::Subscribe, uri_params(uri), None, limit).await.map(|_| None);
    }
    let mut filter = SubscriptionFilter::new();
    filter.resource_subscriptions = Some(vec![uri.to_owned()]);
    listen(connection, filter).await.map(Some)
}
