//! A live connection to an upstream, and the requests that are sent on it.

mod askers;
pub(super) mod exchange;
pub(super) mod greeting;
mod hang;
mod meta;
mod pending;
pub(super) mod questions;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::{RequestMetaObject, ServerPeerInfo};
use rmcp::service::RunningService;
use rmcp::{Peer, RoleClient, Service};
use tokio::time::timeout;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

use self::exchange::{Breakdown, Exchange, ExchangeOptions, Reached};
use self::greeting::Greeting;
use self::hang::Doubts;
use self::meta::meta_for;
use self::pending::Pending;
use self::questions::QuestionRelay;
use super::method::Method;
use super::stops::brake::Ticket;
use super::switchboard::Switchboard;
use super::switchboard::outbound::OurRequest;
use super::transport::Channel;
use crate::model::{Client, Failure};
use crate::wire::{Fields, Json, Key, bridge};

/// How long a child that closed its output gets to report its exit status.
pub(super) const EXIT_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Connection {
    pub peer: Peer<RoleClient>,
    pub info: Arc<ServerPeerInfo>,
    pub doubts: Doubts,
    greeting: Greeting,
    /// What every request to a modern upstream says about us.
    introduction: Option<Arc<RequestMetaObject>>,
    channel: Arc<dyn Channel>,
    board: Arc<Switchboard>,
    is_process: bool,
    has_served: AtomicBool,
    exchanges: TaskTracker,
    reservations: TaskTracker,
}

impl Connection {
    /// `None` if the upstream did not introduce itself in the handshake.
    pub(super) fn new(
        service: &RunningService<RoleClient, QuestionRelay>,
        channel: Arc<dyn Channel>,
        greeting: Greeting,
        is_process: bool,
    ) -> Option<Self> {
        let (info, ours) = (service.peer_info()?, service.service().get_info());
        let introduction = (!info.protocol_version.has_initialize()).then(|| {
            RequestMetaObject::with_client_context(info.protocol_version.clone(), ours.client_info, ours.capabilities)
                .into()
        });
        Some(Self {
            peer: service.peer().clone(),
            info,
            doubts: Doubts::default(),
            greeting,
            introduction,
            channel,
            board: service.service().board.clone(),
            is_process,
            has_served: AtomicBool::new(false),
            exchanges: TaskTracker::new(),
            reservations: TaskTracker::new(),
        })
    }

    pub(super) fn is_modern(&self) -> bool {
        self.introduction.is_some()
    }

    pub(super) fn suits(&self, wanted: &Greeting) -> bool {
        self.greeting.serves_as(wanted, &self.info)
    }

    /// Whether parts of each request are repeated in HTTP headers.
    pub(super) fn mirrors_requests(&self) -> bool {
        !self.is_process && self.is_modern()
    }

    /// Whether it has a session that the server could forget.
    pub(super) fn may_expire(&self) -> bool {
        !self.is_process && !self.is_modern()
    }

    /// Whether it has given some client a result.
    pub(super) fn has_served(&self) -> bool {
        self.has_served.load(Ordering::Relaxed)
    }

    pub(super) fn lose(&self, reason: String) {
        self.board.lose(reason);
    }

    pub(super) fn is_lost(&self) -> bool {
        self.board.is_lost()
    }

    pub(super) async fn lost(&self) -> String {
        self.board.lost().await
    }

    /// Keeps a reload from closing it under a call that is still being decided.
    pub(super) fn reserve(&self) -> TaskTrackerToken {
        self.reservations.token()
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.exchanges.is_empty() || !self.reservations.is_empty()
    }

    /// Returns when no call runs on it, and none is on its way to it.
    pub(super) async fn unused(&self) {
        self.reservations.close();
        while self.is_busy() {
            self.reservations.wait().await;
            self.idle().await;
        }
    }

    /// Returns, with the reason, if it is a child that has stopped answering anything.
    pub(super) async fn hung(&self, least_patience: Duration) -> String {
        if !self.is_process {
            return std::future::pending().await;
        }
        // The modern revision has no ping.
        let method = if self.is_modern() { Method::ListTools } else { Method::Ping };
        let probe = |limit| self.request(method, Fields::new(), None, limit);
        self.doubts.confirmed(&self.board, least_patience, probe).await
    }

