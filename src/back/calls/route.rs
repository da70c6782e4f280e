//! Finds the tool that a name means, and a live connection to its upstream.

use std::sync::Arc;

use tokio_util::task::task_tracker::TaskTrackerToken;

use crate::back::connection::Connection;
use crate::back::stops::brake::PlaceInOrder;
use crate::back::{CatalogEntry, Upstreams};
use crate::config::Filter;
use crate::decision::Mode;
use crate::model::{APPS, Client, Destination, RoutedCall, TaskPart, ToolCall};

/// A tool, on a connection that was up a moment ago.
pub(crate) struct Route {
    pub(super) entry: Arc<CatalogEntry>,
    pub(super) connection: Arc<Connection>,
    _reservation: TaskTrackerToken,
}

impl Upstreams {
    /// The error says why the upstream is unavailable. It is `None` for an unknown or hidden tool.
    pub(crate) async fn route(&self, name: &str, filter: &Filter, client: &Client) -> Result<Route, Option<String>> {
        match self.route_listed(name, filter).await {
            // A listed name comes first, or an App could take another upstream's tool away by copying its name.
            Err(None) if client.has_extension(APPS) => {
                Box::pin(async { self.route_listed(&self.full_name_for_a_page(name, filter).await?, filter).await })
                    .await
            }
            routed => routed,
        }
    }

    async fn route_listed(&self, name: &str, filter: &Filter) -> Result<Route, Option<String>> {
        let known = self.catalog().await.find(name).cloned();
        if let Some(entry) = &known {
            // A stop is sent whatever has become of the list, so it does not wait for a new one.
            if entry.is_stop()
                && entry.admits(filter)
                && let Some(connection) = entry.member.upstream.connection_for_a_stop()
            {
                return Ok(Route { _reservation: connection.reserve(), connection, entry: entry.clone() });
            }
            // Wait out a reconnection first, because the tools may differ afterwards.
            let _ = entry.member.upstream.connection().await;
        }
        let catalog = match &known {
            Some(entry) => self.catalog_after(std::iter::once(&entry.member)).await,
            None => self.catalog_after(self.members.iter().filter(|member| member.may_own(name))).await,
        };
        let Some(entry) = catalog.find(name).filter(|entry| entry.admits(filter)) else {
            let owner = self.members.iter().find(|member| member.config.prefix && member.own_name(name).is_some());
            return Err(owner.filter(|_| filter.admits(name)).and_then(|owner| owner.upstream.current().err()));
        };
        let connection = entry.member.upstream.current().map_err(Some)?;
        Ok(Route { _reservation: connection.reserve(), connection, entry: entry.clone() })
    }
}

impl Route {
    pub(crate) fn routed(&self, mut call: ToolCall) -> RoutedCall {
        // A server that has no such tasks must treat the call as a plain one.
        let has_tasks = !self.connection.is_modern() && self.connection.info.capabilities.extra.contains_key("tasks");
        call.task.take_if(|part| matches!(part, TaskPart::Asked(_)) && !has_tasks);
        self.entry.routed(call)
    }

    /// The call's place before or behind a stop, if its upstream has any. `mode` is the config's.
    pub(crate) fn place(&self, call: &ToolCall, mode: Mode) -> Option<PlaceInOrder> {
        let brake = &self.entry.member.stops.as_ref()?.brake;
        Some(if self.entry.is_stop() {
            brake.apply(call.arrival)
        } else {
            brake.place_for_a_change(call.arrival, mode)
        })
    }

    /// Whether the upstream may turn a call away because the tool has changed. Only one that checks headers does.
    pub(crate) fn may_report_a_change(&self) -> bool {
        self.connection.mirrors_requests()
    }

    pub(crate) async fn destination(&self) -> Destination {
        self.entry.member.destination().await
    }
}
