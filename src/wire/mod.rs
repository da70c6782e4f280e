//! JSON-RPC messages as bytes, for both sides of the gateway.
//!
//! rmcp owns the protocol. This module adds what a proxy needs and rmcp's codec lacks: a quick
//! path for tool calls, and an answer for every message that cannot be read.

mod decode;
mod events;
mod lines;
mod outline;
mod pipe;
#[cfg(test)]
mod properties;
pub(crate) mod verbatim;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use decode::{Unreadable, from_client, from_upstream};
pub(crate) use events::{EventReader, StreamEvent};
pub(crate) use lines::{Line, LineReader};
pub(crate) use outline::Outline;
pub(crate) use pipe::LineWriter;

/// Reads one JSON shape as another. It goes through text, the only route that keeps long numbers.
pub(crate) fn convert<T: DeserializeOwned>(value: &impl Serialize) -> serde_json::Result<T> {
    serde_json::from_str(&serde_json::to_string(value)?)
}
