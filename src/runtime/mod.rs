//! A running gateway. [`Runtime`] lasts as long as the process serves, and holds the [`Snapshot`] of the config in force.
//!
//! `survey`, `preview` and `trial` are for commands that look at a config without serving it.

pub(crate) mod access;
mod admission;
mod agent_id;
mod certificate;
pub(crate) mod open_core;
mod pass;
pub(crate) mod preview;
mod protected;
pub(crate) mod reload;
mod rule_warnings;
mod scene;
mod shutdown;
mod snapshot;
mod start_up_warnings;
mod survey;
pub(crate) mod trial;
pub(crate) mod workspace;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::future::{join_all, try_join_all};
use tokio::sync::{OnceCell, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::reload::Loaded;
use self::snapshot::Foundation;
use crate::approver::WaitingRoom;
use crate::approver::notices::Deliveries;
use crate::back::{Member, Supervision};
use crate::config::Config;
use crate::hook::{Memory, Obligations};
use crate::model::{Audience, Caller, SoleClient};
use crate::registry::Presence;
use crate::rules::Workspace;
use crate::support::error::{Error, Result};
use crate::support::limits;
use crate::support::metrics::Metrics;
use crate::support::shares::Shares;
use crate::traces::Traces;

pub(crate) use access::{Denial, Front};
pub(crate) use admission::Slot;
pub(crate) use certificate::Certificate;
pub(crate) use pass::Pass;
pub use reload::Reloaded;
pub(crate) use rule_warnings::rule_warnings;
pub(crate) use snapshot::Snapshot;
pub(crate) use survey::Survey;

/// How long an open stream may outlive its token.
const TOKEN_RECHECK_INTERVAL: Duration = Duration::from_secs(60);

pub(crate) struct Runtime {
    foundation: Foundation,
    snapshot: watch::Sender<Arc<Snapshot>>,
    reloading: tokio::sync::Mutex<()>,
    calls: TaskTracker,
    /// Of the calls in flight, among callers that have rivals.
    call_shares: Shares,
    stop_shares: Shares,
    /// For a config that names none. It is fixed at the first call that needs it.
    default_workspace: OnceCell<Arc<Workspace>>,
    /// An embedded gateway has none: its host decides when it reloads, and what it writes.
    presence: OnceLock<Arc<Presence>>,
    pub waiting_room: WaitingRoom,
    /// Fires when the gateway begins to stop. A stateless service still takes the calls that reach it for a while.
    pub draining: CancellationToken,
    /// Fires when no more calls will be answered, so that open streams end.
    pub closing: CancellationToken,
}

impl Runtime {
    /// Starts connecting to the upstreams. Call [`Runtime::ready`] before serving, and
    /// [`Runtime::shut_down`] on every path afterwards.
    pub(crate) async fn start(config: Config, front: Front, obligations: Obligations) -> Result<Arc<Self>> {
        let sole = matches!(front, Front::Stdio).then(SoleClient::default);
        let supervision = Supervision::new(Audience::new(sole));
        let foundation = Foundation {
            front,
            supervision,
            memory: Arc::new(Memory::new(obligations)),
            metrics: Arc::new(Metrics::new()),
            deliveries: Deliveries::default(),
            traces: Traces::from_environment().map(Arc::new),
        };
        let snapshot = watch::Sender::new(Arc::new(Snapshot::build(Loaded::read(config)?, &foundation, None).await?));
        let closing = CancellationToken::new();
        Ok(Arc::new(Self {
            foundation,
            snapshot,
            reloading: tokio::sync::Mutex::default(),
            calls: TaskTracker::new(),
            call_shares: Shares::new(limits::CALLS_IN_FLIGHT),
            stop_shares: Shares::new(limits::STOPS_IN_FLIGHT),
            default_workspace: OnceCell::new(),
            presence: OnceLock::new(),
            waiting_room: WaitingRoom::default(),
            draining: closing.child_token(),
            closing,
        }))
    }

    /// Waits for the required upstreams, and fails if one is down. One that only lacks a sign-in is not, since a gateway
    /// that has ended cannot tell the agent how to get one.
    pub(crate) async fn ready(&self) -> Result<()> {
        let snapshot = self.snapshot();
        let exit_code = if matches!(self.front(), Front::Stdio) { 1 } else { 3 };
        let started = async |member: &Member| {
            let outcome = member.upstream.started().await;
            if member.upstream.awaited_sign_in().is_some() {
                return Ok(());
            }
            outcome.map_err(|reason| {
                Error::new(format!(
                    "refusing to boot -- required upstream '{}' is unreachable: {reason}",
                    member.config.name
                ))
                .with_hint("fix that upstream, or give it `required: false` to start without it")
                .with_exit_code(exit_code)
            })
        };
        try_join_all(snapshot.upstreams.members.iter().filter(|member| member.config.required).map(started)).await?;
        match snapshot.upstreams.catalog().await.collisions.first() {
            Some(collision) => Err(Error::new(format!("refusing to boot -- {collision}"))
                .with_hint("remove `prefix: false` from one of them, or hide the tool with `tools: {deny: [...]}`")),
            None => Ok(()),
        }
    }

    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.borrow().clone()
    }

    /// Tells of each reload from now on.
    pub(crate) fn reloads(&self) -> watch::Receiver<Arc<Snapshot>> {
        self.snapshot.subscribe()
    }

    /// Returns when `bearer` no longer stands for `caller`: a reload has removed it, or it has expired.
    pub(crate) async fn revoked(&self, bearer: Option<&str>, caller: &Caller) {
        let mut reloads = self.snapshot.subscribe();
        while self.snapshot().access.identify(bearer).await.is_ok_and(|now| now.agent.id == caller.agent.id) {
            let _ = tokio::time::timeout(TOKEN_RECHECK_INTERVAL, reloads.changed()).await;
        }
    }

    /// From now on, `presence` is told of each reload and of the port.
    pub(crate) fn set_presence(&self, presence: Arc<Presence>) {
        let _ = self.presence.set(presence);
    }

    pub(crate) fn set_port(&self, port: u16) {
        if let Some(presence) = self.presence.get() {
            presence.set_port(port);
        }
    }

    pub(crate) fn front(&self) -> &Front {
        &self.foundation.front
    }

    pub(crate) fn traces(&self) -> Option<&Traces> {
        self.foundation.traces.as_deref()
    }

    pub(crate) fn audience(&self) -> &Arc<Audience> {
        &self.foundation.supervision.audience
    }

    pub(crate) fn metrics(&self) -> String {
        let snapshot = self.snapshot();
        let upstreams =
            snapshot.upstreams.members.iter().map(|member| (member.config.name.as_str(), member.upstream.is_up()));
        self.foundation.metrics.render(self.calls.len(), upstreams)
    }

    /// After a `login` or a `logout`. Returns when the upstreams that it concerns have been tried again.
    pub(crate) async fn follow_sign_ins(&self) {
        join_all(self.snapshot().upstreams.members.iter().map(|member| member.upstream.follow_sign_in())).await;
    }
}
