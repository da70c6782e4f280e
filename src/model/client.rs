//! The way back to the client that made a request.

use rmcp::model::{
    ClientCapabilities, ClientResult, CustomNotification, CustomRequest, ErrorCode, JsonObject, RequestId,
    RequestMetaObject,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{ErrorData, Peer, RoleServer, ServiceError};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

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

    /// Puts an upstream's request to the client, until `withdrawn` fires.
    pub(crate) async fn ask(
        &self,
        method: &str,
        params: Option<Value>,
        withdrawn: &CancellationToken,
    ) -> Result<ClientResult, ErrorData> {
        if let Some(obstacle) = self.obstacle(method, params.as_ref().unwrap_or(&Value::Null)) {
            return Err(ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("reeflex-mcp: cannot relay {method}: {obstacle}"),
                None,
            ));
        }
        let mut request = CustomRequest::new(method, params);
        if let Some(related) = &self.request {
            request.extensions.insert(RelatedRequest(related.clone()));
        }
        let gone = || ErrorData::internal_error(format!("reeflex-mcp: the client did not answer {method}"), None);
        let mut sent = self
            .peer
            .send_cancellable_request(request.into(), PeerRequestOptions::no_options())
            .await
            .map_err(|_| gone())?;
        tokio::select! {
            answer = &mut sent.rx => return match answer {
                Ok(Ok(result)) => Ok(result),
                Ok(Err(ServiceError::McpError(error))) => Err(error),
                _ => Err(gone()),
            },
            () = withdrawn.cancelled() => {}
            () = self.cancelled.cancelled() => {}
        }
        let _ = sent.cancel(None).await;
        Err(gone())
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
            "sampling/createMessage" => offered.sampling.is_some(),
            "elicitation/create" => {
                offered.elicitation.is_some_and(|modes| params["mode"] != "url" || modes.url.is_some())
            }
            "roots/list" => offered.roots.is_some(),
            _ => false,
        };
        (!able).then_some("the client does not support it")
    }
}
