//! Words the requests to core. All that is the same each time, such as a decision's URL and headers, is made once.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HOST, PROXY_AUTHORIZATION, USER_AGENT};
use http::{HeaderMap, HeaderValue, Method, Uri};
use http_body_util::Full;
use hyper_util::client::proxy::matcher::Intercept;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::decision::{CoreError, HoldQuery, ResolveRequest};
use crate::support::http_client;
use crate::support::secret::Secret;

pub(super) type Request = http::Request<Full<Bytes>>;
type Result<T> = std::result::Result<T, CoreError>;

pub(super) struct Requests {
    /// Without its user name and password, which go in a header.
    base: Url,
    common: Common,
    token: Option<Secret>,
    /// A token that cannot be sent fails each decision and not the start, so that observe mode still serves.
    decide: Result<http::Request<()>>,
}

/// What the heads of all requests share.
struct Common {
    headers: HeaderMap,
    /// Where in its URL a request's target starts. Only a proxy that forwards it needs more than the path.
    target_start: Position,
}

impl Requests {
    /// `forwarder` is a proxy that reads each request and passes it on.
    pub(super) fn new(core: &Url, token: Option<Secret>, forwarder: Option<&Intercept>) -> Result<Self> {
        let mut headers = HeaderMap::new();
        headers.insert(HOST, core[Position::BeforeHost..Position::AfterPort].parse().map_err(unsendable)?);
        headers.insert(USER_AGENT, HeaderValue::from_static(http_client::USER_AGENT));
        headers.insert(ACCEPT, HeaderValue::from_static("*/*"));
        headers.extend(forwarder.and_then(Intercept::basic_auth).map(|login| (PROXY_AUTHORIZATION, login.clone())));
        if !core.username().is_empty() || core.password().is_some() {
            let pair = format!("{}:{}", core.username(), core.password().unwrap_or_default());
            let pair: Vec<u8> = percent_decode_str(&pair).collect();
            headers.insert(AUTHORIZATION, credentials("Basic", &BASE64_STANDARD.encode(pair))?);
        }
        let base = without_credentials(core);
        let target_start = if forwarder.is_some() { Position::BeforeScheme } else { Position::BeforePath };
        let common = Common { headers, target_start };
        let decide = common.head(Method::POST, &below(&base, &["v1", "decide"]), token.as_ref());
        Ok(Self { base, common, token, decide })
    }

    pub(super) fn decide(&self, envelope: Vec<u8>) -> Result<Request> {
        Ok(self.decide.clone()?.map(|()| envelope.into()))
    }

    pub(super) fn holds(&self, query: &HoldQuery) -> Result<Request> {
        let mut url = below(&self.base, &["v1", "holds"]);
        let (status, limit) = (query.status.map(|status| status.as_str()), query.limit.map(|limit| limit.to_string()));
        for (name, value) in [("status", status), ("limit", limit.as_deref()), ("cursor", query.cursor.as_deref())] {
            if let Some(value) = value {
                url.query_pairs_mut().append_pair(name, value);
            }
        }
        self.get(&url, self.token.as_ref())
    }

    pub(super) fn hold(&self, id: &str) -> Result<Request> {
        self.get(&below(&self.base, &["v1", "holds", id]), self.token.as_ref())
    }

    pub(super) fn resolve(&self, id: &str, request: &ResolveRequest, token: Option<&Secret>) -> Result<Request> {
        let body = serde_json::to_vec(request).map_err(unsendable)?;
        let url = below(&self.base, &["v1", "holds", id, "resolve"]);
        Ok(self.common.head(Method::POST, &url, token)?.map(|()| body.into()))
    }

    pub(super) fn grants(&self) -> Result<Request> {
        self.get(&below(&self.base, &["v1", "grants"]), self.token.as_ref())
    }

    pub(super) fn revoke(&self, id: &str, token: Option<&Secret>) -> Result<Request> {
        let url = below(&self.base, &["v1", "grants", id, "revoke"]);
        Ok(self.common.head(Method::POST, &url, token)?.map(|()| Full::default()))
    }

    pub(super) fn capabilities(&self) -> Result<Request> {
        self.get(&below(&self.base, &["v1", "capabilities"]), self.token.as_ref())
    }

    pub(super) fn probe(&self, route: &str) -> Result<Request> {
        self.get(&below(&self.base, &[route]), None)
    }

    fn get(&self, url: &Url, token: Option<&Secret>) -> Result<Request> {
        Ok(self.common.head(Method::GET, url, token)?.map(|()| Full::default()))
    }
}

impl Common {
    fn head(&self, method: Method, url: &Url, token: Option<&Secret>) -> Result<http::Request<()>> {
        let request = http::Request::builder().method(method).uri(&url[self.target_start..]).body(());
        let mut request = request.map_err(unsendable)?;
        *request.headers_mut() = self.headers.clone();
        if let Some(token) = token {
            request.headers_mut().append(AUTHORIZATION, credentials("Bearer", token.expose())?);
        }
        if request.method() == Method::POST {
            request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        Ok(request)
    }
}

/// Core's scheme, host and port.
pub(super) fn origin(core: &Url) -> Result<Uri> {
    core.origin().ascii_serialization().parse().map_err(unsendable)
}

fn below(base: &Url, path: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(path);
    }
    url
}

fn without_credentials(url: &Url) -> Url {
    let mut url = url.clone();
    // These fail only for a URL that has no host.
    let _ = (url.set_username(""), url.set_password(None));
    url
}

fn credentials(scheme: &str, secret: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::try_from(format!("{scheme} {secret}")).map_err(unsendable)?;
    value.set_sensitive(true);
    Ok(value)
}

/// None of these causes quotes its input, which may be a secret.
fn unsendable(cause: impl std::fmt::Display) -> CoreError {
    CoreError::Unreachable(format!("no request can be made from core's URL and token: {cause}"))
}
