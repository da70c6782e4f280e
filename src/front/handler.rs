//! Hands each MCP request to the gateway or the relay. A method that is not here goes nowhere.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};

use super::announcements::{self, Interests};
use super::session::{Session, is_modern};
use crate::back::Listing;
use crate::gateway;
use crate::model::{Caller, Client, LogLevel};
use crate::relay::{self, Relay};
use crate::wire::convert;

/// A brief wait lets quick optional upstreams have their instructions in the handshake.
const HANDSHAKE_PATIENCE: Duration = Duration::from_millis(500);
const MAX_SUBSCRIPTIONS: usize = 10_000;

type Context = RequestContext<RoleServer>;
type Answer<T> = Result<T, ErrorData>;

impl Session {
    async fn relay<T>(&self, context: Context, request: impl AsyncFnOnce(Relay<'_>) -> Answer<T>) -> Answer<T> {
        let _slot = self.runtime.admit()?;
        let (_, client) = self.sender(context).await?;
        request(Relay { upstreams: &self.runtime.snapshot().upstreams, client }).await
    }

    async fn await_quick_upstreams(&self) {
        let snapshot = self.runtime.snapshot();
        let _ = tokio::time::timeout(HANDSHAKE_PATIENCE, snapshot.upstreams.settle(snapshot.upstreams.members.iter()))
            .await;
    }

    /// Plays a modern upstream's rounds for a legacy client. Each round is governed as a call of its own.
    async fn call_in_rounds(
        &self,
        caller: &Caller,
        client: &Arc<Client>,
        mut params: CallToolRequestParams,
    ) -> Answer<CallToolResponse> {
        for _ in 0..relay::MAX_ROUNDS {
            match gateway::call_tool(&self.runtime, caller, client, params.clone()).await? {
                CallToolResponse::InputRequired(asked) => {
                    params.input_responses = relay::gather_input(client, &asked).await?;
                    params.request_state = asked.request_state;
                }
                response => return Ok(response),
            }
        }
        Err(relay::too_many_rounds())
    }
}

#[expect(deprecated, reason = "logging and resource subscriptions live on in the legacy revisions")]
impl ServerHandler for Session {
    fn get_info(&self) -> ServerConfig {
        relay::introduction(&self.runtime.snapshot().upstreams)
    }

    async fn initialize(&self, request: InitializeRequestParams, context: Context) -> Answer<InitializeResult> {
        context.peer.set_peer_info(request.clone());
        self.await_quick_upstreams().await;
        self.negotiate_initialize(&request)
    }

    async fn discover(&self, _: Context) -> Answer<DiscoverResult> {
        self.await_quick_upstreams().await;
        Ok(DiscoverResult::from_server_info(ProtocolVersion::KNOWN_VERSIONS.to_vec(), self.get_info()))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.open(&context.peer);
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, context: Context) -> Answer<ListToolsResult> {
        let (caller, _) = self.sender(context).await?;
        let catalog = self.runtime.snapshot().upstreams.fresh_catalog().await;
        let visible = catalog.entries.iter().filter(|entry| entry.offered && entry.admits(&caller.tools));
        Ok(ListToolsResult::with_all_items(visible.map(|entry| entry.as_listed()).collect()))
    }

    /// rmcp checks a modern request's `Mcp-Param-*` headers against this.
    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.runtime.snapshot().upstreams.catalog().find(name).map(|entry| entry.as_listed())
    }

    async fn call_tool(&self, params: CallToolRequestParams, context: Context) -> Answer<CallToolResponse> {
        let (caller, client) = self.sender(context).await?;
        if !client.modern && self.runtime.snapshot().upstreams.may_ask_for_input() {
            return Box::pin(self.call_in_rounds(&caller, &client, params)).await;
        }
        Box::pin(gateway::call_tool(&self.runtime, &caller, &client, params)).await
    }

    async fn list_prompts(&self, _: Option<PaginatedRequestParams>, context: Context) -> Answer<ListPromptsResult> {
        Box::pin(
            self.relay(context, async |relay| {
                Ok(ListPromptsResult::with_all_items(relay.list(Listing::Prompts).await))
            }),
        )
        .await
    }

