//! Small tools that every part uses, and that know nothing about MCP or verdicts.

pub(crate) mod boxed;
pub(crate) mod budget;
pub(crate) mod error;
pub(crate) mod http_client;
pub(crate) mod limits;
pub(crate) mod log;
pub(crate) mod masking;
pub(crate) mod metrics;
pub(crate) mod neighbours;
pub(crate) mod offload;
pub(crate) mod platform;
pub(crate) mod scalars;
pub(crate) mod secret;
pub(crate) mod shares;
pub(crate) mod spawn;
pub(crate) mod state_file;
pub(crate) mod sweeper;
pub(crate) mod text;
