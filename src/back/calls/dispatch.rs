//! Sends a permitted call to its upstream, and checks the result.

use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use tokio::time::timeout;

use super::conversations::our_state;
use super::route::Route;
use crate::back::connection::Connection;
use crate::back::connection::exchange::ExchangeOptions;
use crate::back::stops::brake::Ticket;
use crate::back::switchboard::followed_tasks;
use crate::back::{CatalogEntry, Listing};
use crate::hook::{Ending, Permit, Permitted, Refusal};
use crate::model::{Client, Failure, ToolCall};
use crate::support::offload::Effort;
use crate::wire::bridge::ErrorCode;
use crate::wire::{Fields, Json, Key, Kind, RpcError};

/// How long a call that was turned away for its headers waits for the tools to be listed again.
const RELIST_PATIENCE: Duration = Duration::from_secs(5);

impl Route {
    /// Runs the permitted call, at most once.
    pub(crate) async fn dispatch(self, permit: Permit, client: &Arc<Client>, ticket: Option<&Ticket>) -> Ending {
        match self.run(permit, client, ticket.cloned()).await {
            Ok(result) => Ending::Answered(result),
            Err(Failure::Unavailable(_)) if ticket.is_some_and(Ticket::is_overtaken) => {
                Ending::Refused(Refusal::overtaken())
            }
            Err(failure) => Ending::Failed(failure),
        }
    }

    async fn run(self, permit: Permit, client: &Arc<Client>, ticket: Option<Ticket>) -> Result<Fields, Failure> {
        match &ticket {
            Some(stop) if stop.is_stop() => Box::pin(stop.let_earlier_changes_land()).await,
            Some(change) if change.is_overtaken() => return Err(Failure::overtaken()),
            _ => {}
        }
        let entry = self.entry.clone();
        let permitted = permit.redeem(&entry.member.config.name, &entry.tool.name);
        let permitted = permitted.ok_or_else(|| Failure::Unavailable("the permit is for another tool".into()))?;
        let (upstream, call) = (&entry.member.upstream, &permitted.call);
        let (is_update, takes_task) = (call.updated_task().is_some(), permitted.task_view.is_some());
        let answer = if let Some(state) = our_state(call.request_state.as_ref()).filter(|_| !is_update) {
            let state = Some(&*state).filter(|_| permitted.continues);
            ticket.inspect(Ticket::settle);
            Box::pin(upstream.conversations.resume(state, permitted.call.input_responses, client)).await?
        } else if client.is_modern() && !self.connection.is_modern() && client.takes_questions() {
            let send = |stand_in| async move { self.send(permitted, &stand_in, ticket).await };
            Box::pin(upstream.conversations.begin(client, send)).await?
        } else {
            self.send(permitted, client, ticket).await?
        };
        let result = if is_update { Some(Fields::new()) } else { tool_result(answer, takes_task) };
        let result = result.ok_or_else(|| Failure::OutcomeUnknown("its reply is not a valid tool result".into()))?;
        // A link is only ever read from an upstream that has resources.
        if upstream.offers(Listing::Resources) {
            upstream.links.note_those_in(&result, client).await;
        }
        Ok(result)
    }

    async fn send(
        &self,
        permitted: Permitted,
        client: &Arc<Client>,
        ticket: Option<Ticket>,
    ) -> Result<Fields, Failure> {
        let Permitted { call, mask, task_view, changes_something, .. } = permitted;
        let send = async |connection: &Connection, call: ToolCall| {
            let options = ExchangeOptions {
                client: Some(client.clone()),
                mask,
                changes_something,
                traceparent: call.traceparent.clone(),
                approved_meta: call.approved_meta.clone(),
                headers: if connection.mirrors_requests() { self.mirrored(&call).await } else { Vec::new() },
                task_view: task_view.clone(),
                awaited_task: None,
                ticket: ticket.clone(),
            };
            let (method, params) = call.into_request();
            let limit = self.entry.member.config.call_timeout;
            let answer = connection.exchange(method, params, options, limit).await;
            answer.inspect_err(|failure| connection.doubts.note(failure, limit))
        };
        // The upstream may have restarted while core was deciding.
        let connection =
            if self.connection.is_lost() { self.successor(&self.connection).await? } else { self.connection.clone() };
        let spare = connection.may_expire().then(|| call.clone());
        match (send(&connection, call).await, spare) {
            // The server refuses everything on that session, so it has not looked at the call.
            (Err(Failure::SessionExpired), Some(call)) => {
                Box::pin(async { send(&*self.successor(&connection).await?, call).await }).await
            }
            (Err(Failure::Answered(error)), _)
                if error.code == ErrorCode::HEADER_MISMATCH && connection.mirrors_requests() =>
            {
                Err(Box::pin(self.refused_for_headers(error)).await)
            }
            (answer, _) => answer,
        }
    }

    /// The error is about our own request, so it must not reach the client as if it were about the client's.
    async fn refused_for_headers(&self, error: RpcError) -> Failure {
        let CatalogEntry { member, tool, .. } = &*self.entry;
        member.upstream.want_refresh(false);
        let _ = timeout(RELIST_PATIENCE, OptionFuture::from(member.upstream.refreshed())).await;
        match member.upstream.tools().iter().any(|now| now.name == tool.name && now.mirrors != tool.mirrors) {
            true => Failure::ToolChanged,
            false => Failure::Unavailable(format!("it refused the headers of the request: {}", error.message())),
        }
    }

    /// The `Mcp-Param-*` headers of a call.
    async fn mirrored(&self, call: &ToolCall) -> Vec<(http::HeaderName, http::HeaderValue)> {
        let (Some(arguments), tool) = (call.arguments.clone(), self.entry.tool.clone()) else { return Vec::new() };
        let effort = Effort::scanning(arguments.len() * tool.mirrors.len());
        effort
            .spend(move || tool.mirrors.iter().filter_map(|mirror| mirror.header_for(arguments.view())).collect())
            .await
    }

    /// The connection after `lost`, provided that the tool is still the one that was classified.
    async fn successor(&self, lost: &Arc<Connection>) -> Result<Arc<Connection>, Failure> {
        let upstream = &self.entry.member.upstream;
        let connection = upstream.connection_after(lost).await.map_err(Failure::Unavailable)?;
        if !upstream.tools().contains(&self.entry.tool) {
            return Err(Failure::Unavailable("it restarted, and the tool has changed".into()));
        }
        Ok(connection)
    }
}

/// Checks the members that every client reads. What is in them is the upstream's business.
fn tool_result(mut result: Fields, takes_task: bool) -> Option<Fields> {
    if result.asks_for_input() {
        return result.is_valid_request_for_input().then_some(result);
    }
    if result.has(Key::Task) && !result.has(Key::Content) || result.has_result_type("task") {
        let has_an_id = result.created_task().is_some_and(|id| id.len() <= followed_tasks::KEPT_BYTES);
        return (takes_task && has_an_id).then_some(result);
    }
    result.set_if_absent(Key::Content, || Json::EMPTY_ARRAY);
    (result.has_a(Key::Content, Kind::Array) && result.may_have_a(Key::IsError, Kind::Bool)).then_some(result)
}
