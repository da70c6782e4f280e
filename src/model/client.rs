//! The way back to the client that made a request.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{
    ClientCapabilities, ClientResult, CustomNotification, CustomRequest, ErrorCode, GetExtensions, GetMeta, JsonObject,
    ProgressToken, RequestId, RequestMetaObject, ServerRequest,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{ErrorData, Peer, RoleClient, RoleServer, ServiceError};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::CancelReasons;
use crate::wire::verbatim;

/// Rewrites whatever a call sends to its client, as an obligation demands.
pub(crate) type Mask = fn(&mut JsonObject);

/// Marks a message as part of the answer to a request, so that it travels on that request's stream.
#[derive(Clone)]
pub(crate) struct RelatedRequest(pub RequestId);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LogLevel(usize);

impl LogLevel {
    const NAMES: [&str; 8] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

    pub(crate) fn parse(name: &Value) -> Option<Self> {
        Self::NAMES.iter().position(|known| name == known).map(Self)
    }

    pub(crate) fn as_str(self) -> &'static str {
        Self::NAMES[self.0]
    }

    /// Whether a listener at this level wants the log message with these params.
    pub(crate) fn admits(self, params: &JsonObject) -> bool {
        params.get("level").and_then(Self::parse).is_none_or(|level| level >= self)
    }
}

/// Where a client's progress on each question goes: to the upstream that asked, under that upstream's own token.
#[derive(Default)]
pub(crate) struct ProgressRoutes(Mutex<HashMap<ProgressToken, (Peer<RoleClient>, Value)>>);

impl ProgressRoutes {
    pub(crate) async fn relay(&self, token: &ProgressToken, mut params: JsonObject) {
        let Some((upstream, own_token)) = self.0.lock().get(token).cloned() else { return };
        params.insert("progressToken".into(), own_token);
        let progress = CustomNotification::new("notifications/progress", Some(params.into()));
        let _ = upstream.send_notification(progress.into()).await;
    }
}

pub(crate) struct Client {
    pub peer: Peer<RoleServer>,
    /// Equal for two requests only if they surely come from one client.
    pub session: u64,
    pub request: Option<RequestId>,
    pub meta: RequestMetaObject,
    pub cancelled: CancellationToken,
    /// It speaks 2026-07-28 or later, where a server sends no requests.
    pub modern: bool,
    /// Its connection carries nothing but the final answer, or no answer back to us.
    pub one_way: bool,
    pub log_level: Option<LogLevel>,
    pub progress_routes: Arc<ProgressRoutes>,
    pub cancel_reasons: Arc<CancelReasons>,
}

impl Client {
    pub(crate) fn capabilities(&self) -> ClientCapabilities {
        let of_session = || self.peer.peer_info().filter(|_| !self.one_way).map(|info| info.capabilities.clone());
        if self.modern { self.meta.client_capabilities() } else { of_session() }.unwrap_or_default()
    }

    /// A modern client gets log messages only if its request asked for them.
    pub(crate) fn wants_log(&self, params: &JsonObject) -> bool {
        self.log_level.map_or(!self.modern, |level| level.admits(params))
    }

    pub(crate) async fn notify(&self, method: &str, params: JsonObject) {
        let mut notification = CustomNotification::new(method, Some(params.into()));
        if let Some(request) = &self.request {
            notification.extensions.insert(RelatedRequest(request.clone()));
        }
        // A client that has gone needs no telling.
        let _ = self.peer.send_notification(notification.into()).await;
    }

    /// Puts an upstream's request to the client, until `withdrawn` fires. `asker` hears of its progress.
    pub(crate) async fn ask(
        &self,
        method: &str,
        params: Option<Value>,
        asker: Option<Peer<RoleClient>>,
        withdrawn: &CancellationToken,
    ) -> Result<ClientResult, ErrorData> {
        if let Some(obstacle) = self.obstacle(method, params.as_ref().unwrap_or(&Value::Null)) {
            return Err(ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("reeflex-mcp: cannot relay {method}: {obstacle}"),
                None,
            ));
        }
        let progress_route =
            asker.zip(params.as_ref().and_then(|params| params.pointer("/_meta/progressToken")).cloned());
        let mut request = ServerRequest::from(CustomRequest::new(method, params));
        if progress_route.is_none() {
            request.get_meta_mut().insert(verbatim::MARK.into(), true.into());
        }
        if let Some(related) = &self.request {
            request.extensions_mut().insert(RelatedRequest(related.clone()));
        }
        let gone = || ErrorData::internal_error(format!("reeflex-mcp: the client did not answer {method}"), None);
        let mut sent =
            self.peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await.map_err(|_| gone())?;
        self.progress_routes.0.lock().extend(progress_route.map(|route| (sent.progress_token.clone(), route)));
        let answer = tokio::select! {
            answer = &mut sent.rx => answer.ok(),
            () = withdrawn.cancelled() => None,
            () = self.cancelled.cancelled() => None,
        };
        self.progress_routes.0.lock().remove(&sent.progress_token);
        match answer {
            Some(Ok(result)) => Ok(result),
            Some(Err(ServiceError::McpError(error))) => Err(error),
            _ => {
                let _ = sent.cancel(None).await;
                Err(gone())
            }
        }
    }

    fn obstacle(&self, method: &str, params: &Value) -> Option<&'static str> {
        if self.modern {
            return Some(
                "the client speaks MCP 2026-07-28, which has no server requests; the upstream must answer input_required",
            );
        }
        if self.one_way {
            return Some("the client has no session, or accepts no event stream");
        }
        let offered = self.capabilities();
        let able = match method {
            "sampling/createMessage" => {
                offered.sampling.is_some_and(|can| params["tools"].is_null() || can.tools.is_some())
            }
            "elicitation/create" => {
                // An empty capability means forms alone.
                offered.elicitation.is_some_and(|modes| match params["mode"] == "url" {
                    true => modes.url.is_some(),
                    false => modes.form.is_some() || modes.url.is_none(),
                })
            }
            "roots/list" => offered.roots.is_some(),
            _ => false,
        };
        (!able).then_some("the client does not support it")
    }
}
