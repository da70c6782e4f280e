//! The ways of reaching an upstream: a `child` process, streamable `http`, and the older `sse`.

mod adapter;
mod child;
mod fault;
mod http;
mod interface;
mod remote;
mod sse;
pub(super) mod stream_pace;

pub(super) use adapter::Adapter;
pub(super) use fault::Fault;
pub(super) use interface::{Channel, Opened, Process, Transport};

use crate::config::{Endpoint, HttpConfig, UpstreamConfig, UrlTransport};
use crate::support::error::Result;

/// Starts nothing and dials nothing.
pub(super) fn of(config: &UpstreamConfig) -> Box<dyn Transport> {
    match &config.endpoint {
        Endpoint::Child(child) => Box::new(child::ChildTransport(child.clone())),
        Endpoint::Http(http) => of_url(http),
    }
}

fn of_url(config: &HttpConfig) -> Box<dyn Transport> {
    let remote = remote::Remote::new(config.clone());
    let sse = Box::new(sse::SseTransport(remote.clone()));
    match config.transport {
        UrlTransport::Auto => Box::new(http::HttpTransport { remote, fallback: Some(sse) }),
        UrlTransport::StreamableHttp => Box::new(http::HttpTransport { remote, fallback: None }),
        UrlTransport::Sse => sse,
    }
}

/// Fails if a variable that the upstream needs is not set.
pub(crate) fn check_variables(config: &UpstreamConfig) -> Result<()> {
    of(config).check_variables()
}
