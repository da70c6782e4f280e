//! Passes upstreams' announcements on to the clients that want them.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{JsonObject, ServerNotification};
use rmcp::service::SubscriptionSink;
use serde_json::json;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use crate::back::Subscription;
use crate::model::{Client, Event, List, LogLevel};
use crate::wire::convert;

#[derive(Default)]
pub(super) struct Interests {
    pub log_level: Option<LogLevel>,
    /// By URI.
    pub subscriptions: HashMap<String, Arc<Subscription>>,
}

impl Interests {
    /// The notification for an event, if it is wanted. The only client of a gateway wants all.
    fn notification(&self, event: Event, is_sole: bool) -> Option<(&'static str, JsonObject)> {
        let (method, mut params) = match event {
            Event::Changed(List::Tools) => ("notifications/tools/list_changed", JsonObject::new()),
            Event::Changed(List::Prompts) => ("notifications/prompts/list_changed", JsonObject::new()),
            Event::Changed(List::Resources) => ("notifications/resources/list_changed", JsonObject::new()),
            Event::ResourceUpdated { upstream, params } if self.watches(&upstream, params.get("uri")?.as_str()?) => {
                ("notifications/resources/updated", Arc::unwrap_or_clone(params))
            }
            Event::Log(params) if self.log_level.map_or(is_sole, |level| level.admits(&params)) => {
                ("notifications/message", Arc::unwrap_or_clone(params))
            }
            Event::ElicitationComplete(params) if is_sole => {
                ("notifications/elicitation/complete", Arc::unwrap_or_clone(params))
            }
            _ => return None,
        };
        if let Some(meta) = params.get_mut("_meta").and_then(|meta| meta.as_object_mut()) {
            meta.shift_remove("io.modelcontextprotocol/subscriptionId");
            if meta.is_empty() {
                params.shift_remove("_meta");
            }
        }
        Some((method, params))
    }

    /// An update may be about a part of the resource that was subscribed to.
    fn watches(&self, upstream: &str, updated: &str) -> bool {
        let covers = |uri: &str| {
            updated
                .strip_prefix(uri)
                .is_some_and(|rest| rest.is_empty() || uri.ends_with('/') || rest.starts_with(['/', '#', '?']))
        };
        self.subscriptions.iter().any(|(uri, subscription)| subscription.upstream == upstream && covers(uri))
    }
}

/// Empty when the gateway has stopped. A listener that fell behind is told that everything changed.
async fn next_events(events: &mut Receiver<Event>) -> Vec<Event> {
    match events.recv().await {
        Ok(event) => vec![event],
        Err(RecvError::Lagged(_)) => [List::Tools, List::Prompts, List::Resources].map(Event::Changed).into(),
        Err(RecvError::Closed) => Vec::new(),
    }
}

pub(super) async fn to_session(
    mut events: Receiver<Event>,
    interests: Arc<Mutex<Interests>>,
    client: Arc<Client>,
    is_sole: bool,
) {
    while let batch @ [_, ..] = &next_events(&mut events).await[..] {
        for event in batch {
            let wanted = interests.lock().notification(event.clone(), is_sole);
            if let Some((method, params)) = wanted {
                client.notify(method, params).await;
            }
        }
    }
}

/// Feeds a modern client's `subscriptions/listen`. rmcp drops what its filter did not ask for.
pub(super) async fn to_listener(mut events: Receiver<Event>, interests: Interests, sink: &SubscriptionSink) {
    while let batch @ [_, ..] = &next_events(&mut events).await[..] {
        for (method, params) in batch.iter().filter_map(|event| interests.notification(event.clone(), false)) {
            if let Ok(notification) = convert::<ServerNotification>(&json!({"method": method, "params": params})) {
                let _ = sink.send(notification).await;
            }
        }
    }
}
