//! The MCP server that clients see, over stdio and HTTP.

mod announcements;
mod handler;
pub(crate) mod http;
mod restored;
mod session;
mod standard_streams;
pub(crate) mod stdio;
