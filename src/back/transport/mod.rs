//! The ways of reaching an upstream.

mod adapter;
mod child;
mod fault;
mod http;
mod interface;

pub(super) use adapter::Adapter;
pub(super) use fault::Fault;
pub(super) use interface::{Opened, Process, Transport};

use crate::config::{Endpoint, UpstreamConfig};
use crate::support::error::Result;

/// Starts nothing and dials nothing.
pub(super) fn of(config: &UpstreamConfig) -> Box<dyn Transport> {
    match &config.endpoint {
        Endpoint::Child(child) => Box::new(child::ChildTransport(child.clone())),
        Endpoint::Http(http) => Box::new(http::HttpTransport::new(http.clone())),
    }
}

/// Fails if a variable that the upstream needs is not set.
pub(crate) fn check_variables(config: &UpstreamConfig) -> Result<()> {
    of(config).check_variables()
}
