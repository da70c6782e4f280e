//! A modern client's `subscriptions/listen`: a request that stays open, and carries the announcements that it names.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::announcer::notification;
use super::visibility::Visibility;
use crate::back::{Listing, Need, Subscription};
use crate::model::{Announcement, Caller, Client, List, Listener, LogLevel};
use crate::relay::{self, Relay};
use crate::runtime::Runtime;
use crate::support::limits;
use crate::wire::bridge::{self, RequestId, SubscriptionFilter, SubscriptionsListenResult};
use crate::wire::{Fields, Json, Key};

struct Listen {
    client: Arc<Client>,
    id: Json,
    accepted: SubscriptionFilter,
    visibility: Visibility,
    /// By URI.
    subscriptions: Mutex<HashMap<String, Arc<Subscription>>>,
}

/// Returns when the request is cancelled, or the gateway stops.
pub(super) async fn listen(
    runtime: &Runtime,
    caller: &Arc<Caller>,
    client: &Arc<Client>,
    id: &RequestId,
    asked: SubscriptionFilter,
) -> Fields {
    let introduction = relay::introduction(&*runtime.snapshot().upstreams.in_era(client.era).await, client.era);
    let mut accepted = asked.supported_by(&introduction.capabilities);
    accepted.resource_subscriptions.iter_mut().for_each(|uris| uris.truncate(limits::SUBSCRIPTIONS));
    accepted.resource_subscriptions.iter_mut().for_each(|uris| uris.retain(|uri| caller.resources.admits(uri)));
    accepted.resource_subscriptions.take_if(|uris| uris.is_empty());
    let visibility = Visibility::new(runtime, caller);
    let listen = Arc::new(Listen {
        client: client.clone(),
        id: Json::of(id),
        accepted,
        visibility,
        subscriptions: Mutex::default(),
    });
    listen.notify("notifications/subscriptions/acknowledged", Fields::new().with(Key::Notifications, &listen.accepted));
    let _listening = runtime.audience().join(listen.clone(), Some(caller.agent.clone()));
    let subscribe = async {
        for uri in listen.accepted.resource_subscriptions.iter().flatten() {
            let upstreams =
                runtime.snapshot().upstreams.for_client(caller, client, Need::Items(Listing::Resources)).await;
            let relay = Relay { upstreams: &upstreams, caller, client };
            if let Ok(subscription) = relay.subscribe(uri).await {
                listen.subscriptions.lock().insert(uri.clone(), subscription);
            }
        }
        std::future::pending().await
    };
    tokio::select! {
        () = subscribe => {}
        () = client.cancelled.cancelled() => {}
        () = runtime.closing.cancelled() => {}
    }
    let mut result = SubscriptionsListenResult::complete(id.clone());
    result.meta.set_server_info(introduction.server_info);
    bridge::fields_of(&result)
}

impl Listen {
    fn notify(&self, method: &str, mut params: Fields) {
        params.meta_mut().set(Key::SubscriptionId, self.id.clone());
        self.client.notify(method, params);
    }

    /// An upstream may report a change before we have read its acknowledgement, and so before we know who serves it.
    fn watches(&self, upstream: &str, uri: &str) -> bool {
        match self.subscriptions.lock().get(uri) {
            Some(subscription) => subscription.upstream == upstream,
            None => self.accepted.resource_subscriptions.iter().flatten().any(|watched| watched == uri),
        }
    }
}

impl Listener for Listen {
    fn hear(&self, announcement: &Announcement<'_>) {
        let is_wanted = match announcement {
            Announcement::Changed(List::Tools) => self.accepted.tools_list_changed == Some(true),
            Announcement::Changed(List::Prompts) => self.accepted.prompts_list_changed == Some(true),
            Announcement::Changed(List::Resources) => self.accepted.resources_list_changed == Some(true),
            Announcement::ResourceUpdated { upstream, uri, .. } => {
                self.watches(upstream, uri) && self.visibility.shows(upstream, uri)
            }
            Announcement::Log(_) | Announcement::ElicitationComplete(_) => false,
        };
        if is_wanted {
            let (method, params) = notification(announcement);
            self.notify(method, params);
        }
    }

    fn log_level(&self) -> Option<LogLevel> {
        None
    }
}
