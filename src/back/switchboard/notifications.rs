//! Passes on an upstream's notifications.
//!
//! They never reach rmcp, which would handle each in a task of its own and so let a result overtake its progress. They
//! go straight to the call that caused them, or to all listeners.

use std::sync::Arc;

use super::causes::principal;
use super::{Switchboard, for_rmcp};
use crate::back::connection::exchange::Exchange;
use crate::model::{Announcement, Client, List};
use crate::wire::bridge::RequestId;
use crate::wire::{Fields, JsonRef, Key, Message};

impl Switchboard {
    pub(super) async fn notified(&self, method: String, params: Fields, origin: Option<&RequestId>) {
        let id_in = |key| params.view(key).and_then(JsonRef::as_id);
        match method.strip_prefix("notifications/").unwrap_or_default() {
            "progress" => {
                let find = |id| {
                    let table = self.table.lock();
                    table.tasks.of_request(&id).or(table.exchanges.get(&id)).cloned()
                };
                if let Some(exchange) = id_in(Key::ProgressToken).and_then(find) {
                    exchange.report_progress(params).await;
                }
            }
            "tasks/status" => {
                let causes = params.text(Key::TaskId).and_then(|task| self.causes(Some(&task), origin));
                if let Some((client, cause)) = causes.as_deref().and_then(principal) {
                    client.notify(&method, cause.for_client(params.clone()).await);
                }
                self.table.lock().tasks.note_state(&params);
            }
            "message" => {
                let is_wanted = |client: &Client| client.wants_log(&params);
                self.tell_or_announce(&method, &params, origin, is_wanted, Announcement::Log(&params)).await;
            }
            "elicitation/complete" => {
                let is_wanted = |client: &Client| !client.is_modern();
                self.tell_or_announce(&method, &params, origin, is_wanted, Announcement::ElicitationComplete(&params))
                    .await;
            }
            "tools/list_changed" => (self.on_list_change)(List::Tools),
            "prompts/list_changed" => (self.on_list_change)(List::Prompts),
            "resources/list_changed" => (self.on_list_change)(List::Resources),
            "resources/updated" => {
                if let Some(uri) = params.text(Key::Uri) {
                    self.audience.announce(&Announcement::ResourceUpdated {
                        upstream: &self.upstream,
                        uri: &uri,
                        params: &params,
                    });
                }
            }
            "cancelled" | "subscriptions/acknowledged" => {
                // A question that is withdrawn gets no answer.
                id_in(Key::RequestId).and_then(|id| self.table.lock().questions.remove(&id));
                if let Some(frame) = for_rmcp(Message::Notification { method, params }).await {
                    self.deliver(frame).await;
                }
            }
            _ => {}
        }
    }

    /// What may belong to some client's call is never announced to other clients.
    async fn tell_or_announce(
        &self,
        method: &str,
        params: &Fields,
        origin: Option<&RequestId>,
        is_wanted: impl Fn(&Client) -> bool,
        announcement: Announcement<'_>,
    ) {
        let Some(causes) = self.causes(params.related_task().as_deref(), origin) else { return };
        let is_public = |cause: &Arc<Exchange>| {
            cause.options.client.is_none() || self.audience.sole.is_some() && cause.options.mask.is_none()
        };
        match principal(&causes) {
            Some((client, cause)) if is_wanted(client) => client.notify(method, cause.for_client(params.clone()).await),
            None if causes.iter().all(is_public) => self.audience.announce(&announcement),
            _ => {}
        }
    }
}
