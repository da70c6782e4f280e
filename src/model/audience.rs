//! The way from upstreams to clients for all that no single request caused.

use std::sync::Arc;

use rmcp::model::JsonObject;
use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;

use super::Client;

/// A listener that falls this far behind misses events, and is told that every list changed.
const EVENT_BACKLOG: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum List {
    Tools,
    Prompts,
    Resources,
}

#[derive(Debug, Clone)]
pub(crate) enum Event {
    Changed(List),
    ResourceUpdated { upstream: Arc<str>, params: Arc<JsonObject> },
    Log(Arc<JsonObject>),
    ElicitationComplete(Arc<JsonObject>),
}

pub(crate) struct Audience {
    events: broadcast::Sender<Event>,
    /// Present over stdio, where whatever an upstream asks can only be meant for one client.
    pub sole: Option<SoleClient>,
}

#[derive(Default)]
pub(crate) struct SoleClient {
    /// `None` until the client has introduced itself.
    arrival: watch::Sender<Option<Option<Arc<Client>>>>,
    /// Fires when an upstream starts to wait for the client.
    pub awaited: CancellationToken,
}

impl Audience {
    pub(crate) fn new(sole: Option<SoleClient>) -> Self {
        Self { events: broadcast::Sender::new(EVENT_BACKLOG), sole }
    }

    pub(crate) fn announce(&self, event: Event) {
        // Fails only when nobody listens.
        let _ = self.events.send(event);
    }

    pub(crate) fn listen(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }
}

impl SoleClient {
    /// `None` stands for a client that can be asked nothing.
    pub(crate) fn arrive(&self, client: Option<Arc<Client>>) {
        self.arrival.send_replace(Some(client));
    }

    pub(crate) fn has_arrived(&self) -> bool {
        self.arrival.borrow().is_some()
    }

    pub(crate) async fn wait(&self) -> Option<Arc<Client>> {
        self.awaited.cancel();
        self.arrival.subscribe().wait_for(Option::is_some).await.ok()?.clone()?
    }
}
