//! A core that is reached over HTTP, with one client for loopback, TLS and proxies.

mod clock;
mod connector;
mod pool;
mod requests;
mod tls;

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures::future::OptionFuture;
use http::StatusCode;
use hyper_util::client::proxy::matcher::Matcher;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Semaphore;
use url::Url;

use self::clock::Clock;
use self::connector::CoreConnector;
use self::pool::Pool;
use self::requests::{Request, Requests};
use super::{
    Capabilities, Core, CoreError, Decision, Grant, Hold, HoldPage, HoldQuery, HoldStatus, ResolveRequest,
    SignedEnvelope,
};
use crate::support::error::{Context, Result, with_causes};
use crate::support::http_client;
use crate::support::limits;
use crate::support::masking::{MASK, excerpt};
use crate::support::secret::Secret;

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
    pool: Arc<Pool>,
    requests: Requests,
    /// reeflex-core serves one connection at a time, and drops them when many wait.
    slots: Semaphore,
    /// A decision passes through its agent's before it queues for a slot, so no agent has more than a few in that queue.
    lanes: Vec<Semaphore>,
    last_answer: Mutex<Option<Instant>>,
    clock: Clock,
}

impl RemoteCore {
    pub(crate) fn new(settings: RemoteSettings) -> Result<Self> {
        let attempt = "cannot set up the connection to reeflex-core";
        let (url, origin) = (&settings.url, requests::origin(&settings.url).context(attempt)?);
        let proxy = if http_client::is_loopback(url) { None } else { Matcher::from_system().intercept(&origin) };
        let connector = CoreConnector::new(&origin, proxy.as_ref(), settings.verify_tls).context(attempt)?;
        // Through a tunnel, core would get the proxy's credentials and the proxy would not.
        let forwarder = proxy.filter(|_| matches!(connector, CoreConnector::Forwarded(..)));
        let requests = Requests::new(url, settings.token.clone(), forwarder.as_ref()).context(attempt)?;
        Ok(Self {
            slots: Semaphore::new(settings.concurrency),
            lanes: (0..=u8::MAX).map(|_| Semaphore::new(settings.concurrency)).collect(),
            last_answer: Mutex::default(),
            clock: Clock::default(),
            settings,
            pool: Pool::new(connector),
            requests,
        })
    }

    /// The body of a 200.
    async fn exchange(&self, request: Request) -> Result<Vec<u8>, CoreError> {
        self.exchange_in(None, request).await
    }

    async fn exchange_in(&self, lane: Option<&Semaphore>, request: Request) -> Result<Vec<u8>, CoreError> {
        let attempt = async {
            let _turn = OptionFuture::from(lane.map(Semaphore::acquire)).await;
            let _slot = self.slots.acquire().await;
            let (response, connection) =
                self.pool.send(request).await.map_err(|cause| CoreError::Unreachable(with_causes(&*cause)))?;
            let status = response.status();
            if let Some(date) = response.headers().get(http::header::DATE).filter(|_| status == StatusCode::OK) {
                self.clock.hear(date.as_bytes());
            }
            let body =
                http_client::read_any_body(response.into_body(), limits::MESSAGE_BYTES, |cause| with_causes(&cause))
                    .await;
            if body.is_ok() {
                self.pool.give_back(connection);
            }
            if status == StatusCode::OK {
                *self.last_answer.lock() = Some(Instant::now());
                body.map_err(CoreError::Malformed)
            } else {
                Err(self.refusal(status, &body.unwrap_or_default()))
            }
        };
        let timeout = self.settings.timeout;
        tokio::time::timeout(timeout, pin!(attempt)).await.unwrap_or_else(|_| {
            Err(CoreError::Unreachable(format!("timed out after {}s (REEFLEX_MCP_TIMEOUT)", timeout.as_secs_f64())))
        })
    }

    async fn read<T: DeserializeOwned>(&self, request: Request) -> Result<T, CoreError> {
        serde_json::from_slice(&self.exchange(request).await?)
            .map_err(|cause| CoreError::Malformed(format!("the answer cannot be read: {cause}")))
    }

