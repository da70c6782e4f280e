//! Masks JSON values and MCP results, and leaves media and protocol tokens whole.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use serde_json::{Map, Value};

use super::Kind;
use super::label::Label;
use super::text::{number_kind, redact_labelled, redact_text};

/// Masks any JSON: strings, keys, and numbers, which become strings.
fn redact_json(value: &mut Value) {
    redact_value(value, Label::None);
}

/// Masks the result of a `tools/call`, or the params of a progress or log notification.
pub(crate) fn redact_result(result: &mut Map<String, Value>) {
    for (key, value) in result.iter_mut() {
        match (key.as_str(), value) {
            ("requestState" | "progressToken" | "progress" | "total", _) => {}
            // The client answers under these keys.
            ("inputRequests", Value::Object(requests)) => requests.values_mut().for_each(redact_json),
            (_, value) => redact_json(value),
        }
    }
    redact_keys(result);
}

fn redact_value(value: &mut Value, label: Label) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = redact_labelled(text, label) {
                *text = masked;
            }
        }
        Value::Number(number) => {
            if let Some(kind) = number_kind(number.as_str(), label) {
                *value = kind.mask().into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| redact_value(item, label)),
        Value::Object(object) => redact_object(object, label),
        Value::Null | Value::Bool(_) => {}
    }
}

fn redact_object(object: &mut Map<String, Value>, label: Label) {
    let field = |key| object.get(key).and_then(Value::as_str).unwrap_or_default();
    let is_media = matches!(field("type"), "image" | "audio");
    let is_resource = object.contains_key("uri");
    let is_media_file =
        ["image/", "audio/", "video/", "application/pdf"].iter().any(|kind| field("mimeType").starts_with(kind));
    for (key, value) in object.iter_mut() {
        match (key.as_str(), value) {
            ("data", Value::String(data)) if is_media && is_base64(data) => {}
            ("blob", Value::String(blob)) if is_resource && is_base64(blob) => {
                if let Some(masked) = Some(&*blob).filter(|_| !is_media_file).and_then(|blob| redact_blob(blob)) {
                    *blob = masked;
                }
            }
            ("uri" | "url", Value::String(uri)) => redact_uri(uri),
            (key, value) => redact_value(value, Label::ending(key, label)),
        }
    }
    redact_keys(object);
}

/// Masked keys are numbered where they would collide, so that no entry is lost.
fn redact_keys(object: &mut Map<String, Value>) {
    if object.keys().all(|key| matches!(redact_text(key), Cow::Borrowed(_))) {
        return;
    }
    let mut collisions = 1;
    for (key, value) in std::mem::take(object) {
        let masked = redact_text(&key);
        let mut unique = masked.to_string();
        while object.contains_key(&unique) {
            collisions += 1;
            unique = format!("{masked} #{collisions}");
        }
        object.insert(unique, value);
    }
}

/// Clients parse these, and brackets are not allowed everywhere in one.
fn redact_uri(uri: &mut String) {
    if let Cow::Owned(masked) = redact_text(uri) {
        let without_brackets = |kind: Kind| kind.mask().trim_matches(['[', ']']).replace(':', "-");
        *uri = Kind::ALL.into_iter().fold(masked, |uri, kind| uri.replace(kind.mask(), &without_brackets(kind)));
    }
}

fn is_base64(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=\r\n".contains(&byte))
}

/// `None` if the blob is binary or has nothing to mask. Bytes that are not UTF-8 stay as they are.
fn redact_blob(blob: &str) -> Option<String> {
    let bytes = STANDARD_PAD_INDIFFERENT.decode(blob.replace(['\r', '\n'], "")).ok()?;
    if bytes.contains(&0) {
        return None;
    }
    let mut masked = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        masked.extend_from_slice(redact_text(chunk.valid()).as_bytes());
        masked.extend_from_slice(chunk.invalid());
    }
    (masked != bytes).then(|| STANDARD.encode(masked))
}
