//! Answers an upstream's own requests, by putting them to the client whose call caused them.

use std::sync::Arc;

use rmcp::model::{
    ClientCapabilities, ClientConfig, ClientResult, CustomRequest, ErrorCode, Implementation, ProtocolVersion,
    ServerNotification, ServerRequest,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleClient, Service};
use serde_json::{Value, json};

use super::line::{Causes, Notice};
use crate::model::Audience;

pub(super) struct Questions {
    audience: Arc<Audience>,
}

impl Questions {
    pub(super) fn new(audience: Arc<Audience>) -> Self {
        Self { audience }
    }

    async fn relay(
        &self,
        request: CustomRequest,
        mut context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        let CustomRequest { method, mut params, .. } = request;
        let refuse = |why| {
            ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("reeflex-mcp: cannot relay {method}: {why}"), None)
        };
        let causes: Causes = context.extensions.remove().unwrap_or_default();
        let cause = causes.principal();
        let client = match &self.audience.sole {
            Some(sole) => match context.ct.run_until_cancelled(sole.wait()).await.flatten() {
                Some(client) => Some(client),
                None => cause.and_then(|line| line.client.clone()),
            },
            // Upstreams keep roots for the session, which every HTTP client shares.
            None if method == "roots/list" => return Err(refuse("roots are relayed only over stdio")),
            None => cause.and_then(|line| line.client.clone()),
        };
        let client = client.ok_or_else(|| refuse("no single client is known to have caused it and able to answer"))?;
        if let (Some(mask), Some(Value::Object(params))) = (cause.and_then(|line| line.mask), &mut params) {
            mask(params);
        }
        causes.0.iter().for_each(|line| line.tell(Notice::Asking(true)));
        let answer = client.ask(&method, params, Some(context.peer), &context.ct).await;
        causes.0.iter().for_each(|line| line.tell(Notice::Asking(false)));
        answer
    }
}

impl Service<RoleClient> for Questions {
    async fn handle_request(
        &self,
        request: ServerRequest,
        context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        match request {
            ServerRequest::PingRequest(_) => Ok(ClientResult::empty(())),
            ServerRequest::CustomRequest(request) => self.relay(request, context).await,
            _ => Err(ErrorData::invalid_request("reeflex-mcp: the request cannot be relayed", None)),
        }
    }

    /// The switchboard has taken every notification that matters.
    async fn handle_notification(
        &self,
        _: ServerNotification,
        _: NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    fn get_info(&self) -> ClientConfig {
        let mut offered = json!({"sampling": {"tools": {}}, "elicitation": {"form": {}, "url": {}}});
        if self.audience.sole.is_some() {
            offered["roots"] = json!({"listChanged": true});
        }
        let capabilities: ClientCapabilities = serde_json::from_value(offered).unwrap_or_default();
        ClientConfig::new(capabilities, Implementation::new("reeflex-mcp", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }
}
