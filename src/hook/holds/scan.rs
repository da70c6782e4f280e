//! Keeps the index up to date with core. Calls share scans, and none waits long for one.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, timeout, timeout_at};

use super::catching_up::{HoldLists, ScanFault};
use super::index::HoldIndex;
use crate::decision::{CallKey, Core, CoreError};

/// After a first scan that was slow or refused, calls are not kept waiting for another for this long.
const FILL_BACK_OFF: Duration = Duration::from_secs(60);
pub(super) const TOO_SLOW: &str = "it took too long (REEFLEX_MCP_TIMEOUT)";

pub(super) struct Scanner {
    core: Arc<dyn Core>,
    index: Arc<HoldIndex>,
    patience: Duration,
    /// Locked for the length of a scan.
    progress: tokio::sync::Mutex<Progress>,
    /// When next to try filling the index. `None` once a scan has succeeded.
    fill_due: Mutex<Option<Instant>>,
}

struct Progress {
    /// The latest scan serves everyone who asked before this moment.
    serves_until: Option<Instant>,
    /// Whether that scan showed every hold that core lists.
    outcome: Result<(), CoreError>,
    lists: HoldLists,
}

impl Scanner {
    /// No caller waits for a scan longer than `patience`.
    pub(super) fn new(core: Arc<dyn Core>, index: Arc<HoldIndex>, patience: Duration) -> Self {
        // A core that hangs will use up the whole time-out on the decision too.
        let progress = Progress {
            serves_until: None,
            outcome: Ok(()),
            lists: HoldLists::new(core.clone(), index.clone(), patience / 2),
        };
        Self { core, index, patience, progress: progress.into(), fill_due: Mutex::new(Some(Instant::now())) }
    }

    /// Scans, unless some scan has already succeeded.
    pub(super) async fn fill(&self) {
        let is_due = || self.fill_due.lock().is_some_and(|due| due <= Instant::now());
        if is_due() {
            // Boxed, as in `refresh`.
            let _ = Box::pin(self.scan_if(is_due)).await;
        }
    }

    /// Returns when the index can tell the best hold of this call as of now. After a failure it may lack some.
    pub(super) async fn refresh(&self, call: &CallKey) -> Result<(), CoreError> {
        // Few calls come here, and the futures of all would be as large as this one.
        Box::pin(async {
            let scanned = self.scan_if(|| true).await;
            let problem = match timeout(self.patience / 2, self.recheck(call)).await {
                Ok(Ok(())) => return scanned,
                Ok(Err(error)) => error.to_string(),
                Err(_) => TOO_SLOW.into(),
            };
            tracing::warn!("cannot read the holds of a call that has several, so the oldest is tried: {problem}");
            scanned
        })
        .await
    }

    /// A scan finds new holds, and does not see what became of old ones. Core tells that of the hold that a call
    /// claims, so it must be asked for only when there is a choice of holds.
    async fn recheck(&self, call: &CallKey) -> Result<(), CoreError> {
        for id in self.index.pending_rivals(call, self.core.now()) {
            if let Some(hold) = self.core.hold(&id).await? {
                self.index.learn(hold);
            }
        }
        Ok(())
    }

    /// Returns after a scan that began after this call.
    async fn scan_if(&self, is_still_needed: impl Fn() -> bool) -> Result<(), CoreError> {
        let asked_at = Instant::now();
        // Those ahead in the queue have earlier deadlines, so this wait is bounded too.
        let mut progress = self.progress.lock().await;
        let (began, deadline) = (Instant::now(), asked_at + self.patience);
        if !is_still_needed() || progress.serves_until.is_some_and(|latest| latest > asked_at) {
            return progress.outcome.clone();
        }
        let scanned = timeout_at(deadline, progress.lists.catch_up(deadline)).await.unwrap_or(Err(ScanFault::TooSlow));
        // Those who waited for a failed scan would only wait for the same failure again.
        progress.serves_until = Some(if scanned.is_ok() { began } else { Instant::now() });
        progress.outcome = match &scanned {
            Ok(true) => Ok(()),
            Err(ScanFault::Core(error)) if error.means_no_such_route() => Ok(()),
            Err(ScanFault::Core(error)) => Err(error.clone()),
            Ok(false) | Err(ScanFault::TooSlow) => Err(CoreError::Unreachable(TOO_SLOW.into())),
        };
        self.index.drop_expired(self.core.now());
        let (problem, pause) = match scanned {
            Ok(_) => {
                *self.fill_due.lock() = None;
                return progress.outcome.clone();
            }
            // A core that starts after us is found by the next call, and asking costs nothing until then.
            Err(ScanFault::Core(
                error @ (CoreError::Unreachable(_) | CoreError::Refused { status: 500 | 502.., .. }),
            )) => (error.to_string(), Duration::ZERO),
            Err(ScanFault::Core(error)) => (error.to_string(), FILL_BACK_OFF),
            Err(ScanFault::TooSlow) => (TOO_SLOW.into(), FILL_BACK_OFF),
        };
        tracing::warn!("cannot list core's holds, so retries may be decided afresh: {problem}");
        if let Some(due) = &mut *self.fill_due.lock() {
            *due = Instant::now() + pause;
        }
        progress.outcome.clone()
    }
}
