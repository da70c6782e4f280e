//! Tells a client where to get a token (RFC 9728): in a challenge, and in the metadata that the challenge points at.

use std::sync::Arc;

use axum::Json;
use axum::extract::{NestedPath, State};
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::VARY;
use http::request::Parts;
use indexmap::IndexSet;
use serde_json::{Value, json};
use url::Url;

use super::cors::WebPage;
use super::host_checks::{check_host, host};
use crate::config::{ServiceConfig, http_url};
use crate::runtime::Runtime;

pub(super) async fn resource_metadata(State(runtime): State<Arc<Runtime>>, head: Parts) -> Response {
    let config = &runtime.snapshot().config;
    let page = WebPage::of(&head, config);
    let answer = || match check_host(&head, &config.service, runtime.front()) {
        Ok(()) => metadata(&head, &config.service).map(Json).ok_or(StatusCode::NOT_FOUND).into_response(),
        Err(rejection) => rejection.into_response(),
    };
    let response = page.preflight(&head).unwrap_or_else(answer);
    // A cache must not give a page the copy that was made for a client with no origin.
    page.show(([(VARY, "Origin")], response).into_response())
}

fn metadata(head: &Parts, service: &ServiceConfig) -> Option<Value> {
    let issuers = IndexSet::<_>::from_iter(service.jwt.iter().map(|issuer| &issuer.issuer));
    let scopes = IndexSet::<_>::from_iter(service.jwt.iter().flat_map(|issuer| &issuer.scopes));
    let resource = resource(head, service)?;
    let mut metadata =
        json!({"resource": resource, "authorization_servers": issuers, "bearer_methods_supported": ["header"]});
    if !scopes.is_empty() {
        metadata["scopes_supported"] = json!(scopes);
    }
    Some(metadata)
}

/// The value of `WWW-Authenticate`. A `fault` is RFC 6750's code and a description.
pub(super) fn challenge(
    head: &Parts,
    service: &ServiceConfig,
    scopes: &[String],
    fault: Option<(&str, &str)>,
) -> String {
    let mut challenge = r#"Bearer realm="reeflex-mcp""#.to_owned();
    if let Some(resource) = resource(head, service).and_then(|resource| Url::parse(&resource).ok()) {
        let (origin, path) = (resource.origin().ascii_serialization(), resource.path().trim_end_matches('/'));
        let mount = mount_path(head);
        challenge += &format!(r#", resource_metadata="{origin}{mount}/.well-known/oauth-protected-resource{path}""#);
    }
    if !scopes.is_empty() {
        challenge += &format!(r#", scope="{}""#, scopes.join(" "));
    }
    if let Some((error, description)) = fault {
        challenge += &format!(r#", error="{error}", error_description="{description}""#);
    }
    challenge
}

/// Our own URL as OAuth knows it: `service.resource`, the first audience, or else the address that the request came to.
fn resource(head: &Parts, service: &ServiceConfig) -> Option<String> {
    let audience = Some(&service.jwt.first()?.audience).filter(|audience| http_url(audience).is_ok());
    let scheme = if service.tls.is_some() { "https" } else { "http" };
    let as_requested = || Url::parse(&format!("{scheme}://{}{}/mcp", host(head), mount_path(head))).ok();
    service.resource.as_ref().or(audience).cloned().or_else(|| as_requested().map(String::from))
}

/// The path under which a program has mounted our routes, if any.
fn mount_path(head: &Parts) -> &str {
    head.extensions.get::<NestedPath>().map_or("", |path| path.as_str().trim_end_matches('/'))
}
