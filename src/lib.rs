//! An MCP gateway that asks reeflex-core before every tool call.
#![allow(dead_code, unused_imports)]

mod approver;
mod audit;
mod classify;
mod cli;
mod config;
mod console;
mod decision;
mod error;
mod http_client;
mod lifecycle;
mod limits;
#[cfg(feature = "local-core")]
mod local_core;
mod log;
mod oauth;
mod open_core;
mod redact;
mod secret;
mod text;

#[doc(hidden)]
pub use cli::run as run_cli;
pub use config::Config;
pub use error::Error;
