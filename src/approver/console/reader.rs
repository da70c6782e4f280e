//! Reads one core for the board: no more often than it can bear, and without letting it hold up the others.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, timeout_at};

use super::card::Card;
use super::failure::describe;
use super::freeze::CoreFreeze;
use super::scene::Source;
use super::watch::Watch;
use crate::approver::{explain_read, is_for_a_person, scan};
use crate::decision::{Addition, Capabilities, Grant, Hold, HoldStatus};
use crate::local_core::SessionUse;
use crate::support::error::{Error, Result};
use crate::support::spawn::spawn;

pub(super) const PENDING_SHOWN: usize = 100;
pub(super) const RECENT_SHOWN: usize = 20;
const OLDER_NAMED: usize = 1000;
const SESSIONS_SHOWN: usize = 12;
/// Recent holds are chosen among this many of the newest. The history has the rest.
const TAIL: usize = 200;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// reeflex-core decides nothing while it lists, so the pause is this many times as long as the reading.
const PAUSE_FACTOR: u32 = 9;
/// How soon to look again for the end of a reading that is late.
const LATE_RECHECK: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(3);

/// What one core had when it was last read.
#[derive(Clone, Default)]
pub(super) struct Reading {
    /// The newest, oldest first.
    pub pending: Vec<Card>,
    /// The ids of those that wait before them.
    pub older: VecDeque<String>,
    pub pending_total: usize,
    pub observed: usize,
    pub recent: Vec<Card>,
    pub capabilities: Capabilities,
    pub grants: Vec<Grant>,
    pub sessions: Vec<SessionUse>,
    pub freeze: CoreFreeze,
    pub problem: Option<String>,
    /// When the first of its holds or grants expires, or one of its budgets frees.
    changes_at: Option<Timestamp>,
}

impl Reading {
    fn expect_change(&mut self, at: Timestamp) {
        self.changes_at = Some(self.changes_at.map_or(at, |earlier| earlier.min(at)));
    }
}

#[derive(Default)]
pub(super) struct Reader {
    /// Locked for as long as a reading lasts.
    progress: Arc<tokio::sync::Mutex<Progress>>,
    latest: Mutex<Arc<Reading>>,
    late_at: Mutex<Option<Instant>>,
    is_stale: AtomicBool,
}

#[derive(Default)]
struct Progress {
    /// When the last reading began, and the end of the pause after it.
    last: Option<(Instant, Instant)>,
    /// Core lists only oldest first, so this marks where the newest holds begin.
    before_tail: Option<String>,
}

impl Reader {
    pub(super) fn mark_stale(&self) {
        self.is_stale.store(true, Ordering::Relaxed);
    }

    /// When there may be something new to read, unless `watch` reports it sooner.
    pub(super) fn next_due(&self, source: &Source, watch: &Watch) -> Instant {
        match self.progress.try_lock() {
            Ok(progress) => self.due(&progress, source, watch).unwrap_or_else(Instant::now),
            Err(_) => Instant::now() + LATE_RECHECK,
        }
    }

    /// `None` is at once. Only a core in files can be watched: any other has to be asked.
    fn due(&self, progress: &Progress, source: &Source, watch: &Watch) -> Option<Instant> {
        let (began, rested) = progress.last.filter(|_| !self.is_stale.load(Ordering::Relaxed))?;
        let latest = self.latest.lock().clone();
        let is_watched = latest.problem.is_none() && source.controls.as_ref().is_some_and(|it| it.is_in_files());
        let Some(quiet_until) = watch.vouches_until(began).filter(|_| is_watched) else { return Some(rested) };
        let left = latest.changes_at.map(|at| Duration::try_from(source.core.now().duration_until(at)));
        let expiry = left.and_then(|left| match left {
            Ok(left) => Instant::now().checked_add(left),
            Err(_) => Some(rested),
        });
        Some(expiry.map_or(quiet_until, |expiry| expiry.min(quiet_until)).max(rested))
    }

    pub(super) async fn reading(self: Arc<Self>, source: &Source, watch: &Watch) -> Arc<Reading> {
        let now = Instant::now();
        if let Ok(progress) = self.progress.clone().try_lock_owned()
            && self.due(&progress, source, watch).is_none_or(|due| now >= due)
        {
            self.is_stale.store(false, Ordering::Relaxed);
            // A core that failed last time is not waited for.
            let patience = if self.latest.lock().problem.is_some() { Duration::ZERO } else { PATIENCE };
            *self.late_at.lock() = Some(now + patience);
            spawn(self.clone().refresh(source.clone(), progress));
        }
        let late_at = self.late_at.lock().unwrap_or(now + PATIENCE);
        let is_late = timeout_at(late_at.max(now + Duration::from_millis(20)), self.progress.lock()).await.is_err();
        let latest = self.latest.lock().clone();
        if is_late && latest.problem.is_none() {
            let problem = Some(format!("{} is not answering", source.name));
            return Arc::new(Reading { problem, ..Reading::clone(&latest) });
        }
        latest
    }

