//! One subscription to an upstream's resource, which the clients that watch it share.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::task::JoinHandle;
use tokio_util::sync::DropGuard;

/// Shared by all clients that watch one resource. The upstream is told when the last lets go.
pub(crate) struct Subscription {
    pub upstream: String,
    pub(super) wanted: DropGuard,
    pub(super) keeper: JoinHandle<()>,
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
pub(in crate::back) struct Subscriptions(pub tokio::sync::Mutex<HashMap<String, Weak<Subscription>>>);
