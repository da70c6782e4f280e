//! One core, and all that this process remembers of its holds. It survives a reload that keeps the core.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use parking_lot::Mutex;

use super::index::HoldIndex;
use super::rejections::Rejections;
use super::scan::Scanner;
use crate::audit::Signer;
use crate::decision::{Core, CoreError, Decision, Envelope};
use crate::hook::nonce::fresh_meta;
use crate::hook::turns::Turns;

pub(super) struct HoldTracker {
    pub core: Arc<dyn Core>,
    pub index: Arc<HoldIndex>,
    pub scanner: Scanner,
    pub rejections: Rejections,
    /// By call.
    pub turns: Arc<Turns>,
    /// Sessions whose last new call was held though it was not grave, as happens once a budget is spent.
    pub held_sessions: Mutex<HashSet<String>>,
    timeout: Duration,
}

impl HoldTracker {
    /// `earlier` is of a core on the same holds. Calls that it still serves must take turns with ours.
    pub(super) fn new(core: Arc<dyn Core>, timeout: Duration, earlier: Option<&Self>) -> Self {
        let (index, turns) = earlier.map(|earlier| (earlier.index.clone(), earlier.turns.clone())).unwrap_or_default();
        let rejections = Rejections::new(core.clone(), index.clone(), timeout);
        let scanner = Scanner::new(core.clone(), index.clone(), timeout);
        Self { core, index, scanner, rejections, turns, held_sessions: Mutex::default(), timeout }
    }

    pub(super) async fn ask(&self, envelope: &mut Envelope, signer: &Signer) -> Result<Decision, CoreError> {
        if envelope.meta.signature.is_some() {
            envelope.meta = fresh_meta();
        }
        self.core.decide(envelope.sign(|canonical| signer.sign(canonical))).await
    }

    pub(super) async fn queued<T>(&self, wait: impl Future<Output = T>) -> Result<T, CoreError> {
        tokio::time::timeout(self.timeout, wait).await.map_err(|_| {
            CoreError::Unreachable("timed out behind earlier calls to this tool (REEFLEX_MCP_TIMEOUT)".into())
        })
    }
}
