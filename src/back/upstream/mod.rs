//! One upstream's state, across all of its connections.

mod requests;
pub(super) mod status;
pub(super) mod tasks;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::ServerPeerInfo;
use tokio::sync::{Notify, OnceCell, watch};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use self::status::{Phase, Status};
use super::calls::conversations::Conversations;
use super::calls::links::GivenLinks;
use super::connection::Connection;
use super::lists::listing::Listings;
use super::subscriptions::subscription::Subscriptions;
use super::transport::Transport;
use crate::config::UpstreamConfig;
use crate::model::{Audience, LogLevel};
use crate::support::offload::Effort;
use crate::wire::Tool;

/// How long a request waits for an upstream that is coming straight back.
const RECONNECT_PATIENCE: Duration = Duration::from_secs(10);

/// A child that must end before this upstream starts.
#[derive(Clone)]
pub(super) struct Predecessor {
    pub upstream: Arc<Upstream>,
    pub awaited_until: Instant,
    /// Until then it gets the stops that are meant for this one.
    pub takes_stops: bool,
}

pub(crate) struct Upstream {
    /// As it was at the start. Only what [`Upstream::serves`] compares may be read from it.
    pub(super) config: Arc<UpstreamConfig>,
    pub(super) transport: Box<dyn Transport>,
    pub(super) status: watch::Sender<Status>,
    pub(super) audience: Arc<Audience>,
    pub(super) created_at: Instant,
    pub(super) is_pinned: AtomicBool,
    /// The same server in the modern era, if modern clients have come to a legacy connection.
    pub(super) twin: Mutex<Option<Arc<Upstream>>>,
    pub(super) conversations: Arc<Conversations>,
    pub(super) retired: CancellationToken,
    /// Fires when it has been retired, and its child is gone.
    pub(super) ended: CancellationToken,
    pub(super) predecessors: Mutex<Vec<Predecessor>>,
    /// A client has asked for it while it was signed out, which is the only reason to try it again.
    pub(super) missed: Notify,
    pub(super) listings: Listings,
    pub links: GivenLinks,
    pub(super) subscriptions: Subscriptions,
    pub(super) log_level: Mutex<Option<LogLevel>>,
    destination_digest: OnceCell<Arc<str>>,
}

impl Upstream {
    pub(super) fn new(
        config: Arc<UpstreamConfig>,
        transport: Box<dyn Transport>,
        audience: Arc<Audience>,
        retired: CancellationToken,
    ) -> Self {
        Self {
            transport,
            config,
            status: watch::Sender::new(Status::starting()),
            audience,
            created_at: Instant::now(),
            is_pinned: AtomicBool::new(false),
            twin: Mutex::default(),
            conversations: Arc::default(),
            retired,
            ended: CancellationToken::new(),
            predecessors: Mutex::default(),
            missed: Notify::new(),
            listings: Listings::default(),
            links: GivenLinks::default(),
            subscriptions: Subscriptions::default(),
            log_level: Mutex::default(),
            destination_digest: OnceCell::new(),
        }
    }

    /// Whether `config` would make the same connection.
    pub(super) fn serves(&self, config: &UpstreamConfig) -> bool {
        let own = &self.config;
        own.name == config.name
            && own.endpoint == config.endpoint
            && own.protocol == config.protocol
            && own.per_caller == config.per_caller
            && own.connect_timeout == config.connect_timeout
    }

    /// Made at the first call that needs it, on another thread.
    pub(super) async fn destination_digest(&self) -> Arc<str> {
        let digest = async || {
            let config = self.config.clone();
            Effort::BRIEF.spend(move || config.destination_digest().into()).await
        };
        self.destination_digest.get_or_init(digest).await.clone()
    }

    /// Stops it, once its calls in flight have ended.
    pub(crate) fn retire(&self) {
        self.retired.cancel();
    }

    pub(crate) fn is_starting(&self) -> bool {
        matches!(self.status.borrow().phase, Phase::Starting)
    }

    pub(crate) fn is_up(&self) -> bool {
        matches!(self.status.borrow().phase, Phase::Up(_) | Phase::ForCallersOnly)
    }

    pub(crate) fn info(&self) -> Option<Arc<ServerPeerInfo>> {
        self.status.borrow().info.clone()
    }

    /// As it last listed them.
    pub(crate) fn tools(&self) -> Arc<[Arc<Tool>]> {
        self.status.borrow().tools.clone()
    }

    pub(super) async fn until(&self, reached: impl Fn(&Status) -> bool) {
        // The sender is ours, so it cannot close.
        let _ = self.status.subscribe().wait_for(reached).await;
    }

    /// Waits for the first attempt to connect. The error says why the upstream is down.
    pub(crate) async fn started(&self) -> Result<(), String> {
        self.until(|status| !matches!(status.phase, Phase::Starting)).await;
        match &self.status.borrow().phase {
            Phase::Down(reason) | Phase::SignedOut(reason) => Err(reason.clone()),
            _ => Ok(()),
        }
    }

    /// Returns when it has been up, or never will be.
    pub(crate) async fn first_listed(&self) {
        self.retired.run_until_cancelled(self.until(|status| status.info.is_some())).await;
    }

    pub(super) fn current(&self) -> Result<Arc<Connection>, String> {
        match &self.status.borrow().phase {
            Phase::Up(connection) if !connection.is_lost() => Ok(connection.clone()),
            Phase::Down(reason) => Err(format!("upstream '{}' is down: {reason}", self.config.name)),
            Phase::SignedOut(advice) => {
                self.missed.notify_one();
                Err(format!("upstream '{}' is not connected: {advice}", self.config.name))
            }
            _ => Err(format!("upstream '{}' is still connecting", self.config.name)),
        }
    }

    /// The connection, after a short wait if it is being made again.
    pub(super) async fn connection(&self) -> Result<Arc<Connection>, String> {
        if let Ok(connection) = self.current() {
            return Ok(connection);
        }
        let settled = self.until(|status| match &status.phase {
            Phase::Up(connection) => !connection.is_lost(),
            Phase::Reconnecting => false,
            Phase::Starting | Phase::Down(_) | Phase::SignedOut(_) | Phase::ForCallersOnly => true,
        });
        let _ = timeout(RECONNECT_PATIENCE, settled).await;
        self.current()
    }

    pub(super) async fn connection_after(&self, lost: &Connection) -> Result<Arc<Connection>, String> {
        lost.lose("it has ended the session".into());
        self.connection().await
    }
}
