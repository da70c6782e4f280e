//! How an upstream is at this moment. Its supervisor writes this, and requests wait on it.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::ServerPeerInfo;
use tokio::time::Instant;

use crate::back::connection::Connection;
use crate::wire::Tool;

/// How long after an upstream's start a request waits for it to connect.
pub(in crate::back) const START_PATIENCE: Duration = Duration::from_secs(10);

pub(in crate::back) enum Phase {
    Starting,
    Up(Arc<Connection>),
    Reconnecting,
    Down(String),
    /// Down until a person signs in, as this text advises.
    SignedOut(String),
    /// It is reached only in a caller's name, so there is no shared connection to make.
    ForCallersOnly,
}

impl Phase {
    /// Requests do not wait for one that is down, and its tools are not offered.
    pub(in crate::back) fn is_down(&self) -> bool {
        matches!(self, Self::Down(_) | Self::SignedOut(_))
    }
}

pub(in crate::back) struct Status {
    pub phase: Phase,
    /// While it is starting, requests wait for it until then.
    pub awaited_until: Instant,
    /// What it said when it was last up.
    pub info: Option<Arc<ServerPeerInfo>>,
    pub tools: Arc<[Arc<Tool>]>,
    pub listed_at: Instant,
    /// Requests to list the tools again: how many were made, and how many have been served.
    pub refreshes_wanted: u64,
    pub refreshes_done: u64,
    /// The upstream itself asked for a refresh, so clients hear of it even if nothing differs.
    pub change_announced: bool,
    /// The sign-in that the last attempt to connect was made with.
    pub last_tried_sign_in: Option<String>,
}

impl Status {
    pub(super) fn starting() -> Self {
        Self {
            phase: Phase::Starting,
            awaited_until: Instant::now() + START_PATIENCE,
            info: None,
            tools: Arc::default(),
            listed_at: Instant::now(),
            refreshes_wanted: 0,
            refreshes_done: 0,
            change_announced: false,
            last_tried_sign_in: None,
        }
    }
}
