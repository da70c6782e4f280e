//! Reads an upstream's answer to a tool call.

use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock, InputRequiredResult, JsonObject};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::Failure;
use crate::wire::{convert, verbatim};

pub(super) fn tool_response(mut fields: JsonObject, will_be_masked: bool) -> Result<CallToolResponse, Failure> {
    verbatim::unmark(&mut fields);
    if is_plain_text(&fields) {
        return Ok(plain_text(fields).into());
    }
    let not_a_result = || Failure::OutcomeUnknown("its reply is not a valid tool result".into());
    let response = if fields.get("resultType").is_some_and(|kind| kind == "input_required") {
        read::<InputRequiredResult>(fields, will_be_masked).map(Into::into)
    } else if fields.contains_key("task") && !fields.contains_key("content") {
        return Err(not_a_result());
    } else {
        fields.entry("content").or_insert_with(|| Value::Array(Vec::new()));
        read::<CallToolResult>(fields, will_be_masked).map(Into::into)
    };
    response.map_err(|_| not_a_result())
}

/// A mask knows the protocol's fields, so nothing else may pass it.
fn read<T: Serialize + DeserializeOwned>(fields: JsonObject, will_be_masked: bool) -> serde_json::Result<T> {
    if will_be_masked { convert(&fields) } else { verbatim::carry(fields) }
}

/// Most results are, and those are moved into place with no copy.
fn is_plain_text(fields: &JsonObject) -> bool {
    let is_text = |block: &Value| {
        block.as_object().is_some_and(|block| block.len() == 2) && block["type"] == "text" && block["text"].is_string()
    };
    fields.iter().all(|(key, value)| match (key.as_str(), value) {
        ("content", Value::Array(blocks)) => blocks.iter().all(is_text),
        ("resultType", kind) => kind == "complete",
        ("structuredContent" | "_meta", Value::Object(_)) | ("isError", Value::Bool(_)) => true,
        _ => false,
    })
}

fn plain_text(fields: JsonObject) -> CallToolResult {
    let text = |mut block: Value| match block.get_mut("text").map(Value::take) {
        Some(Value::String(text)) => Some(ContentBlock::text(text)),
        _ => None,
    };
    let mut result = CallToolResult::success(Vec::new());
    result.is_error = None;
    for (key, value) in fields {
        match (key.as_str(), value) {
            ("content", Value::Array(blocks)) => result.content = blocks.into_iter().filter_map(text).collect(),
            ("structuredContent", value) => result.structured_content = Some(value),
            ("_meta", Value::Object(meta)) => result.meta = Some(meta.into()),
            ("isError", value) => result.is_error = value.as_bool(),
            _ => {}
        }
    }
    result
}
