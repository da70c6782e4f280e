//! JSON-RPC messages, for both sides of the gateway.
//!
//! A message is a frame plus bytes. The frame is its id, its method and the few members that we route by. All else is
//! checked to be JSON when it arrives, and is passed on as the bytes that came.

pub(crate) mod bridge;
#[cfg(any(test, fuzzing))]
pub(crate) mod checks;
mod collector;
mod encoded;
mod events;
mod fields;
mod json;
mod key;
mod lines;
mod message;
mod mirror;
mod outbox;
mod outline;
#[cfg(test)]
mod properties;
mod results;
mod rpc_error;
mod schema;
mod tool;
mod unreadable;

pub(crate) use collector::{Collected, Collector};
pub(crate) use encoded::Encoded;
pub(crate) use events::{EventReader, StreamEvent};
pub(crate) use fields::Fields;
pub(crate) use json::{Json, JsonRef, JsonWriter, Kind, Settled};
pub(crate) use key::Key;
pub(crate) use lines::LineReader;
pub(crate) use message::{Message, Sender};
pub(crate) use mirror::{Mirror, decode_header};
pub(crate) use outbox::{Outbox, OutboxReader};
pub(crate) use outline::{Garbled, Outline};
pub(crate) use rpc_error::{Answer, RpcError};
pub(crate) use tool::Tool;
pub(crate) use unreadable::Unreadable;
