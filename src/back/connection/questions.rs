//! Answers an upstream's own requests, by putting them to the client whose call caused them.

use std::borrow::Cow;
use std::sync::Arc;

use rmcp::model::{ClientCapabilities, ClientConfig, ClientResult, ServerNotification, ServerRequest};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleClient, Service};

use super::askers;
use crate::back::switchboard::causes::principal;
use crate::back::switchboard::{Switchboard, UpstreamQuestion};
use crate::support::text::clip;
use crate::wire::bridge::{self, ErrorCode, Implementation, ProtocolVersion};
use crate::wire::{Answer, Key, RpcError};

pub(in crate::back) struct QuestionRelay {
    pub board: Arc<Switchboard>,
    pub capabilities: ClientCapabilities,
}

impl QuestionRelay {
    async fn relay(
        &self,
        method: &str,
        UpstreamQuestion { params, causes }: UpstreamQuestion,
        context: &RequestContext<RoleClient>,
    ) -> Answer {
        let refuse =
            |why| RpcError::ours(ErrorCode::METHOD_NOT_FOUND, format!("cannot relay {}: {why}", clip(method, 256)));
        let (caller, cause) = principal(&causes).unzip();
        let related_task = params.meta().get(Key::RelatedTask).cloned();
        if params.related_task().is_some() && cause.is_none() {
            return Err(refuse("its task is not known"));
        }
        let client = match &self.board.audience.sole {
            Some(sole) => context.ct.run_until_cancelled(sole.wait()).await.flatten().or_else(|| caller.cloned()),
            // Upstreams keep roots for the session, which every HTTP client shares.
            None if method == "roots/list" => return Err(refuse("roots are relayed only over stdio")),
            None => caller.cloned(),
        };
        let client = client.ok_or_else(|| refuse("no single client is known to have caused it and able to answer"))?;
        let params = match cause {
            Some(cause) => cause.for_client(params).await,
            None => params,
        };
        let params = askers::name_in_request(&self.board, method, params).await;
        let on_progress = async |report| {
            let _ = context.peer.send_notification(bridge::notification_frame("notifications/progress", report)).await;
        };
        causes.iter().for_each(|cause| cause.question_opened());
        let mut answer = client.ask(method, params, &context.ct, on_progress).await;
        causes.iter().for_each(|cause| cause.question_closed());
        if let (Ok(answer), Some(own)) = (&mut answer, related_task) {
            answer.meta_mut().set(Key::RelatedTask, own);
        }
        answer
    }
}

impl Service<RoleClient> for QuestionRelay {
    /// rmcp gets an empty result, which is right for a ping. Any other answer waits in the switchboard.
    async fn handle_request(
        &self,
        request: ServerRequest,
        mut context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        if let (ServerRequest::CustomRequest(request), Some(question)) = (request, context.extensions.remove()) {
            self.board.answer_question(&context.id, self.relay(&request.method, question, &context).await);
        }
        Ok(ClientResult::empty(()))
    }

    /// The switchboard has taken every notification that matters.
    async fn handle_notification(
        &self,
        _: ServerNotification,
        _: NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(bridge::accepted_revisions())
    }

    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(self.capabilities.clone(), Implementation::new("reeflex-mcp", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }
}
