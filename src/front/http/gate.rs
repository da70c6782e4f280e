//! Who gets in: the Host and Origin checks, bearer tokens, and OAuth's discovery of both.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{NestedPath, State};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use http::header::{HOST, ORIGIN, WWW_AUTHENTICATE};
use http::request::Parts;
use http::uri::Authority;
use http::{HeaderMap, StatusCode};
use serde_json::json;
use url::Url;

use crate::config::{ServiceConfig, http_url};
use crate::model::Caller;
use crate::runtime::{Denial, Front, Runtime, Snapshot};
use crate::support::http_client::is_loopback;
use crate::support::secret::{Secret, bearer};
use crate::support::text::clip;

/// A request that is turned away before it reaches MCP.
pub(super) struct Rejection {
    status: StatusCode,
    error: &'static str,
    detail: Option<String>,
    challenge: Option<String>,
}

impl Rejection {
    pub(super) fn new(status: StatusCode, error: &'static str, detail: impl Into<String>) -> Self {
        Self { status, error, detail: Some(detail.into()), challenge: None }
    }

    pub(super) fn unauthorized(challenge: String) -> Self {
        Self { status: StatusCode::UNAUTHORIZED, error: "unauthorized", detail: None, challenge: Some(challenge) }
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let mut body = json!({"error": self.error});
        if let Some(detail) = self.detail {
            body["detail"] = detail.into();
        }
        (self.status, self.challenge.map(|challenge| [(WWW_AUTHENTICATE, challenge)]), Json(body)).into_response()
    }
}

/// HTTP/2, which a program that mounts us may speak, has no `Host` header.
fn host(head: &Parts) -> &str {
    let header = head.headers.get(HOST).map(|value| value.to_str().unwrap_or_default());
    header.or(head.uri.authority().map(Authority::as_str)).unwrap_or_default()
}

/// The path under which a program has mounted our routes, if any.
fn mount_path(head: &Parts) -> &str {
    head.extensions.get::<NestedPath>().map_or("", |path| path.as_str().trim_end_matches('/'))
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
        origin.to_str().ok().and_then(|text| Url::parse(text).ok()).is_some_and(|origin| {
            is_loopback(&origin)
                || service
                    .allowed_origins
                    .iter()
                    .any(|allowed| Url::parse(allowed).is_ok_and(|allowed| same_origin(&allowed, &origin)))
        })
    };
    let Some(foreign) = headers.get_all(ORIGIN).iter().find(|origin| !is_allowed(origin)) else { return Ok(()) };
    let foreign = foreign.to_str().unwrap_or_default();
    tracing::warn!("refused a request: its Origin '{}' is not in service.allowed_origins", clip(foreign, 256));
    Err(Rejection::new(StatusCode::FORBIDDEN, "invalid_origin", "this Origin is not in service.allowed_origins"))
}

/// `Url::origin` would never match the scheme of a browser extension.
fn same_origin(one: &Url, other: &Url) -> bool {
    (one.scheme(), one.host_str(), one.port()) == (other.scheme(), other.host_str(), other.port())
}

pub(super) async fn identify(head: &Parts, snapshot: &Snapshot) -> Result<Arc<Caller>, Rejection> {
    let problem = match snapshot.access.identify(bearer(&head.headers)).await {
        Ok(caller) => return Ok(caller),
        Err(Denial::CannotCheck) => {
            return Err(Rejection::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "keys_unavailable",
                "the issuer's keys cannot be fetched",
            ));
        }
        Err(Denial::NoToken) => String::new(),
        Err(Denial::BadToken(reason)) => {
            tracing::warn!("refused a request: {reason}");
            format!(r#", error="invalid_token", error_description="{reason}""#)
        }
    };
    let metadata = resource(head, &snapshot.config.service).map(|resource| {
        let (origin, path) = (resource.origin().ascii_serialization(), resource.path().trim_end_matches('/'));
        format!(r#", resource_metadata="{origin}{}/.well-known/oauth-protected-resource{path}""#, mount_path(head))
    });
    Err(Rejection::unauthorized(format!(r#"Bearer realm="reeflex-mcp"{}{problem}"#, metadata.unwrap_or_default())))
}

/// Ends a stream that has no end of its own, once its token is no longer good.
pub(super) fn until_revoked(stream: Body, runtime: Arc<Runtime>, token: Option<Secret>, caller: Arc<Caller>) -> Body {
    let revoked = async move { runtime.revoked(token.as_ref().map(Secret::expose), &caller).await };
    Body::from_stream(stream.into_data_stream().take_until(revoked))
}

/// Our own URL as OAuth knows it: the audience, or else the address that the request came to.
fn resource(head: &Parts, service: &ServiceConfig) -> Option<Url> {
    let as_requested = || Url::parse(&format!("http://{}{}/mcp", host(head), mount_path(head))).ok();
    http_url(&service.jwt.as_ref()?.audience).ok().or_else(as_requested)
}

/// RFC 9728: tells a client where to get a token.
pub(super) async fn resource_metadata(State(runtime): State<Arc<Runtime>>, head: Parts) -> Result<Response, Rejection> {
    let service = &runtime.snapshot().config.service;
    check_host(&head, service, runtime.front())?;
    let (Some(jwt), Some(resource)) = (&service.jwt, resource(&head, service)) else {
        return Ok(StatusCode::NOT_FOUND.into_response());
    };
    let resource = if http_url(&jwt.audience).is_ok() { &jwt.audience } else { resource.as_str() };
    Ok(Json(
        json!({"resource": resource, "authorization_servers": [jwt.issuer], "bearer_methods_supported": ["header"]}),
    )
    .into_response())
}
