//! One attempt to connect: start or dial, shake hands by the right transport and era, and list the tools.

use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::back::connection::greeting::Greeting;
use crate::back::connection::questions::QuestionRelay;
use crate::back::connection::{Connection, EXIT_PATIENCE};
use crate::back::lists::tools::list_tools;
use crate::back::subscriptions::listen::follow_list_changes;
use crate::back::switchboard::Switchboard;
use crate::back::transport::{Adapter, Fault, Opened, Process, Transport};
use crate::back::upstream::Upstream;
use crate::config::Protocol;
use crate::support::masking::excerpt;
use crate::wire::Tool;
use crate::wire::bridge::ProtocolVersion;

const PROBE_PATIENCE: Duration = Duration::from_secs(5);

/// A live connection, with all that must be stopped when it ends.
pub(super) struct Connected {
    pub connection: Arc<Connection>,
    service: RunningService<RoleClient, QuestionRelay>,
    process: Option<Process>,
    _list_changes: Option<AbortOnDropHandle<()>>,
}

impl Connected {
    pub(super) async fn close(mut self) {
        self.service.service().board.hang_up();
        let goodbye = self.service.close_with_timeout(Duration::from_secs(1));
        let _ = tokio::join!(goodbye, futures::future::OptionFuture::from(self.process.as_mut().map(Process::stop)));
    }
}

#[derive(thiserror::Error, Debug)]
enum OpeningFailure {
    /// It is there, but does not speak the era that we tried.
    #[error("{0}")]
    Declined(String),
    /// It answered the handshake with an HTTP status, or could not be sent it.
    #[error("{0}")]
    Faulted(Fault),
    #[error("{0}")]
    Failed(String),
}

impl OpeningFailure {
    fn may_be_the_wrong_era(&self) -> bool {
        matches!(self, Self::Declined(_)) || matches!(self, Self::Faulted(fault) if fault.may_be_the_wrong_era())
    }

    fn may_be_the_greeting(&self) -> bool {
        matches!(self, Self::Declined(_))
            || matches!(self, Self::Faulted(Fault::Status { status, .. }) if matches!(status.as_u16(), 400 | 422))
    }

    fn may_be_the_wrong_transport(&self) -> bool {
        matches!(self, Self::Faulted(fault) if fault.may_be_the_wrong_transport())
    }
}

/// How a connection is opened.
#[derive(Clone, Copy)]
enum Opening {
    /// `server/discover`, and then `initialize` on the same connection if that is refused.
    Probe,
    Initialize,
    Discover,
    /// `initialize`, over the transport's fallback.
    Fallback,
    /// `initialize`, with a plain greeting.
    Plain,
}

impl Opening {
    fn name(self) -> &'static str {
        match self {
            Self::Initialize | Self::Plain => "initialize",
            Self::Discover | Self::Probe => "server/discover",
            Self::Fallback => "HTTP+SSE",
        }
    }

    fn lifecycle(self) -> ClientLifecycleMode {
        let preferred_versions = vec![ProtocolVersion::LATEST];
        match self {
            Self::Probe => ClientLifecycleMode::Auto { preferred_versions, legacy_version: None },
            Self::Discover => ClientLifecycleMode::Discover { preferred_versions },
            Self::Initialize | Self::Fallback | Self::Plain => ClientLifecycleMode::Initialize,
        }
    }
}

pub(super) struct Connector {
    upstream: Arc<Upstream>,
    greeting: Greeting,
    /// Kept here, so that it is stopped properly when an attempt is cut short.
    process: Option<Process>,
    step: &'static str,
    /// The openings of this attempt that have failed, in order.
    failures: Vec<(Opening, OpeningFailure)>,
}

impl Connector {
    pub(super) fn new(upstream: Arc<Upstream>) -> Self {
        Self { greeting: upstream.greeting(), upstream, process: None, step: "", failures: Vec::new() }
    }

    pub(super) async fn connect(&mut self) -> Result<(Connected, Vec<Arc<Tool>>), String> {
        let (limit, retired) = (self.upstream.config.connect_timeout, self.upstream.retired.clone());
        self.failures.clear();
        self.greeting = self.upstream.greeting();
        if self.greeting.tries_modern_first
            && let Some(Some(connected)) = retired.run_until_cancelled(self.probe()).await
        {
            return Ok(connected);
        }
        let reason = match timeout(limit, retired.run_until_cancelled(self.negotiate())).await {
            Ok(Some(Some(connected))) => return Ok(connected),
            Ok(Some(None)) => match &self.failures[..] {
                [(_, only)] => only.to_string(),
                _ => self.each_failure().join("; then "),
            },
            Ok(None) => "it was stopped".to_owned(),
            Err(_) => {
                let late = format!(
                    "timed out after {}s waiting for {}; raise its connect_timeout, or REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT",
                    limit.as_secs_f64(),
                    self.step
                );
                [self.each_failure(), vec![late]].concat().join("; then ")
            }
        };
        self.stop_process().await;
        Err(reason)
    }

    /// Whether the last attempt ended with the server's word that it does not speak that era.
    pub(super) fn was_declined(&self) -> bool {
        self.failures.iter().any(|(_, reason)| reason.may_be_the_wrong_era())
    }

    fn each_failure(&self) -> Vec<String> {
        self.failures.iter().map(|(opening, reason)| format!("{}: {reason}", opening.name())).collect()
    }

    async fn stop_process(&mut self) {
        if let Some(process) = &mut self.process {
            process.stop().await;
        }
        self.process = None;
    }

