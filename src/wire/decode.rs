//! Turns one message's bytes into rmcp's types, or says why it cannot be read.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest, ClientResult, CustomNotification,
    CustomRequest, CustomResult, ErrorData, JsonObject, JsonRpcMessage, JsonRpcVersion2_0, RequestId,
    RequestMetaObject, ServerJsonRpcMessage, ServerResult,
};
use serde::Deserialize;
use serde_json::Value;

use crate::support::limits;

/// Never quotes the message, which may hold secrets.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("the message is over the limit of {} MiB", limits::MESSAGE_BYTES >> 20)]
    TooLong,
    #[error("the message reaches the JSON nesting limit of {}", limits::JSON_DEPTH)]
    TooDeep,
    #[error("the message is not valid JSON")]
    NotJson,
    #[error("batches are not supported: send one JSON-RPC message at a time")]
    Batch,
    #[error("the message is not valid JSON-RPC")]
    NotJsonRpc,
}

impl From<serde_json::Error> for Unreadable {
    fn from(cause: serde_json::Error) -> Self {
        if cause.is_data() {
            Self::NotJsonRpc
        } else if cause.to_string().starts_with("recursion limit") {
            Self::TooDeep
        } else {
            Self::NotJson
        }
    }
}

impl From<Unreadable> for ErrorData {
    fn from(problem: Unreadable) -> Self {
        let message = format!("reeflex-mcp: {problem}");
        if problem == Unreadable::NotJson {
            Self::parse_error(message, None)
        } else {
            Self::invalid_request(message, None)
        }
    }
}

#[derive(Deserialize)]
struct Frame {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    id: Option<RequestId>,
    method: Option<String>,
    params: Option<JsonObject>,
    result: Option<JsonObject>,
    error: Option<ErrorData>,
}

impl Frame {
    fn parse(text: &str) -> Result<Self, Unreadable> {
        if text.trim_start().starts_with('{') {
            return Ok(serde_json::from_str(text)?);
        }
        Err(if serde_json::from_str::<Value>(text)?.is_array() { Unreadable::Batch } else { Unreadable::NotJsonRpc })
    }
}

/// The flag says that the bytes had to be mended, so that rmcp would not read them the same way.
pub(crate) fn from_client(bytes: &[u8]) -> Result<(ClientJsonRpcMessage, bool), Unreadable> {
    let text = str::from_utf8(bytes).map_err(|_| Unreadable::NotJson)?;
    client_message(text).or_else(|problem| match mend_surrogates(text) {
        Cow::Owned(mended) => Ok((client_message(&mended)?.0, true)),
        Cow::Borrowed(_) => Err(problem),
    })
}

fn client_message(text: &str) -> Result<(ClientJsonRpcMessage, bool), Unreadable> {
    match Frame::parse(text)? {
        Frame { id: Some(id), method: Some(method), params: Some(mut params), .. } if method == "tools/call" => {
            let fields = params.len();
            params.retain(|_, value| !value.is_null());
            let had_nulls = params.len() < fields;
            // rmcp answers a malformed call, once it is handed over as a custom request.
            let request =
                tool_call(params).unwrap_or_else(|| CustomRequest::new(method, malformed_params(text)).into());
            Ok((JsonRpcMessage::request(request, id), had_nulls))
        }
        Frame { id: Some(id), method: None, result: Some(result), error: None, .. } => {
            Ok((JsonRpcMessage::response(ClientResult::CustomResult(CustomResult(result.into())), id), false))
        }
        _ => Ok((serde_json::from_str(text)?, false)),
    }
}

fn malformed_params(text: &str) -> Option<Value> {
    Frame::parse(text).ok()?.params.map(Value::Object)
}

/// Moves the arguments into place, where rmcp would try every kind of request on a copy.
fn tool_call(fields: JsonObject) -> Option<ClientRequest> {
    let mut request = CallToolRequest::new(CallToolRequestParams::new(fields.get("name")?.as_str()?.to_owned()));
    for (key, value) in fields {
        match (key.as_str(), value) {
            ("arguments", Value::Object(arguments)) => request.params.arguments = Some(arguments),
            ("inputResponses", Value::Object(answers)) => {
                request.params.input_responses = Some(answers.into_iter().collect())
            }
            ("requestState", Value::String(state)) => request.params.request_state = Some(state),
            ("_meta", Value::Object(meta)) => drop(request.extensions.insert(RequestMetaObject::from(meta))),
            ("arguments" | "inputResponses" | "requestState" | "_meta", _) => return None,
            _ => {}
        }
    }
    Some(request.into())
}

/// What we relay stays untyped, so that none of its fields is lost.
pub(crate) fn from_upstream(bytes: &[u8]) -> Result<ServerJsonRpcMessage, Unreadable> {
    let first_try = str::from_utf8(bytes).map_err(|_| Unreadable::NotJson).and_then(upstream_message);
    first_try.or_else(|_| upstream_message(&mend_surrogates(&String::from_utf8_lossy(bytes))))
}

fn upstream_message(text: &str) -> Result<ServerJsonRpcMessage, Unreadable> {
    const HANDLED_BY_RMCP: [&str; 3] = ["ping", "notifications/cancelled", "notifications/subscriptions/acknowledged"];
    Ok(match Frame::parse(text)? {
        Frame { method: Some(method), .. } if HANDLED_BY_RMCP.contains(&method.as_str()) => serde_json::from_str(text)?,
        Frame { method: Some(method), id: Some(id), params, .. } => {
            JsonRpcMessage::request(CustomRequest::new(method, params.map(Value::Object)).into(), id)
        }
        Frame { method: Some(method), params, .. } => {
            JsonRpcMessage::notification(CustomNotification::new(method, params.map(Value::Object)).into())
        }
        Frame { id, error: Some(error), result: None, .. } => JsonRpcMessage::error(error, id.map(as_sent)),
        Frame { id: Some(id), result: Some(result), error: None, .. } => {
            JsonRpcMessage::response(ServerResult::CustomResult(CustomResult(result.into())), as_sent(id))
        }
        _ => return Err(Unreadable::NotJsonRpc),
    })
}

/// Our ids are numbers, and some servers send them back as strings.
fn as_sent(id: RequestId) -> RequestId {
    match &id {
        RequestId::String(text) => text.parse().map_or(id, RequestId::Number),
        RequestId::Number(_) => id,
    }
}

/// Replaces half a surrogate pair, which JavaScript leaves when it cuts an emoji, with U+FFFD.
fn mend_surrogates(json: &str) -> Cow<'_, str> {
    // Escaped backslashes and whole pairs are matched too, so that neither is taken for a half.
    static ESCAPES: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
        Regex::new(r"\\\\|\\u(?i-u:d[89ab][0-9a-f]{2})\\u(?i-u:d[c-f][0-9a-f]{2})|(\\u(?i-u:d[89a-f][0-9a-f]{2}))")
    });
    let Ok(escapes) = &*ESCAPES else { return Cow::Borrowed(json) };
    escapes.replace_all(
        json,
        |found: &Captures| if found.get(1).is_some() { r"\ufffd".to_owned() } else { found[0].to_owned() },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_halves_are_mended() {
        assert_eq!(mend_surrogates(r"\ud83d \ud83d\uDE00 \\ud83d \ude00"), r"\ufffd \ud83d\uDE00 \\ud83d \ufffd");
    }
}