    async fn refresh(self: Arc<Self>, source: Source, mut progress: OwnedMutexGuard<Progress>) {
        let started = Instant::now();
        // The freeze is also a file, so it can often be told when nothing else can.
        let freeze = match &source.controls {
            Some(controls) => controls.freeze().await.map_or(CoreFreeze::Unknown, CoreFreeze::from),
            None => CoreFreeze::Unknown,
        };
        let earlier = self.latest.lock().clone();
        let (reading, pause) = match read(&source, &earlier, &mut progress.before_tail).await {
            Ok(reading) => (reading, started.elapsed() * PAUSE_FACTOR),
            Err(error) => {
                let problem = Some(describe(&error.within(&source.name)));
                (Reading { problem, ..Reading::clone(&earlier) }, SHORTEST_PAUSE)
            }
        };
        *self.latest.lock() = Arc::new(Reading { freeze, ..reading });
        progress.last = Some((started, Instant::now() + pause.max(SHORTEST_PAUSE)));
    }
}

async fn read(source: &Source, earlier: &Reading, before_tail: &mut Option<String>) -> Result<Reading> {
    let (core, mut reading, mut pending) = (&*source.core, Reading::default(), VecDeque::new());
    let began = core.now();
    let is_complete = scan(core, Some(HoldStatus::Pending), None, |hold| {
        if hold.is_idle_twin() {
            return;
        }
        reading.expect_change(hold.expires_ts);
        if hold.is_observed() {
            return reading.observed += 1;
        }
        reading.pending_total += 1;
        if let Some(dropped) = push_bounded(&mut pending, hold, PENDING_SHOWN) {
            push_bounded(&mut reading.older, dropped.id, OLDER_NAMED);
        }
    })
    .await?;
    let too_many = || Error::new("there are too many pending holds to read, so the newest are missing");
    reading.problem = (!is_complete).then(|| describe(&too_many().within(&source.name)));
    reading.pending = pending.iter().map(|hold| Card::of(hold, source)).collect();
    reading.recent = recent(source, before_tail).await?;
    // A core that cannot say what it adds can still have its holds decided.
    reading.capabilities = core.capabilities().await.unwrap_or_else(|_| earlier.capabilities.clone());
    if reading.capabilities.has(Addition::Grants) {
        reading.grants = core.grants().await.map_err(explain_read)?;
    }
    if let Some(controls) = &source.controls {
        reading.sessions = controls.budget_use(SESSIONS_SHOWN).await.map_err(explain_read)?;
    }
    let expiries = reading.recent.iter().map(|card| card.summary.expires);
    let freeings = reading.sessions.iter().flat_map(|session| &session.gauges).filter_map(|gauge| gauge.frees_at);
    let moments = expiries.chain(reading.grants.iter().filter_map(|grant| grant.expires_ts)).chain(freeings);
    if let Some(first) = moments.filter(|moment| *moment > began).min() {
        reading.expect_change(first);
    }
    Ok(reading)
}

async fn recent(source: &Source, before_tail: &mut Option<String>) -> Result<Vec<Card>> {
    let mut tail = VecDeque::new();
    scan(&*source.core, None, before_tail.clone(), |hold| {
        if let Some(dropped) = push_bounded(&mut tail, hold, TAIL) {
            *before_tail = Some(dropped.id);
        }
    })
    .await?;
    let is_finished = |hold: &&Hold| hold.status != HoldStatus::Pending && is_for_a_person(hold);
    let mut finished: Vec<_> = tail.iter().rev().filter(is_finished).collect();
    finished.sort_by_key(|hold| Reverse(hold.decided_ts.unwrap_or(hold.expires_ts)));
    Ok(finished.into_iter().take(RECENT_SHOWN).map(|hold| Card::of(hold, source)).collect())
}

/// Returns the item that had to make room.
fn push_bounded<T>(newest: &mut VecDeque<T>, item: T, capacity: usize) -> Option<T> {
    newest.push_back(item);
    if newest.len() > capacity { newest.pop_front() } else { None }
}