    async fn list_resources(&self, _: Option<PaginatedRequestParams>, context: Context) -> Answer<ListResourcesResult> {
        Box::pin(self.relay(context, async |relay| {
            Ok(ListResourcesResult::with_all_items(relay.list(Listing::Resources).await))
        }))
        .await
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Answer<ListResourceTemplatesResult> {
        Box::pin(self.relay(context, async |relay| {
            Ok(ListResourceTemplatesResult::with_all_items(relay.list(Listing::Templates).await))
        }))
        .await
    }

    async fn get_prompt(&self, params: GetPromptRequestParams, context: Context) -> Answer<GetPromptResponse> {
        let answer = Box::pin(self.relay(context, async |relay| relay.get_prompt(&params).await)).await?;
        Ok(answer.map_or_else(GetPromptResponse::InputRequired, GetPromptResponse::Complete))
    }

    async fn read_resource(&self, params: ReadResourceRequestParams, context: Context) -> Answer<ReadResourceResponse> {
        let answer =
            Box::pin(self.relay(context, async |relay| relay.read_resource(&params.uri, &params).await)).await?;
        Ok(answer.map_or_else(ReadResourceResponse::InputRequired, ReadResourceResponse::Complete))
    }

    async fn complete(&self, params: CompleteRequestParams, context: Context) -> Answer<CompleteResult> {
        Box::pin(self.relay(context, async |relay| relay.complete(&params).await)).await
    }

    async fn subscribe(&self, params: SubscribeRequestParams, context: Context) -> Answer<()> {
        if self.interests.lock().subscriptions.len() >= MAX_SUBSCRIPTIONS {
            return Err(ErrorData::invalid_request(
                format!("reeflex-mcp: a session's limit of {MAX_SUBSCRIPTIONS} subscriptions is reached"),
                None,
            ));
        }
        let subscription = Box::pin(self.relay(context, async |relay| relay.subscribe(&params.uri).await)).await?;
        self.interests.lock().subscriptions.insert(params.uri, subscription);
        Ok(())
    }

    async fn unsubscribe(&self, params: UnsubscribeRequestParams, _: Context) -> Answer<()> {
        let subscription = self.interests.lock().subscriptions.remove(&params.uri);
        if let Some(subscription) = subscription {
            subscription.release().await;
        }
        Ok(())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = requested.clone();
        accepted.resource_subscriptions.iter_mut().for_each(|uris| uris.truncate(MAX_SUBSCRIPTIONS));
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Answer<()> {
        let events = self.runtime.audience().listen();
        let feed = async {
            let (_, client) = self.sender(context.request_context().clone()).await?;
            let mut interests = Interests::default();
            for uri in context.accepted().resource_subscriptions.iter().flatten() {
                let snapshot = self.runtime.snapshot();
                let subscription =
                    Relay { upstreams: &snapshot.upstreams, client: client.clone() }.subscribe(uri).await;
                interests.subscriptions.extend(subscription.ok().map(|subscription| (uri.clone(), subscription)));
            }
            announcements::to_listener(events, interests, context.sink()).await;
            Ok(())
        };
        tokio::select! {
            outcome = Box::pin(feed) => outcome,
            () = context.cancelled() => Ok(()),
            () = self.runtime.closing.cancelled() => Ok(()),
        }
    }

    async fn set_level(&self, params: SetLevelRequestParams, _: Context) -> Answer<()> {
        if let Some(level) = LogLevel::parse(&serde_json::json!(params.level)) {
            let (lowest, snapshot) = (self.set_log_level(level), self.runtime.snapshot());
            join_all(snapshot.upstreams.members.iter().map(|member| member.upstream.set_log_level(lowest))).await;
        }
        Ok(())
    }

    /// rmcp sends a known method here too, if its params do not fit.
    async fn on_custom_request(&self, request: CustomRequest, context: Context) -> Answer<CustomResult> {
        let is_known = match request.method.as_str() {
            "tools/call" | "prompts/get" | "resources/read" | "completion/complete" => true,
            "resources/subscribe" | "resources/unsubscribe" | "logging/setLevel" => !is_modern(&context),
            "subscriptions/listen" => is_modern(&context),
            _ => false,
        };
        Err(match is_known {
            true => {
                ErrorData::invalid_params(format!("reeflex-mcp: the params of {} are not valid", request.method), None)
            }
            false => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None),
        })
    }

    async fn on_cancelled(&self, cancelled: CancelledNotificationParam, _: NotificationContext<RoleServer>) {
        if let Some((request, reason)) = cancelled.request_id.zip(cancelled.reason) {
            self.cancel_reasons.note(request, &reason);
        }
    }

    async fn on_progress(&self, progress: ProgressNotificationParam, _: NotificationContext<RoleServer>) {
        self.progress_routes.relay(&progress.progress_token, convert(&progress).unwrap_or_default()).await;
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        if self.runtime.audience().sole.is_some() {
            join_all(
                self.runtime.snapshot().upstreams.members.iter().map(|member| member.upstream.tell_roots_changed()),
            )
            .await;
        }
    }
}
