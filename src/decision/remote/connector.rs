//! Opens connections to core for hyper's client: directly, or through the system's proxy.
//!
//! Core has one address, so the route is chosen once. reqwest would parse the URL, match proxies and
//! prepare for redirects and retries on every request, and a decision is a request on every call.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures::future::BoxFuture;
use http::header::USER_AGENT;
use http::uri::Scheme;
use http::{HeaderMap, HeaderValue, Uri};
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::Intercept;
use tower_service::Service;

use super::tls::{self, Trust};
use crate::support::http_client;

/// Speaks TLS if the address that it is given says `https`.
type Dialer = HttpsConnector<HttpConnector>;
type BoxError = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone)]
pub(super) enum CoreConnector {
    Direct(Dialer),
    /// Plain HTTP, which the proxy at this address reads and passes on.
    Forwarded(Dialer, Uri),
    /// TLS to core, inside a proxy's `CONNECT`.
    Tunnelled(Box<HttpsConnector<Tunnel<Dialer>>>),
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
            None => Self::Direct(dialer),
            Some(proxy) if is_tls(core) => {
                let mut headers = HeaderMap::new();
                headers.insert(USER_AGENT, HeaderValue::from_static(http_client::USER_AGENT));
                let mut tunnel = Tunnel::new(proxy.uri().clone(), dialer).with_headers(headers);
                if let Some(credentials) = proxy.basic_auth() {
                    tunnel = tunnel.with_auth(credentials.clone());
                }
                Self::Tunnelled(Box::new((tunnel, tls).into()))
            }
            Some(proxy) => Self::Forwarded(dialer, proxy.uri().clone()),
        })
    }
}

impl Service<Uri> for CoreConnector {
    type Response = Stream;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Stream, BoxError>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        match self {
            Self::Direct(dialer) | Self::Forwarded(dialer, _) => dialer.poll_ready(context),
            Self::Tunnelled(tunnel) => tunnel.poll_ready(context),
        }
    }

    fn call(&mut self, core: Uri) -> Self::Future {
        let is_forwarded = matches!(self, Self::Forwarded(..));
        match self {
            Self::Direct(dialer) => Box::pin(Stream::of(dialer.call(core), is_forwarded)),
            Self::Forwarded(dialer, proxy) => Box::pin(Stream::of(dialer.call(proxy.clone()), is_forwarded)),
            Self::Tunnelled(tunnel) => Box::pin(Stream::of(tunnel.call(core), is_forwarded)),
        }
    }
}

trait Socket: Read + Write + Send + 'static {}

impl<T: Read + Write + Send + 'static> Socket for T {}

/// A connection by any of the routes.
pub(super) struct Stream {
    socket: Pin<Box<dyn Socket>>,
    is_forwarded: bool,
}

impl Stream {
    async fn of<S: Socket>(
        connecting: impl Future<Output = Result<S, BoxError>>,
        is_forwarded: bool,
    ) -> Result<Self, BoxError> {
        Ok(Self { socket: Box::pin(connecting.await?), is_forwarded })
    }
}

impl Connection for Stream {
    /// Tells hyper whether to put the whole URL in the request line, as a forwarding proxy needs.
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.is_forwarded)
    }
}

impl Read for Stream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, into: ReadBufCursor<'_>) -> Poll<io::Result<()>> {
        self.socket.as_mut().poll_read(context, into)
    }
}

impl Write for Stream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.socket.as_mut().poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket.as_mut().poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket.as_mut().poll_shutdown(context)
    }
}