    /// An old server may exit on the probe. It is then started again, so this failure is not reported.
    async fn probe(&mut self) -> Option<(Connected, Vec<Arc<Tool>>)> {
        let upstream = self.upstream.clone();
        self.stop_process().await;
        let attempt = self.attempt(&*upstream.transport, Opening::Probe);
        timeout(upstream.config.connect_timeout, attempt).await.ok()?.ok()
    }

    /// `initialize` goes first, because an old server may exit on anything else.
    async fn negotiate(&mut self) -> Option<(Connected, Vec<Arc<Tool>>)> {
        let upstream = self.upstream.clone();
        let (transport, protocol) = (&*upstream.transport, upstream.config.protocol);
        for opening in [Opening::Initialize, Opening::Discover, Opening::Fallback, Opening::Plain] {
            let first_failure = self.failures.first().map(|(_, reason)| reason);
            let way = match (opening, protocol) {
                (Opening::Initialize, Protocol::Auto | Protocol::Legacy) | (Opening::Discover, Protocol::Modern) => {
                    Some(transport)
                }
                (Opening::Discover, Protocol::Auto) => Some(transport).filter(|_| {
                    transport.carries_modern() && first_failure.is_some_and(OpeningFailure::may_be_the_wrong_era)
                }),
                (Opening::Fallback, Protocol::Auto | Protocol::Legacy) => transport
                    .fallback()
                    .filter(|_| first_failure.is_some_and(OpeningFailure::may_be_the_wrong_transport)),
                (Opening::Plain, Protocol::Auto | Protocol::Legacy) => Some(transport).filter(|_| {
                    first_failure.is_some_and(OpeningFailure::may_be_the_greeting) && self.greeting.plain().is_some()
                }),
                _ => None,
            };
            let Some(way) = way else { continue };
            self.stop_process().await;
            match self.attempt(way, opening).await {
                Ok(connected) => return Some(connected),
                Err(_) if matches!(opening, Opening::Plain) => {}
                Err(reason) => self.failures.push((opening, reason)),
            }
        }
        None
    }

    async fn attempt(
        &mut self,
        transport: &dyn Transport,
        opening: Opening,
    ) -> Result<(Connected, Vec<Arc<Tool>>), OpeningFailure> {
        let upstream = self.upstream.clone();
        let changed = upstream.clone();
        let on_list_change = move |list| changed.list_changed(list);
        let (board, inbox) = Switchboard::new(upstream.config.name.clone(), upstream.audience.clone(), on_list_change);
        self.step = match opening {
            Opening::Fallback => "its handshake over HTTP+SSE",
            _ => "its handshake",
        };
        let Opened { channel, process } =
            transport.open(board.clone()).map_err(|error| OpeningFailure::Failed(error.to_string()))?;
        self.process = process;
        let adapter = Adapter { channel: channel.clone(), board: board.clone(), inbox };
        let service = self.shake_hands(adapter, &board, opening).await?;
        let connection = Connection::new(&service, channel, self.greeting.clone(), self.process.is_some());
        let connection =
            Arc::new(connection.ok_or_else(|| OpeningFailure::Failed("it did not introduce itself".into()))?);
        self.step = "its answer to tools/list";
        let list_changes = follow_list_changes(&connection).await;
        let tools = list_tools(&connection, &upstream.config).await.map_err(OpeningFailure::Failed)?;
        Ok((Connected { connection, service, process: self.process.take(), _list_changes: list_changes }, tools))
    }

    async fn shake_hands(
        &self,
        transport: Adapter,
        board: &Arc<Switchboard>,
        opening: Opening,
    ) -> Result<RunningService<RoleClient, QuestionRelay>, OpeningFailure> {
        let plain = self.greeting.plain().filter(|_| matches!(opening, Opening::Plain));
        let capabilities = plain.as_ref().unwrap_or(&self.greeting).capabilities();
        let questions = QuestionRelay { board: board.clone(), capabilities };
        let handshake = serve_client_with_lifecycle(questions, transport, opening.lifecycle());
        // An old server may also ignore the probe, which cannot be told from a slow start.
        let silence = async {
            if matches!(opening, Opening::Probe) {
                sleep(PROBE_PATIENCE.min(self.upstream.config.connect_timeout / 2)).await;
                board.give_up_probe().await;
            }
            std::future::pending().await
        };
        let error = tokio::select! {
            biased;
            never = silence => never,
            outcome = handshake => match outcome {
                Ok(service) => return Ok(service),
                Err(error) => error,
            },
            reason = board.lost() => return Err(OpeningFailure::Failed(reason)),
        };
        Err(match error {
            ClientInitializeError::JsonRpcError(error) => {
                OpeningFailure::Declined(format!("it answered: {}", excerpt(&error.message, 400)))
            }
            error @ ClientInitializeError::NoCompatibleProtocolVersion { .. } => {
                OpeningFailure::Declined(error.to_string())
            }
            ClientInitializeError::TransportError { error, .. } if self.process.is_none() => {
                OpeningFailure::Faulted(Fault::within(&error))
            }
            ClientInitializeError::TransportError { .. } | ClientInitializeError::ConnectionClosed(_) => {
                OpeningFailure::Failed(
                    timeout(EXIT_PATIENCE, board.lost()).await.unwrap_or_else(|_| "it closed the connection".into()),
                )
            }
            other => OpeningFailure::Failed(excerpt(&other.to_string(), 400).into_owned()),
        })
    }
}
