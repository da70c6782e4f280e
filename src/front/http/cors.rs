//! Lets a web page on an allowed origin send requests and read the answers, refusals included.

use axum::response::{IntoResponse, Response};
use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE, ACCESS_CONTROL_REQUEST_HEADERS,
    ACCESS_CONTROL_REQUEST_METHOD, ORIGIN, VARY,
};
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};
use url::Url;

use crate::config::Config;
use crate::support::http_client::is_loopback;

/// The origin of the page that sent a request, if it may read the answer.
pub(super) struct WebPage(Option<HeaderValue>);

impl WebPage {
    /// A page on loopback need not be listed if callers need a token. If they do not, any local page could call tools.
    pub(super) fn of(head: &Parts, config: &Config) -> Self {
        let is_allowed = |origin: &&HeaderValue| {
            let origin = origin.to_str().ok().and_then(|text| Url::parse(text).ok());
            origin.is_some_and(|origin| {
                config.service.lists_origin(&origin) || is_loopback(&origin) && config.authenticates_callers()
            })
        };
        Self(head.headers.get(ORIGIN).filter(is_allowed).cloned())
    }

    /// The answer, if the request is a browser's question before the real one. That question carries no token.
    pub(super) fn preflight(&self, head: &Parts) -> Option<Response> {
        self.0.as_ref().filter(|_| head.method == Method::OPTIONS)?;
        head.headers.get(ACCESS_CONTROL_REQUEST_METHOD)?;
        let mut response = StatusCode::NO_CONTENT.into_response();
        let headers = response.headers_mut();
        headers.insert(ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST, DELETE"));
        headers.insert(ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("600"));
        // No fixed list would do, since each tool names its own `Mcp-Param-*` headers.
        for asked in head.headers.get_all(ACCESS_CONTROL_REQUEST_HEADERS) {
            headers.append(ACCESS_CONTROL_ALLOW_HEADERS, asked.clone());
        }
        if head.headers.contains_key("access-control-request-private-network") {
            headers.insert("access-control-allow-private-network", HeaderValue::from_static("true"));
        }
        Some(response)
    }

    pub(super) fn show(self, mut response: Response) -> Response {
        if let Some(origin) = self.0 {
            let headers = response.headers_mut();
            headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
            headers.insert(ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("Mcp-Session-Id, WWW-Authenticate"));
            headers.insert(VARY, HeaderValue::from_static("Origin"));
        }
        response
    }
}
