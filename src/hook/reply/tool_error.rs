//! The error results that the gateway writes in the place of a tool's own.

use serde_json::json;

use crate::support::masking::masked;
use crate::wire::{Fields, Key};

/// A result with text alone: a client would check `structuredContent` against the tool's schema.
pub(in crate::hook) fn tool_error(text: &str) -> Fields {
    let content = json!([{"type": "text", "text": format!("reeflex-mcp: {}", masked(text))}]);
    Fields::new().with(Key::Content, &content).with(Key::IsError, &true)
}

pub(in crate::hook) fn withheld_result() -> Fields {
    tool_error("the call ran, but its result could not be redacted, so it is withheld")
}
