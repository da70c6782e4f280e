//! What a transport must do. It moves bytes, and leaves their meaning to the switchboard.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;
use rmcp::model::ServerJsonRpcMessage;
use tokio::task::JoinHandle;
use tokio_util::sync::DropGuard;

use super::fault::Fault;
use crate::back::switchboard::Switchboard;
use crate::back::switchboard::outbound::Outbound;
use crate::oauth::CallerToken;
use crate::oauth::login::SignIn;
use crate::support::error::Result;

/// Opens the connections to one upstream, and outlives them.
pub(in crate::back) trait Transport: Send + Sync {
    fn check_variables(&self) -> Result<()>;

    /// Whether each connection is a process of ours. Otherwise it is a session on a server that others use too.
    fn is_process(&self) -> bool;

    /// Whether the revisions that have no handshake are defined for it.
    fn carries_modern(&self) -> bool {
        true
    }

    /// The transport to try when the server turns this one away.
    fn fallback(&self) -> Option<&dyn Transport> {
        None
    }

    /// For an upstream that a person signs in to.
    fn sign_in(&self) -> Option<Arc<SignIn>> {
        None
    }

    /// A transport for a second connection beside this one. It shares the HTTP client, and the tokens too, unless there
    /// is a caller's token to exchange.
    fn fork(&self, caller: Option<CallerToken>) -> Box<dyn Transport>;

    /// Makes a connection, which gives all that it reads to [`Switchboard::sort`].
    fn open(&self, board: Arc<Switchboard>) -> Result<Opened>;
}

pub(in crate::back) struct Opened {
    pub channel: Arc<dyn Channel>,
    pub process: Option<Process>,
}

/// Shared by rmcp, which shakes hands and takes the upstream's requests, and by our own requests.
#[async_trait]
pub(in crate::back) trait Channel: Send + Sync {
    /// Gets the message's bytes from [`Switchboard::encode`], as late as it can, and sends them.
    fn send(&self, message: Outbound) -> BoxFuture<'static, Result<(), Fault>>;

    /// A frame that the transport has not left with the switchboard. `None` when the connection has ended.
    /// Cancelling it must lose nothing.
    async fn receive(&self) -> Option<ServerJsonRpcMessage>;

    async fn close(&self);
}

/// Dropping it also stops the process, without waiting.
pub(in crate::back) struct Process {
    wanted: Option<DropGuard>,
    watcher: Option<JoinHandle<()>>,
}

impl Process {
    /// Dropping `wanted` tells `watcher` to stop the process, and `watcher` ends when it is gone.
    pub(super) fn new(wanted: DropGuard, watcher: JoinHandle<()>) -> Self {
        Self { wanted: Some(wanted), watcher: Some(watcher) }
    }

    /// Returns when it is gone. If the wait is cancelled, it can be taken up again.
    pub(in crate::back) async fn stop(&mut self) {
        self.wanted = None;
        if let Some(watcher) = &mut self.watcher {
            let _ = watcher.await;
        }
        self.watcher = None;
    }
}
