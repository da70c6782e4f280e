//! The only bridge between our messages and rmcp's types.
//!
//! rmcp shakes hands with upstreams, keeps their HTTP sessions and knows the revisions. Its types would build each payload
//! into a tree, and lose what they do not know. So it is given frames alone, and payloads travel beside them.

use std::sync::LazyLock;

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, CustomNotification, CustomRequest, JsonRpcMessage,
    PingRequest, RequestMetaObject, ServerJsonRpcMessage, ServerRequest, ServerResult,
};
pub(crate) use rmcp::model::{
    DiscoverResult, ErrorCode, Icon, Implementation, Prompt, ProtocolVersion, RequestId, Resource, ResourceTemplate,
    ServerCapabilities, ServerConfig, SubscriptionFilter, SubscriptionsListenResult, ToolAnnotations,
};
use serde::Serialize;

use super::encoded::Encoded;
use super::fields::Fields;
use super::json::Json;
use super::key::Key;

/// An object with the one member of `params` that rmcp repeats in the `Mcp-Name` header.
pub(crate) fn naming_member(params: &Fields) -> Option<serde_json::Value> {
    let name = [Key::Name, Key::Uri, Key::TaskId].into_iter().find_map(|key| Some((key.as_str(), params.text(key)?)));
    name.map(|name| serde_json::Value::from_iter([name]))
}

/// The frame of a request of ours. Its true params travel beside it.
pub(crate) fn request_frame(method: &str, naming_member: Option<serde_json::Value>) -> ClientRequest {
    CustomRequest::new(method, naming_member).into()
}

/// Adds each member of `meta`, such as the revision, where the payload does not say it already.
pub(crate) fn add_meta(meta: &RequestMetaObject, params: &mut Fields) {
    for (name, value) in meta.iter() {
        match Key::in_meta(name) {
            Some(key) => params.meta_mut().set_if_absent(key, || Json::of(value)),
            None => params.meta_mut().add_other(name, value),
        }
    }
}

/// A message that is rmcp's own from end to end, such as a handshake or a cancellation.
pub(crate) fn encode(message: &ClientJsonRpcMessage) -> Encoded {
    let mut out = Encoded::new();
    out.push_json(message);
    out
}

/// Says that a request has had its answer, and nothing else.
pub(crate) fn receipt(id: RequestId) -> ServerJsonRpcMessage {
    JsonRpcMessage::response(ServerResult::empty(()), id)
}

/// The frame of an upstream's request. rmcp answers a ping itself, and hands any other to us.
pub(crate) fn question_frame(method: String) -> ServerRequest {
    if method == "ping" { PingRequest::default().into() } else { CustomRequest::new(method, None).into() }
}

/// The whole of a message that is meant for rmcp itself. `None` if it is not valid, or has too many values.
pub(crate) fn decode(message: Encoded) -> Option<ServerJsonRpcMessage> {
    Json(message.into_vec().into()).view().typed()
}

/// A result that one of rmcp's types describes in full, such as the answer to a handshake.
pub(crate) fn fields_of(result: &impl Serialize) -> Fields {
    Fields::of(&Json::of(result)).unwrap_or_default()
}

/// The published revisions, and the draft before the first of them, which the TypeScript SDK still accepts.
pub(crate) fn accepted_revisions() -> &'static [ProtocolVersion] {
    static ACCEPTED: LazyLock<Vec<ProtocolVersion>> = LazyLock::new(|| {
        let draft = serde_json::from_str(r#""2024-10-07""#).ok();
        draft.into_iter().chain(ProtocolVersion::KNOWN_VERSIONS.iter().cloned()).collect()
    });
    &ACCEPTED
}

/// The revision with this name, if it is one that we speak.
pub(crate) fn known_revision(name: &str) -> Option<&'static ProtocolVersion> {
    accepted_revisions().iter().find(|known| known.as_str() == name)
}

/// Our ids are numbers, and some peers send them back as strings.
pub(crate) fn as_we_sent_it(id: RequestId) -> RequestId {
    match &id {
        RequestId::String(text) => text.parse().map_or(id, RequestId::Number),
        RequestId::Number(_) => id,
    }
}

pub(crate) fn is_same_id(answered: Option<&RequestId>, sent: &RequestId) -> bool {
    answered.is_some_and(|answered| as_we_sent_it(answered.clone()) == *sent)
}

/// The id of this frame, if it is a request.
pub(crate) fn request_id(frame: &ClientJsonRpcMessage) -> Option<&RequestId> {
    if let JsonRpcMessage::Request(sent) = frame { Some(&sent.id) } else { None }
}

/// The id of the request that this frame answers.
pub(crate) fn answered_id<Request, Reply, Notice>(
    frame: &JsonRpcMessage<Request, Reply, Notice>,
) -> Option<&RequestId> {
    match frame {
        JsonRpcMessage::Response(reply) => Some(&reply.id),
        JsonRpcMessage::Error(reply) => reply.id.as_ref(),
        JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
    }
}

/// The frame of a notification of ours, with its params riding along.
pub(crate) fn notification_frame(method: &str, params: Fields) -> ClientNotification {
    let mut frame = CustomNotification::new(method, None);
    frame.extensions.insert(params);
    frame.into()
}
