//! reeflex-core over HTTP.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use http::header::{CONTENT_TYPE, HeaderValue};
use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Semaphore;
use url::Url;

use super::link::Link;
use super::{Core, CoreError, Decision, Hold, HoldPage, HoldQuery, ResolveRequest, SignedEnvelope};
use crate::support::error::Result;
use crate::support::http_client;
use crate::support::limits;
use crate::support::secret::Secret;
use crate::support::text::clip;

/// So many of the largest envelopes that core takes still fit in one answer.
const SMALL_PAGE: usize = 100;
/// An answer this recent shows that a busy core is well.
const RECENT: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct RemoteSettings {
    pub url: Url,
    pub token: Option<Secret>,
    /// Used for resolving holds, and for nothing else.
    pub approver_token: Option<Secret>,
    pub verify_tls: bool,
    /// Covers the whole exchange: the queue, the connection and the last byte.
    pub timeout: Duration,
    pub concurrency: usize,
}

pub(crate) struct RemoteCore {
    settings: RemoteSettings,
    link: Link,
    /// reeflex-core serves one connection at a time, and drops them when many wait.
    slots: Semaphore,
    last_answer: Mutex<Option<Instant>>,
}

impl RemoteCore {
    pub(crate) fn new(settings: RemoteSettings) -> Result<Self> {
        let link = Link::to(&settings.url, settings.verify_tls)?;
        Ok(Self { slots: Semaphore::new(settings.concurrency), last_answer: Mutex::default(), settings, link })
    }

    fn request(&self, method: Method, path: &[&str], token: Option<&Secret>) -> RequestBuilder {
        let mut url = self.settings.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        let request = self.link.request(method, url);
        match token {
            Some(token) => request.bearer_auth(token.expose()),
            None => request,
        }
    }

    fn as_gateway(&self, method: Method, path: &[&str]) -> RequestBuilder {
        self.request(method, path, self.settings.token.as_ref())
    }

    /// The body of a 200.
    async fn exchange(&self, request: RequestBuilder) -> Result<Vec<u8>, CoreError> {
        let attempt = async {
            let _slot = self.slots.acquire().await;
            let response = self.link.send(request).await.map_err(CoreError::Unreachable)?;
            let status = response.status();
            let body = http_client::read_body(response.into_body(), limits::MESSAGE_BYTES).await;
            if status == StatusCode::OK {
                *self.last_answer.lock() = Some(Instant::now());
                body.map_err(CoreError::Malformed)
            } else {
                Err(self.refusal(status, &body.unwrap_or_default()))
            }
        };
        let timeout = self.settings.timeout;
        tokio::time::timeout(timeout, attempt).await.unwrap_or_else(|_| {
            Err(CoreError::Unreachable(format!("timed out after {}s (REEFLEX_MCP_TIMEOUT)", timeout.as_secs_f64())))
        })
    }

    async fn read<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, CoreError> {
        serde_json::from_slice(&self.exchange(request).await?)
            .map_err(|cause| CoreError::Malformed(format!("the answer cannot be read: {cause}")))
    }

    fn refusal(&self, status: StatusCode, body: &[u8]) -> CoreError {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let said: Vec<_> = ["error", "reason", "detail"].iter().filter_map(|key| body[key].as_str()).collect();
        let detail = if said.is_empty() {
            status.canonical_reason().unwrap_or("no reason given").to_owned()
        } else {
            said.join(": ")
        };
        // Core, or a proxy before it, may quote the token, and this text goes to agents and logs.
        let tokens = [&self.settings.token, &self.settings.approver_token].into_iter().flatten();
        let detail = tokens.fold(detail, |detail, token| detail.replace(token.expose(), "***"));
        CoreError::Refused { status: status.as_u16(), detail: clip(&detail, 400).to_owned() }
    }
}

#[async_trait]
impl Core for RemoteCore {
    async fn decide(&self, envelope: SignedEnvelope) -> Result<Decision, CoreError> {
        let request = self.as_gateway(Method::POST, &["v1", "decide"]);
        let request = request.header(CONTENT_TYPE, HeaderValue::from_static("application/json")).body(envelope.0);
        Decision::parse(&self.exchange(request).await?)
    }

    async fn holds(&self, query: &HoldQuery) -> Result<HoldPage, CoreError> {
        let page =
            async |query: &HoldQuery| self.read(self.as_gateway(Method::GET, &["v1", "holds"]).query(query)).await;
        match page(query).await {
            // reeflex-core bounds a page by its count alone, so it can pass our limit on an answer.
            Err(CoreError::Malformed(_)) if query.limit > Some(SMALL_PAGE) => {
                page(&HoldQuery { limit: Some(SMALL_PAGE), ..query.clone() }).await
            }
            answer => answer,
        }
    }

    async fn hold(&self, id: &str) -> Result<Option<Hold>, CoreError> {
        match self.read(self.as_gateway(Method::GET, &["v1", "holds", id])).await {
            Err(CoreError::Refused { status: 404 | 405 | 501, .. }) => Ok(None),
            found => found.map(Some),
        }
    }

    async fn resolve(&self, id: &str, request: &ResolveRequest) -> Result<Hold, CoreError> {
        let token = self.settings.approver_token.as_ref();
        self.read(self.request(Method::POST, &["v1", "holds", id, "resolve"], token).json(request)).await
    }

    async fn health(&self) -> Result<(), CoreError> {
        // A probe that queued behind the calls would report load as an outage.
        if self.slots.available_permits() == 0 && self.last_answer.lock().is_some_and(|at| at.elapsed() < RECENT) {
            return Ok(());
        }
        self.exchange(self.request(Method::GET, &["healthz"], None)).await.map(drop)
    }
}
