//! Reads core's live holds into the index, within a bound on pages and on time.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout, timeout_at};

use super::index::{CallKey, HoldIndex};
use crate::decision::{Core, CoreError, HoldQuery, HoldStatus};

const PAGE_SIZE: usize = 1000;
const MAX_PAGES_PER_STATUS: usize = 20;
/// After a first scan that was slow or refused, calls are not kept waiting for another for this long.
const FILL_BACK_OFF: Duration = Duration::from_secs(60);
/// reeflex-core orders the holds of one second by id, so a new one may still come before a younger cursor.
const SETTLED: SignedDuration = SignedDuration::from_secs(2);

pub(in crate::hook) struct Scanner {
    core: Arc<dyn Core>,
    index: Arc<HoldIndex>,
    patience: Duration,
    /// Locked for the length of a scan.
    progress: tokio::sync::Mutex<Progress>,
    /// When next to try filling the index. `None` once a scan has succeeded.
    fill_due: Mutex<Option<Instant>>,
}

#[derive(Default)]
struct Progress {
    /// The latest scan serves everyone who asked before this moment.
    serves_until: Option<Instant>,
    /// Every pending hold before this cursor has been read, so thousands of them are read only once.
    bookmark: Option<String>,
}

enum Fault {
    Core(CoreError),
    TooSlow,
}

impl Scanner {
    /// No caller waits longer than `patience`.
    pub(in crate::hook) fn new(core: Arc<dyn Core>, index: Arc<HoldIndex>, patience: Duration) -> Self {
        Self { core, index, patience, progress: Default::default(), fill_due: Mutex::new(Some(Instant::now())) }
    }

    /// Scans, unless some scan has already succeeded.
    pub(in crate::hook) async fn fill(&self) {
        let is_due = || self.fill_due.lock().is_some_and(|due| due <= Instant::now());
        if is_due() {
            self.scan_if(is_due).await;
        }
    }

    /// Returns after a scan that began after this call. Callers share scans, and a failed one only warns.
    pub(in crate::hook) async fn refresh(&self) {
        self.scan_if(|| true).await;
    }

    async fn scan_if(&self, is_still_needed: impl Fn() -> bool) {
        let asked_at = Instant::now();
        // Those ahead in the queue have earlier deadlines, so this wait is bounded too.
        let mut progress = self.progress.lock().await;
        let (began, deadline) = (Instant::now(), asked_at + self.patience);
        if !is_still_needed() || progress.serves_until.is_some_and(|latest| latest > asked_at) {
            return;
        }
        let scanned = timeout_at(deadline, self.scan(&mut progress.bookmark, deadline - began)).await;
        let scanned = scanned.unwrap_or(Err(Fault::TooSlow));
        // Those who waited for a failed scan would only wait for the same failure again.
        progress.serves_until = Some(if scanned.is_ok() { began } else { Instant::now() });
        self.index.drop_expired();
        let (problem, pause) = match scanned {
            Ok(()) => return *self.fill_due.lock() = None,
            // A core that starts after us is found by the next call, and asking costs nothing until then.
            Err(Fault::Core(error @ (CoreError::Unreachable(_) | CoreError::Refused { status: 500 | 502.., .. }))) => {
                (error.to_string(), Duration::ZERO)
            }
            Err(Fault::Core(error)) => (error.to_string(), FILL_BACK_OFF),
            Err(Fault::TooSlow) => ("it took too long (REEFLEX_MCP_TIMEOUT)".into(), FILL_BACK_OFF),
        };
        tracing::warn!("cannot list core's holds, so retries may be decided afresh: {problem}");
        self.fill_due.lock().iter_mut().for_each(|due| *due = Instant::now() + pause);
    }

    /// Goes the way that holds move, so that one resolved meanwhile is not missed. Pending holds
    /// may be many, and must leave time for the resolved ones, which matter more.
    async fn scan(&self, bookmark: &mut Option<String>, time: Duration) -> Result<(), Fault> {
        let began = Instant::now();
        self.read(HoldStatus::Pending, bookmark, began + time.mul_f32(0.6)).await?;
        self.read(HoldStatus::Approved, &mut None, began + time.mul_f32(0.8)).await?;
        self.read(HoldStatus::Rejected, &mut None, began + time).await
    }

    /// Reads on from `bookmark`, and moves it along. No further page is asked for after `until`.
    async fn read(&self, status: HoldStatus, bookmark: &mut Option<String>, until: Instant) -> Result<(), Fault> {
        let mut query = HoldQuery { status: Some(status), limit: Some(PAGE_SIZE), cursor: bookmark.clone() };
        for _ in 0..MAX_PAGES_PER_STATUS {
            // A core that hangs will use up the whole time-out on the decision too.
            let answer = timeout(self.patience / 2, self.core.holds(&query)).await;
            let page = answer.map_err(|_| Fault::TooSlow)?.map_err(Fault::Core)?;
            let is_settled =
                page.items.last().is_some_and(|last| Timestamp::now().duration_since(last.created_ts) > SETTLED);
            let ours = page.items.into_iter().filter(|hold| hold.envelope["target"]["arguments_sha256"].is_string());
            for hold in ours.filter(|hold| hold.status == status && !hold.has_expired() && !hold.is_observed()) {
                self.index.remember(CallKey::of_json(&hold.envelope), hold.into());
            }
            if page.next_cursor.is_none() || page.next_cursor == query.cursor {
                break;
            }
            query.cursor = page.next_cursor;
            if is_settled {
                bookmark.clone_from(&query.cursor);
            }
            if Instant::now() >= until {
                break;
            }
        }
        Ok(())
    }
}
