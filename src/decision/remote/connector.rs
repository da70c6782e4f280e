//! Opens connections to core: directly, or through the system's proxy.
//!
//! Core has one address, so the route is chosen once. reqwest would parse the URL, match proxies and
//! prepare for redirects and retries on every request, and a decision is a request on every call.

use std::future::poll_fn;
use std::sync::Arc;

use http::header::USER_AGENT;
use http::uri::Scheme;
use http::{HeaderMap, HeaderValue, Uri};
use hyper::rt::{Read, Write};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::Intercept;
use tower_service::Service;

use super::tls::{self, Trust};
use crate::support::http_client;

/// Speaks TLS if the address that it is given says `https`.
type Dialer = HttpsConnector<HttpConnector>;
pub(super) type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Each has the address that it dials.
pub(super) enum CoreConnector {
    Direct(Dialer, Uri),
    /// Plain HTTP, which a proxy reads and passes on.
    Forwarded(Dialer, Uri),
    /// TLS to core, inside a proxy's `CONNECT`.
    Tunnelled(Box<HttpsConnector<Tunnel<Dialer>>>, Uri),
}

impl CoreConnector {
    pub(super) fn new(core: &Uri, proxy: Option<&Intercept>, verify_tls: bool) -> Result<Self, rustls::Error> {
        let is_tls = |address: &Uri| address.scheme() == Some(&Scheme::HTTPS);
        let trust = match is_tls(core) || proxy.is_some_and(|proxy| is_tls(proxy.uri())) {
            false => Trust::Nobody,
            true if verify_tls => Trust::Roots,
            true => Trust::Anybody,
        };
        let tls = Arc::new(tls::config(trust)?);
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        tcp.enforce_http(false);
        let dialer = Dialer::from((tcp, tls.clone()));
        Ok(match proxy {
            None => Self::Direct(dialer, core.clone()),
            Some(proxy) if is_tls(core) => {
                let mut headers = HeaderMap::new();
                headers.insert(USER_AGENT, HeaderValue::from_static(http_client::USER_AGENT));
                let mut tunnel = Tunnel::new(proxy.uri().clone(), dialer).with_headers(headers);
                if let Some(credentials) = proxy.basic_auth() {
                    tunnel = tunnel.with_auth(credentials.clone());
                }
                Self::Tunnelled(Box::new((tunnel, tls).into()), core.clone())
            }
            Some(proxy) => Self::Forwarded(dialer, proxy.uri().clone()),
        })
    }

    pub(super) async fn connect(&self) -> Result<Box<dyn Socket>, BoxError> {
        match self {
            Self::Direct(dialer, address) | Self::Forwarded(dialer, address) => dial(dialer.clone(), address).await,
            Self::Tunnelled(tunnel, core) => dial(tunnel.clone(), core).await,
        }
    }
}

/// A connection by any of the routes.
pub(super) trait Socket: Read + Write + Send + Unpin + 'static {}

impl<T: Read + Write + Send + Unpin + 'static> Socket for T {}

async fn dial(
    mut dialer: impl Service<Uri, Response: Socket, Error = BoxError>,
    address: &Uri,
) -> Result<Box<dyn Socket>, BoxError> {
    poll_fn(|context| dialer.poll_ready(context)).await?;
    Ok(Box::new(dialer.call(address.clone()).await?))
}