    pub(super) async fn idle(&self) {
        self.exchanges.close();
        self.exchanges.wait().await;
    }

    pub(super) async fn tell_roots_changed(&self) {
        if !self.is_modern() {
            let changed = bridge::notification_frame("notifications/roots/list_changed", Fields::new());
            let _ = self.peer.send_notification(changed).await;
        }
    }

    pub(super) async fn request(
        &self,
        method: Method,
        params: Fields,
        client: Option<&Arc<Client>>,
        limit: Duration,
    ) -> Result<Fields, Failure> {
        let options = ExchangeOptions { client: client.cloned(), ..ExchangeOptions::default() };
        self.exchange(method.as_str(), params, options, limit).await
    }

    /// Sends a request once. `limit` starts again with each report of progress.
    pub(super) async fn exchange(
        &self,
        method: &str,
        mut params: Fields,
        options: ExchangeOptions,
        limit: Duration,
    ) -> Result<Fields, Failure> {
        let _in_flight = self.exchanges.token();
        // A caller that gives up, or loses its connection, still wants the robot stopped.
        let can_be_cancelled = !options.ticket.as_ref().is_some_and(Ticket::is_stop);
        if let Some(client) = &options.client {
            if can_be_cancelled && client.cancelled.is_cancelled() {
                return Err(Failure::Cancelled);
            }
            if !client.meta.is_empty() || self.is_modern() || options.approved_meta.is_some() {
                *params.meta_mut() = meta_for(client, options.approved_meta.as_ref(), self.is_modern());
            }
        }
        if let Some(traceparent) = &options.traceparent {
            params.meta_mut().set(Key::Traceparent, Json::of(traceparent));
        }
        if self.board.closed.is_cancelled() {
            return Err(Failure::Unavailable("the connection has closed".into()));
        }
        let exchange = Exchange::new(options, params);
        let (id, introduction) = (self.board.next_id(), self.introduction.clone());
        let request = OurRequest { id, method: method.to_owned(), exchange: exchange.clone(), introduction };
        let pending = Pending::send(request, &*self.channel, &self.board, &self.peer).await;
        let client = exchange.options.client.as_ref();
        let cancelled = async {
            match client.filter(|_| can_be_cancelled) {
                Some(client) => client.cancelled.cancelled().await,
                None => std::future::pending().await,
            }
        };
        let has_timed_out = tokio::select! {
            biased;
            () = cancelled => return Err(Failure::Cancelled),
            () = exchange.settled() => false,
            () = exchange.overtaken() => false,
            () = exchange.timed_out(limit) => true,
        };
        match (pending.end(), exchange.breakdown()) {
            (Some(Reached::Answer(answer)), _) => {
                self.has_served.fetch_or(client.is_some() && answer.is_ok(), Ordering::Relaxed);
                match answer {
                    Ok(result) if result.has(Key::InputRequests) => {
                        Ok(askers::name_in_result(&self.board, result).await)
                    }
                    other => other,
                }
            }
            (Some(Reached::NotSent), _) if exchange.options.ticket.as_ref().is_some_and(Ticket::is_overtaken) => {
                Err(Failure::overtaken())
            }
            (Some(Reached::NotSent), _) if has_timed_out => Err(Failure::Unavailable(format!(
                "it did not take the request within {}s (call_timeout, or REEFLEX_MCP_CALL_TIMEOUT)",
                limit.as_secs_f64()
            ))),
            _ if has_timed_out => Err(Failure::TimedOut(limit)),
            (_, Some(Breakdown::Fault(fault))) => Err(fault.into()),
            (Some(Reached::NotSent), _) => Err(Failure::Unavailable(self.why_closed().await)),
            _ => Err(Failure::OutcomeUnknown(self.why_closed().await)),
        }
    }

    async fn why_closed(&self) -> String {
        if !self.is_process {
            return "the connection closed before the answer came".into();
        }
        timeout(EXIT_PATIENCE, self.lost()).await.unwrap_or_else(|_| "it has stopped reading its input".into())
    }
}
