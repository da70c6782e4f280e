//! The MCP server that clients see, over stdio and HTTP.
//!
//! A transport reads messages and writes outboxes. All else is the same on both: a [`session::Session`] owns a client's
//! ids and cancellations, and each request goes from `request.rs` to `methods.rs`.

mod announcer;
mod era;
mod evidence;
pub(crate) mod http;
mod in_flight;
mod listen;
mod methods;
mod nulls;
mod params;
mod request;
mod session;
mod standard_streams;
pub(crate) mod stdio;
mod tasks;
mod url_visits;
mod visibility;