    /// Learns core's time from holds that it has just given, and marks them with it.
    fn date(&self, holds: &mut [Hold]) {
        for hold in holds.iter() {
            if hold.status == HoldStatus::Pending {
                self.clock.has_not_reached(hold.expires_ts);
            }
            self.clock.has_reached(hold.created_ts);
        }
        let now = self.clock.now();
        holds.iter_mut().for_each(|hold| hold.as_of = now);
    }

    async fn read_hold(&self, request: Request) -> Result<Hold, CoreError> {
        let mut hold = self.read(request).await?;
        self.date(std::slice::from_mut(&mut hold));
        Ok(hold)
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
        let detail = tokens.fold(detail, |detail, token| detail.replace(token.expose(), MASK));
        CoreError::Refused { status: status.as_u16(), detail: excerpt(&detail, 400).into_owned() }
    }
}

#[async_trait]
impl Core for RemoteCore {
    async fn decide(&self, envelope: SignedEnvelope) -> Result<Decision, CoreError> {
        let (lane, request) = (self.lanes.get(usize::from(envelope.lane)), self.requests.decide(envelope.json)?);
        let decision = Decision::parse(&self.exchange_in(lane, request).await?)?;
        if let Some(expiry) = decision.raised_hold().and(decision.expires_ts.as_ref()).and_then(|at| at.parse().ok()) {
            self.clock.has_not_reached(expiry);
        }
        Ok(decision)
    }

    async fn holds(&self, query: &HoldQuery) -> Result<HoldPage, CoreError> {
        let page = async |query: &HoldQuery| self.read(self.requests.holds(query)?).await;
        let mut page: HoldPage = match page(query).await {
            // reeflex-core bounds a page by its count alone, so it can pass our limit on an answer.
            Err(CoreError::Malformed(_)) if query.limit > Some(SMALL_PAGE) => {
                page(&HoldQuery { limit: Some(SMALL_PAGE), ..query.clone() }).await
            }
            answer => answer,
        }?;
        self.date(&mut page.items);
        Ok(page)
    }

    async fn hold(&self, id: &str) -> Result<Option<Hold>, CoreError> {
        match self.read_hold(self.requests.hold(id)?).await {
            Err(error) if error.means_no_such_route() => Ok(None),
            found => found.map(Some),
        }
    }

    async fn resolve(&self, id: &str, request: &ResolveRequest) -> Result<Hold, CoreError> {
        let token = self.settings.approver_token.as_ref();
        self.read_hold(self.requests.resolve(id, request, token)?).await
    }

    async fn grants(&self) -> Result<Vec<Grant>, CoreError> {
        #[derive(serde::Deserialize)]
        struct Listed {
            items: Vec<Grant>,
        }
        self.read(self.requests.grants()?).await.map(|Listed { items }| items)
    }

    async fn revoke(&self, id: &str) -> Result<Grant, CoreError> {
        self.read(self.requests.revoke(id, self.settings.approver_token.as_ref())?).await
    }

    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn binds_rejections(&self) -> bool {
        false
    }

    async fn capabilities(&self) -> Result<Capabilities, CoreError> {
        match self.read(self.requests.capabilities()?).await {
            Err(error) if error.means_no_such_route() => Ok(Capabilities::default()),
            answer => answer,
        }
    }

    async fn health(&self) -> Result<(), CoreError> {
        // A probe that queued behind the calls would report load as an outage.
        if self.slots.available_permits() == 0 && self.last_answer.lock().is_some_and(|at| at.elapsed() < RECENT) {
            return Ok(());
        }
        self.exchange(self.requests.probe("healthz")?).await?;
        // Only the bundled core has this route, by which it says that its database is away.
        match self.exchange(self.requests.probe("readyz")?).await {
            Err(error @ CoreError::Refused { status: 503, .. }) => Err(error),
            _ => Ok(()),
        }
    }
}
