//! One attempt to connect: start or dial, shake hands in the right era, and list the tools.

use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::model::{ProtocolVersion, Tool};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use rmcp::transport::Transport;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::Upstream;
use super::child::Child;
use super::connection::Connection;
use super::http::{self, Dialer};
use super::listing::list_tools;
use super::questions::Questions;
use super::subscription::follow_list_changes;
use super::switchboard::Switchboard;
use super::switched::Switched;
use crate::config::{Endpoint, Protocol};
use crate::support::error::with_causes;
use crate::support::text::clip;

/// How long a child that closed its output gets to report its exit status.
pub(super) const EXIT_PATIENCE: Duration = Duration::from_secs(2);

/// A live connection, with all that must be stopped when it ends.
pub(super) struct Link {
    pub connection: Arc<Connection>,
    service: RunningService<RoleClient, Questions>,
    child: Option<Child>,
    _list_changes: Option<AbortOnDropHandle<()>>,
}

impl Link {
    pub(super) async fn close(mut self) {
        let goodbye = self.service.close_with_timeout(Duration::from_secs(1));
        let _ = tokio::join!(goodbye, futures::future::OptionFuture::from(self.child.take().map(Child::stop)));
    }
}

enum Unconnected {
    /// It is there, but does not speak the era that we tried.
    Declined(String),
    Failed(String),
}

pub(super) struct Connector {
    upstream: Arc<Upstream>,
    /// Outlives connections, with the OAuth token that it caches.
    dialer: Option<Dialer>,
    /// Kept here, so that it is stopped properly when an attempt is cut short.
    child: Option<Child>,
    step: &'static str,
}

impl Connector {
    pub(super) fn new(upstream: Arc<Upstream>) -> Self {
        Self { upstream, dialer: None, child: None, step: "" }
    }

    pub(super) async fn connect(&mut self) -> Result<(Link, Vec<Tool>), String> {
        let (limit, retired) = (self.upstream.config.connect_timeout, self.upstream.retired.clone());
        let reason = match timeout(limit, retired.run_until_cancelled(self.negotiate())).await {
            Ok(Some(Ok(connected))) => return Ok(connected),
            Ok(Some(Err(Unconnected::Declined(reason) | Unconnected::Failed(reason)))) => reason,
            Ok(None) => "it was stopped".to_owned(),
            Err(_) => format!(
                "timed out after {}s waiting for {}; raise its connect_timeout, or REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT",
                limit.as_secs_f64(),
                self.step
            ),
        };
        self.stop_child().await;
        Err(reason)
    }

    async fn stop_child(&mut self) {
        if let Some(child) = &mut self.child {
            child.wait_until_stopped().await;
        }
        self.child = None;
    }

    /// `initialize` goes first, because an old server may exit on anything else.
    async fn negotiate(&mut self) -> Result<(Link, Vec<Tool>), Unconnected> {
        let modern = || ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
        let protocol = self.upstream.config.protocol;
        match self.attempt(if protocol == Protocol::Modern { modern() } else { ClientLifecycleMode::Initialize }).await
        {
            Err(Unconnected::Declined(reason)) if protocol == Protocol::Auto => {
                self.stop_child().await;
                self.attempt(modern()).await.map_err(|(Unconnected::Declined(second) | Unconnected::Failed(second))| {
                    Unconnected::Failed(format!("initialize: {reason}; then server/discover: {second}"))
                })
            }
            outcome => outcome,
        }
    }

    async fn attempt(&mut self, lifecycle: ClientLifecycleMode) -> Result<(Link, Vec<Tool>), Unconnected> {
        let upstream = self.upstream.clone();
        let (board, inbox) = Switchboard::new(upstream.clone());
        let failed = |error: crate::Error| Unconnected::Failed(error.to_string());
        self.step = "its handshake";
        let service = match &upstream.config.endpoint {
            Endpoint::Child(config) => {
                let (child, pipes) = Child::start(&upstream.config.name, config, board.clone()).map_err(failed)?;
                self.child = Some(child);
                self.shake_hands(Switched::new(pipes, board.clone(), inbox), &board, lifecycle).await?
            }
            Endpoint::Http(config) => {
                let dialer = match self.dialer.take() {
                    Some(dialer) => dialer,
                    None => Dialer::new(config).map_err(failed)?,
                };
                let transport = self.dialer.insert(dialer).transport(config, board.clone()).map_err(failed)?;
                self.shake_hands(Switched::new(transport, board.clone(), inbox), &board, lifecycle).await?
            }
        };
        let info = service.peer_info().ok_or_else(|| Unconnected::Failed("it did not introduce itself".into()))?;
        let connection = Arc::new(Connection::new(service.peer().clone(), info, board, self.child.is_none()));
        self.step = "its answer to tools/list";
        let list_changes = follow_list_changes(&connection).await;
        let tools = list_tools(&connection, &upstream.config).await.map_err(Unconnected::Failed)?;
        Ok((Link { connection, service, child: self.child.take(), _list_changes: list_changes }, tools))
    }

    async fn shake_hands(
        &self,
        transport: impl Transport<RoleClient> + 'static,
        board: &Arc<Switchboard>,
        lifecycle: ClientLifecycleMode,
    ) -> Result<RunningService<RoleClient, Questions>, Unconnected> {
        let handshake =
            serve_client_with_lifecycle(Questions::new(self.upstream.audience.clone()), transport, lifecycle);
        let error = tokio::select! {
            biased;
            outcome = handshake => match outcome {
                Ok(service) => return Ok(service),
                Err(error) => error,
            },
            reason = board.lost() => return Err(Unconnected::Failed(reason)),
        };
        Err(match error {
            ClientInitializeError::JsonRpcError(error) => {
                Unconnected::Declined(format!("it answered: {}", clip(&error.message, 400)))
            }
            error @ ClientInitializeError::NoCompatibleProtocolVersion { .. } => {
                Unconnected::Declined(error.to_string())
            }
            ClientInitializeError::TransportError { error, .. } if self.child.is_none() => match http::fault_in(&error)
            {
                Some(fault) if fault.may_be_the_wrong_era() => Unconnected::Declined(fault.to_string()),
                Some(fault) => Unconnected::Failed(fault.to_string()),
                None => Unconnected::Failed(with_causes(&*error.error)),
            },
            ClientInitializeError::TransportError { .. } | ClientInitializeError::ConnectionClosed(_) => {
                Unconnected::Failed(
                    timeout(EXIT_PATIENCE, board.lost()).await.unwrap_or_else(|_| "it closed the connection".into()),
                )
            }
            other => Unconnected::Failed(clip(&other.to_string(), 400).to_owned()),
        })
    }
}
