//! How every outgoing HTTP connection is set up: proxies, TLS and redirects.

use bytes::Bytes;
use http_body_util::BodyExt;
use reqwest::redirect::Policy;
use reqwest::{Body, Certificate, ClientBuilder};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use url::{Host, Url};

use crate::support::error::with_causes;

pub(crate) const USER_AGENT: &str = concat!("reeflex-mcp/", env!("CARGO_PKG_VERSION"));

/// A client for talking to `peer`. It follows no redirect.
pub(crate) fn builder_for(peer: &Url) -> ClientBuilder {
    let builder = reqwest::Client::builder().user_agent(USER_AGENT).redirect(Policy::none());
    let roots = || named_roots().into_iter().filter_map(|root| Certificate::from_der(&root).ok());
    if is_plain_loopback(peer) {
        // Reading the system's roots would dominate start-up, and this peer never needs them.
        builder.no_proxy().tls_certs_only([])
    } else if is_loopback(peer) {
        builder.no_proxy().tls_certs_merge(roots())
    } else {
        builder.tls_certs_merge(roots())
    }
}

/// Whether `peer` is reached with neither TLS nor a proxy.
fn is_plain_loopback(peer: &Url) -> bool {
    peer.scheme() == "http" && is_loopback(peer)
}

/// The verifiers of macOS and Windows do not read `SSL_CERT_FILE`, and that of Linux passes over a bad one in silence.
pub(crate) fn named_roots() -> Vec<CertificateDer<'static>> {
    let Some(path) = std::env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty()) else { return Vec::new() };
    let roots: Vec<_> = CertificateDer::pem_file_iter(&path).and_then(Iterator::collect).unwrap_or_default();
    if roots.is_empty() {
        tracing::warn!("SSL_CERT_FILE names {}, where no PEM certificate can be read", path.display());
    }
    roots
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// Whether a request's `Host` header names this machine, as that of a DNS rebinding page does not.
pub(crate) fn is_loopback_host(host: &http::HeaderValue) -> bool {
    Url::parse(&format!("http://{}", host.to_str().unwrap_or_default())).is_ok_and(|url| is_loopback(&url))
}

/// Why a request failed, without its URL, which may hold a key.
pub(crate) fn describe(error: reqwest::Error) -> String {
    with_causes(&error.without_url())
}

/// Reads a body of at most `max_bytes`, and gives up as soon as it is longer.
pub(crate) async fn read_body(body: impl Into<Body>, max_bytes: usize) -> Result<Vec<u8>, String> {
    read_any_body(body.into(), max_bytes, describe).await
}

/// The same for a body that did not come through reqwest.
pub(crate) async fn read_any_body<B: hyper::body::Body<Data = Bytes> + Unpin>(
    mut body: B,
    max_bytes: usize,
    describe: fn(B::Error) -> String,
) -> Result<Vec<u8>, String> {
    let too_long = || format!("the answer is over the limit of {} MiB", max_bytes >> 20);
    let mut bytes = Vec::new();
    if body.size_hint().lower() > max_bytes as u64 {
        return Err(too_long());
    }
    while let Some(frame) = body.frame().await {
        let chunk = frame.map_err(describe)?.into_data().unwrap_or_default();
        if bytes.len() + chunk.len() > max_bytes {
            return Err(too_long());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
