//! The `Host` and `Origin` checks, which keep a stranger's web page from reaching the gateway through a browser.

use http::header::{HOST, ORIGIN};
use http::request::Parts;
use http::uri::Authority;
use http::{HeaderMap, StatusCode};
use url::Url;

use super::rejection::Rejection;
use crate::config::ServiceConfig;
use crate::runtime::Front;
use crate::support::http_client::is_loopback;
use crate::support::text::clip;

/// HTTP/2, which a program that mounts us may speak, has no `Host` header.
pub(super) fn host(head: &Parts) -> &str {
    let header = head.headers.get(HOST).map(|value| value.to_str().unwrap_or_default());
    header.or(head.uri.authority().map(Authority::as_str)).unwrap_or_default()
}

/// Stops a web page from reaching us through a name that it controls.
pub(super) fn check_host(head: &Parts, service: &ServiceConfig, front: &Front) -> Result<(), Rejection> {
    let host = host(head);
    let bound = if let Front::Http { host, .. } = front { Some(host) } else { None };
    let is_allowed = host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        let is_listed = |allowed: &String| {
            [host, authority.host(), name].iter().any(|form| allowed.trim_end_matches(":*").eq_ignore_ascii_case(form))
        };
        let is_local = name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback());
        !host.contains('@') && (is_local || service.allowed_hosts.iter().chain(bound).any(is_listed))
    });
    if is_allowed {
        return Ok(());
    }
    tracing::warn!("refused a request: its Host '{}' is not in service.allowed_hosts", clip(host, 256));
    Err(Rejection::new(StatusCode::MISDIRECTED_REQUEST, "invalid_host", "this Host is not in service.allowed_hosts"))
}

pub(super) fn check_origin(headers: &HeaderMap, service: &ServiceConfig) -> Result<(), Rejection> {
    let is_allowed = |origin: &http::HeaderValue| {
        origin
            .to_str()
            .ok()
            .and_then(|text| Url::parse(text).ok())
            .is_some_and(|origin| is_loopback(&origin) || service.lists_origin(&origin))
    };
    let Some(foreign) = headers.get_all(ORIGIN).iter().find(|origin| !is_allowed(origin)) else { return Ok(()) };
    let foreign = foreign.to_str().unwrap_or_default();
    tracing::warn!("refused a request: its Origin '{}' is not in service.allowed_origins", clip(foreign, 256));
    Err(Rejection::new(StatusCode::FORBIDDEN, "invalid_origin", "this Origin is not in service.allowed_origins"))
}
