//! Keeps each upstream connected until it is retired, with a longer pause after each failure.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::connect::{Connected, Connector};
use super::sign_in::SignInAtStart;
use crate::back::transport;
use crate::back::upstream::status::Phase;
use crate::back::upstream::{Predecessor, Upstream};
use crate::config::UpstreamConfig;
use crate::model::Audience;
use crate::wire::Tool;

const FIRST_DELAY: Duration = Duration::from_millis(100);
/// Calls wait through a delay up to this long, instead of being refused.
const SHORT_DELAY: Duration = Duration::from_secs(2);
/// A connection that lasts this long resets the back-off.
const STABLE: Duration = Duration::from_secs(10);
/// How long upstreams wait for the client of a stdio gateway to say what it can do.
const CLIENT_PATIENCE: Duration = Duration::from_secs(1);

/// What all supervisors of one gateway share.
pub(crate) struct Supervision {
    pub audience: Arc<Audience>,
    /// Rises with every change that affects the catalog.
    pub(super) generation: AtomicU64,
    halted: CancellationToken,
    tasks: TaskTracker,
}

impl Supervision {
    pub(crate) fn new(audience: Audience) -> Arc<Self> {
        Arc::new(Self {
            audience: Arc::new(audience),
            generation: AtomicU64::new(0),
            halted: CancellationToken::new(),
            tasks: TaskTracker::new(),
        })
    }

    pub(in crate::back) fn generation(&self) -> u64 {
        self.generation.load(Ordering::Acquire)
    }

    pub(in crate::back) fn supervise(
        self: &Arc<Self>,
        config: &Arc<UpstreamConfig>,
        is_pinned: bool,
        predecessors: Vec<Predecessor>,
    ) -> Arc<Upstream> {
        let (transport, retired) = (transport::of(config), self.halted.child_token());
        let upstream = Upstream::new(config.clone(), transport, self.audience.clone(), retired);
        upstream.is_pinned.store(is_pinned, Ordering::Relaxed);
        if config.exchange_issuer().is_some() && upstream.per_caller().is_some() {
            upstream.status.send_modify(|status| status.phase = Phase::ForCallersOnly);
            return Arc::new(upstream);
        }
        upstream.follow(predecessors);
        self.spawn(upstream, Serves::Everyone)
    }

    pub(super) fn spawn(self: &Arc<Self>, upstream: Upstream, serves: Serves) -> Arc<Upstream> {
        let upstream = Arc::new(upstream);
        self.tasks.spawn(Supervisor { shared: self.clone(), upstream: upstream.clone(), serves }.run());
        upstream
    }

    /// Starts to stop every upstream, without waiting for calls.
    pub(crate) fn halt(&self) {
        self.halted.cancel();
        self.tasks.close();
    }

    /// Returns when every child process is gone.
    pub(crate) async fn stop(&self) {
        self.halt();
        self.tasks.wait().await;
    }
}

/// Whom one of a server's connections is for, which decides what follows a failure to connect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Serves {
    /// The one that the config names. It is tried for ever.
    Everyone,
    /// The twin. Unless it has been up before, it is given up in silence after a refusal or a few tries.
    ModernClients,
    /// It stays down until that caller asks again.
    OneCaller,
}

pub(super) struct Supervisor {
    pub shared: Arc<Supervision>,
    pub upstream: Arc<Upstream>,
    pub serves: Serves,
}

