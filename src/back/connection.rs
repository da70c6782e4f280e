//! One request to a connected upstream: its `_meta`, its progress, its time-out and its end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::{
    ClientRequest, CustomNotification, CustomRequest, GetExtensions, JsonObject, RequestMetaObject, ServerPeerInfo,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::connect::EXIT_PATIENCE;
use super::line::{Line, Notice};
use super::pending::Pending;
use super::switchboard::Switchboard;
use super::{Method, http};
use crate::model::{Client, Failure, Mask};

/// The time-out while a person may be answering the upstream's question.
const ASKING_TIMEOUT: Duration = Duration::from_secs(600);
const RESERVED_META: &str = "io.modelcontextprotocol/";

pub(super) struct Connection {
    pub peer: Peer<RoleClient>,
    pub info: Arc<ServerPeerInfo>,
    board: Arc<Switchboard>,
    over_http: bool,
    has_served: AtomicBool,
    exchanges: TaskTracker,
    reservations: TaskTracker,
}

impl Connection {
    pub(super) fn new(
        peer: Peer<RoleClient>,
        info: Arc<ServerPeerInfo>,
        board: Arc<Switchboard>,
        over_http: bool,
    ) -> Self {
        let (exchanges, reservations) = (TaskTracker::new(), TaskTracker::new());
        Self { peer, info, board, over_http, has_served: AtomicBool::new(false), exchanges, reservations }
    }

    pub(super) fn is_modern(&self) -> bool {
        !self.info.protocol_version.has_initialize()
    }

    /// Whether it has a session that the server could forget.
    pub(super) fn may_expire(&self) -> bool {
        self.over_http && !self.is_modern()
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

    pub(super) async fn unreserved(&self) {
        self.reservations.close();
        self.reservations.wait().await;
    }

    pub(super) async fn idle(&self) {
        self.exchanges.close();
        self.exchanges.wait().await;
    }

    pub(super) async fn tell_roots_changed(&self) {
        if !self.is_modern() {
            let _ = self
                .peer
                .send_notification(CustomNotification::new("notifications/roots/list_changed", None).into())
                .await;
        }
    }

    pub(super) async fn request(
        &self,
        method: Method,
        params: JsonObject,
        client: Option<&Arc<Client>>,
        limit: Duration,
    ) -> Result<JsonObject, Failure> {
        let request = CustomRequest::new(method.as_str(), Some(params.into()));
        self.exchange(request.into(), client, None, limit).await
    }

    /// Sends a request once. `limit` starts again with each report of progress.
    pub(super) async fn exchange(
        &self,
        mut request: ClientRequest,
        client: Option<&Arc<Client>>,
        mask: Option<Mask>,
        limit: Duration,
    ) -> Result<JsonObject, Failure> {
        let _in_flight = self.exchanges.token();
        if client.is_some_and(|client| client.cancelled.is_cancelled()) {
            return Err(Failure::Cancelled);
        }
        let (line, mut notices) = Line::open(client.cloned(), mask);
        request.extensions_mut().insert(line);
        let mut options = PeerRequestOptions::no_options();
        options.meta = client.map(|client| self.meta_for(client));
        let sent = self.peer.send_cancellable_request(request, options).await;
        let sent = sent.map_err(|_| Failure::Unavailable("the connection has closed".into()))?;
        let mut pending = Pending::new(sent, &self.board, client);
        let cancelled = async {
            if let Some(client) = client { client.cancelled.cancelled().await } else { std::future::pending().await }
        };
        let deadline = sleep(limit);
        tokio::pin!(cancelled, deadline);
        loop {
            tokio::select! {
                biased;
                () = &mut cancelled => return Err(Failure::Cancelled),
                // Ahead of the answer, so that all that was sent before it is relayed before it.
                Some(notice) = notices.next() => {
                    match notice {
                        Notice::Garbled(problem) => return Err(Failure::OutcomeUnknown(problem)),
                        Notice::Asking(true) => deadline.as_mut().reset(Instant::now() + limit.max(ASKING_TIMEOUT)),
                        Notice::Asking(false) | Notice::Progress(_) => deadline.as_mut().reset(Instant::now() + limit),
                        _ if deadline.deadline() <= Instant::now() => return Err(Failure::TimedOut(limit)),
                        _ => {}
                    }
                    if let Some(client) = client {
                        timeout(limit, relay(notice, client, mask)).await.map_err(|_| Failure::TimedOut(limit))?;
                    }
                }
                answer = pending.answer() => {
                    // On another thread, a notice may have slipped in just ahead of the answer.
                    while let (Some(notice), Some(client)) = (notices.next_waiting(), client) {
                        let _ = timeout(limit, relay(notice, client, mask)).await;
                    }
                    self.has_served.fetch_or(client.is_some() && answer.is_ok(), Ordering::Relaxed);
                    return match answer {
                        Ok(result) => Ok(result),
                        Err(error) => Err(self.explain(error).await),
                    };
                }
                () = &mut deadline => return Err(Failure::TimedOut(limit)),
            }
        }
    }

    /// The caller's `_meta`, less what describes its own link with us.
    fn meta_for(&self, client: &Client) -> RequestMetaObject {
        let mut meta = client.meta.clone();
        meta.retain(|key, _| match key.strip_prefix(RESERVED_META) {
            Some("protocolVersion") => false,
            Some("clientInfo" | "clientCapabilities" | "logLevel") => self.is_modern(),
            _ => key != "hold_id",
        });
        if self.is_modern() {
            let mut capabilities = client.capabilities();
            // Tasks would let work go on outside a decided call.
            capabilities.extra.shift_remove("tasks");
            capabilities
                .extensions
                .iter_mut()
                .for_each(|extensions| drop(extensions.remove("io.modelcontextprotocol/tasks")));
            meta.set_client_capabilities(capabilities);
            meta.extend(
                JsonObject::from_iter(
                    client.log_level.map(|level| (format!("{RESERVED_META}logLevel"), level.as_str().into())),
                )
                .into(),
            );
        }
        meta
    }

    async fn explain(&self, error: ServiceError) -> Failure {
        match error {
            ServiceError::McpError(error) => Failure::Answered(error),
            ServiceError::TransportSend(error) if self.over_http => http::fault_in(&error)
                .map_or_else(|| Failure::OutcomeUnknown("the connection failed".into()), http::Fault::as_failure),
            _ if self.over_http => Failure::OutcomeUnknown("the connection closed before the answer came".into()),
            _ => Failure::OutcomeUnknown(
                timeout(EXIT_PATIENCE, self.lost()).await.unwrap_or_else(|_| "it has stopped reading its input".into()),
            ),
        }
    }
}

async fn relay(notice: Notice, client: &Client, mask: Option<Mask>) {
    let (method, mut params) = match notice {
        Notice::Progress(params) if client.meta.contains_key("progressToken") => ("notifications/progress", params),
        Notice::Log(params) if client.wants_log(&params) => ("notifications/message", params),
        Notice::ElicitationComplete(params) if !client.modern => ("notifications/elicitation/complete", params),
        _ => return,
    };
    if let Some(mask) = mask {
        mask(&mut params);
    }
    if let Some(token) = params.get_mut("progressToken") {
        *token = client.meta.get("progressToken").cloned().unwrap_or(Value::Null);
    }
    client.notify(method, params).await;
}
