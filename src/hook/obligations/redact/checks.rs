//! What must hold of masking for any bytes at all. The fuzzers and the property tests call this.
#![allow(clippy::unwrap_used, reason = "a failed check is meant to panic")]

use serde_json::json;

use super::message::{redact_params, redact_result};
use super::text::redact_text;
use crate::wire::{Fields, Json, JsonRef, Key};

const ADDRESS: &str = "ada.lovelace@example.com";

/// An address on a line of its own is masked whatever surrounds it, and JSON stays valid and loses no value.
pub fn check_redaction(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    if !text.contains("lovelace") {
        assert!(!redact_text(&format!("{text}\n{ADDRESS}\n{text}")).contains("lovelace"));
    }
    let Ok(json) = Json::parse(data) else { return };
    let values = |json: JsonRef<'_>| json.scalars().count();
    let mut result = Fields::new().with(Key::Content, &json!([{"type": "text", "text": json.view().spelling()}]));
    result.set(Key::StructuredContent, json.clone());
    // The result is one level deeper than the value, which may be one too many.
    let Ok(whole) = Json::parse(result.to_json().view().bytes()) else { return };
    let masked = redact_result(&Fields::of(&whole).unwrap()).unwrap();
    let structure = Json::parse(masked.view(Key::StructuredContent).unwrap().bytes()).unwrap();
    assert_eq!(values(structure.view()), values(json.view()));
    if json.view().members().next().is_some() || json.view().items().next().is_some() {
        let block = masked.view(Key::Content).unwrap().items().next().unwrap();
        let inside = Json::parse(block.get("text").unwrap().as_text().unwrap().into_owned()).unwrap();
        assert_eq!(values(inside.view()), values(json.view()));
    }
    if let Some(fields) = Fields::of(&json) {
        Json::parse(redact_params(&fields).to_json().view().bytes()).unwrap();
        redact_result(&fields);
    }
}