impl Supervisor {
    async fn run(self) {
        let Upstream { config, retired, .. } = &*self.upstream;
        let _ended = self.upstream.ended.clone().drop_guard();
        self.upstream.outwait_predecessors().await;
        // Trying a URL is cheap, and starting a process is not.
        let longest_delay = Duration::from_secs(if self.upstream.transport.is_process() { 30 } else { 5 });
        let mut connector = Connector::new(self.upstream.clone());
        let mut delay = FIRST_DELAY;
        if self.upstream.audience.sole.is_some() {
            let mut declared = self.upstream.audience.declared.subscribe();
            retired.run_until_cancelled(timeout(CLIENT_PATIENCE, declared.wait_for(Option::is_some))).await;
        }
        while !retired.is_cancelled() {
            let sign_in = SignInAtStart::of(&self.upstream, self.serves == Serves::Everyone).await;
            let attempt = tokio::select! {
                attempt = connector.connect() => attempt,
                () = self.upstream.capabilities_changed() => continue,
            };
            // Nobody is woken yet, so that whoever waits for this attempt also sees the phase that it leads to.
            self.upstream.status.send_if_modified(|status| {
                status.last_tried_sign_in = sign_in.id();
                false
            });
            match attempt {
                Ok((connected, _)) if !connected.connection.suits(&self.upstream.greeting()) => {
                    connected.close().await;
                    continue;
                }
                Ok((connected, tools)) => match self.serve(connected, tools, &sign_in, &mut delay).await {
                    Some(reason) => tracing::warn!("upstream '{}' was lost: {reason}; reconnecting", config.name),
                    None => continue,
                },
                Err(_) if retired.is_cancelled() => break,
                Err(reason) if self.serves == Serves::ModernClients && self.upstream.info().is_none() => {
                    if connector.was_declined() || delay == longest_delay {
                        break;
                    }
                    self.enter(Phase::Down(reason), None);
                }
                Err(reason) if self.serves == Serves::OneCaller => return self.report_down(reason),
                Err(reason) => match sign_in.advice() {
                    Some(advice) => self.report_signed_out(advice),
                    None => self.report_down(reason),
                },
            }
            tokio::select! {
                () = retired.cancelled() => {}
                () = sign_in.changed() => delay = FIRST_DELAY,
                () = self.time_to_retry(delay) => delay = (delay * 2).min(longest_delay),
            }
        }
        if let Some(sign_in) = self.upstream.transport.sign_in() {
            sign_in.finish_renewal().await;
        }
        self.upstream.status.send_modify(|status| status.phase = Phase::Down("it was stopped".into()));
    }

    /// Time does not sign anyone in, so an upstream that waits for that is not dialled while nobody asks for it.
    async fn time_to_retry(&self, delay: Duration) {
        sleep(delay).await;
        if self.upstream.awaited_sign_in().is_some() {
            self.upstream.missed.notified().await;
        }
    }

    /// Serves one connection. Returns why it was lost, or `None` if the upstream was retired or is to start again.
    async fn serve(
        &self,
        connected: Connected,
        tools: Vec<Arc<Tool>>,
        sign_in: &SignInAtStart,
        next_delay: &mut Duration,
    ) -> Option<String> {
        let Upstream { config, retired, .. } = &*self.upstream;
        let (connection, connected_at) = (connected.connection.clone(), Instant::now());
        self.report_connected(tools.len());
        self.upstream.listings.invalidate_all();
        self.upstream.forget_failed_twin();
        self.enter(Phase::Up(connection.clone()), Some(tools));
        self.upstream.reconsider_greeting();
        let mut is_hung = false;
        let lost = tokio::select! {
            reason = connection.lost() => Some(reason),
            reason = connection.hung(config.connect_timeout) => {
                is_hung = true;
                connection.lose(reason.clone());
                Some(reason)
            }
            () = retired.cancelled() => None,
            () = self.upstream.until(|status| matches!(status.phase, Phase::Starting)) => {
                tracing::info!("upstream '{}' is started again, to be told what the client speaks", config.name);
                None
            }
            () = sign_in.changed() => {
                *next_delay = FIRST_DELAY;
                self.upstream.retire_twin();
                connection.lose("its sign-in has changed".into());
                Some(connection.lost().await)
            }
            _ = async {
                tokio::join!(
                    sign_in.note_accepted(),
                    self.upstream.send_log_level(&connection),
                    self.upstream.keep_tools_current(&connection, &self.shared.generation),
                )
            } => None,
        };
        if let Some(reason) = &lost {
            // A server that works is not kept waiting, however often it ends its sessions.
            if connected_at.elapsed() > STABLE || connection.may_expire() && connection.has_served() {
                *next_delay = FIRST_DELAY;
            }
            let back_soon = *next_delay <= SHORT_DELAY;
            self.enter(if back_soon { Phase::Reconnecting } else { Phase::Down(reason.clone()) }, None);
        }
        let (halted, is_retired) = (self.shared.halted.clone(), lost.is_none());
        let closing = self.shared.tasks.spawn(async move {
            if is_retired {
                halted.run_until_cancelled(connection.unused()).await;
            } else if !is_hung {
                halted.run_until_cancelled(connection.idle()).await;
            }
            connected.close().await;
        });
        if self.upstream.transport.is_process() {
            // Its successor may need a port or a lock that it holds.
            let _ = closing.await;
        }
        lost
    }
}
