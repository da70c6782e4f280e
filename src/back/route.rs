//! Finds the tool that a name means, and calls it.

use std::sync::Arc;

use rmcp::model::{CallToolRequest, CallToolRequestParams, CallToolResponse};
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::connection::Connection;
use super::tool_result::tool_response;
use super::{Entry, Upstreams};
use crate::config::ToolFilter;
use crate::hook::Permit;
use crate::model::{Client, Failure, RoutedCall};

/// A tool, on a connection that was up a moment ago.
pub(crate) struct Route {
    entry: Arc<Entry>,
    connection: Arc<Connection>,
    _reservation: TaskTrackerToken,
}

impl Upstreams {
    /// The error says why the upstream is unavailable. It is `None` for an unknown or hidden tool.
    pub(crate) async fn route(&self, name: &str, filter: &ToolFilter) -> Result<Route, Option<String>> {
        let known = self.catalog().find(name).cloned();
        if let Some(entry) = &known {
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

impl Entry {
    pub(crate) fn routed(&self, mut params: CallToolRequestParams) -> RoutedCall {
        params.name = self.tool.name.clone();
        RoutedCall {
            full_name: self.full_name.clone(),
            upstream: self.member.config.clone(),
            classifier: self.classifier.clone(),
            params,
        }
    }
}

impl Route {
    pub(crate) fn routed(&self, params: CallToolRequestParams) -> RoutedCall {
        self.entry.routed(params)
    }

    /// Runs the permitted call, at most once.
    pub(crate) async fn dispatch(self, permit: Permit, client: &Arc<Client>) -> Result<CallToolResponse, Failure> {
        let (params, mask) = permit.redeem();
        let timeout = self.entry.member.config.call_timeout;
        let send = async |connection: &Connection, params| {
            connection.exchange(CallToolRequest::new(params).into(), Some(client), mask, timeout).await
        };
        // The upstream may have restarted while core was deciding.
        let connection =
            if self.connection.is_lost() { self.successor(&self.connection).await? } else { self.connection.clone() };
        let spare = connection.may_expire().then(|| params.clone());
        let answer = match (send(&connection, params).await, spare) {
            // The server refuses everything on that session, so it has not looked at the call.
            (Err(Failure::SessionExpired), Some(params)) => send(&*self.successor(&connection).await?, params).await,
            (answer, _) => answer,
        };
        tool_response(answer?, mask.is_some())
    }

    /// The connection after `lost`, provided that the tool is still the one that was classified.
    async fn successor(&self, lost: &Arc<Connection>) -> Result<Arc<Connection>, Failure> {
        let upstream = &self.entry.member.upstream;
        let connection = upstream.connection_after(lost).await.map_err(Failure::Unavailable)?;
        if !upstream.tools().0.contains(&self.entry.tool) {
            return Err(Failure::Unavailable("it restarted, and the tool has changed".into()));
        }
        Ok(connection)
    }
}
