//! Keeps the index up to date with what people have rejected on a remote core.
//!
//! reeflex-core would allow a rejected call that is sent as a new one, as soon as its budget has room. So a call runs
//! only if the list of rejected holds was read a moment ago. Calls share a reading, and an idle gateway makes none.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::Mutex;

use super::catching_up::{PAGE_SIZE, SETTLING};
use super::index::HoldIndex;
use super::scan::TOO_SLOW;
use crate::decision::{Core, CoreError, Hold, HoldQuery, HoldStatus};

/// A rejection binds every gateway within this time.
pub(super) const BINDS_WITHIN: Duration = Duration::from_secs(2);
/// A list this short is cheaper to read again than to find a place in.
const SHORT_LIST: usize = 20;

pub(super) struct Rejections {
    core: Arc<dyn Core>,
    index: Arc<HoldIndex>,
    patience: Duration,
    /// When the last reading that succeeded began. Only the second clock runs while the machine sleeps.
    read_at: parking_lot::Mutex<Option<(Instant, SystemTime)>>,
    /// Locked for the length of a reading.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// No hold up to this one can still join the list.
    cursor: Option<String>,
    /// When the last reading failed, and how.
    failure: Option<(Instant, CoreError)>,
    /// How many holds the last reading left after the cursor.
    unsettled: usize,
}

impl Rejections {
    pub(super) fn new(core: Arc<dyn Core>, index: Arc<HoldIndex>, patience: Duration) -> Self {
        Self { core, index, patience, read_at: None.into(), state: Mutex::default() }
    }

    /// Returns once the index has every rejection that was made more than `age` ago.
    pub(super) async fn learn_older_than(&self, age: Duration) -> Result<(), CoreError> {
        if self.core.binds_rejections() {
            return Ok(());
        }
        let (asked, asked_on_wall) = (Instant::now(), SystemTime::now());
        let is_recent = |(at, on_wall): (Instant, SystemTime)| {
            at >= asked || asked - at < age && asked_on_wall.duration_since(on_wall).is_ok_and(|since| since < age)
        };
        let is_known = || self.read_at.lock().is_some_and(is_recent);
        if is_known() {
            return Ok(());
        }
        let mut state = self.state.lock().await;
        match &state.failure {
            _ if is_known() => return Ok(()),
            // Those who waited for a failed reading would only wait for the same failure again.
            Some((at, error)) if *at > asked => return Err(error.clone()),
            _ => {}
        }
        let began = (Instant::now(), SystemTime::now());
        // Boxed, since few calls come this far.
        let outcome = tokio::time::timeout(self.patience, Box::pin(self.read(&mut state))).await;
        match outcome.unwrap_or_else(|_| Err(CoreError::Unreachable(TOO_SLOW.into()))) {
            Err(error) if !error.means_no_such_route() => Err(state.failure.insert((Instant::now(), error)).1.clone()),
            _ => {
                (*self.read_at.lock(), state.failure) = (Some(began), None);
                Ok(())
            }
        }
    }

    /// It may be dropped at any point: the cursor moves only past holds that are in the index.
    async fn read(&self, state: &mut State) -> Result<(), CoreError> {
        let mut oldest_pending = None;
        if state.unsettled > SHORT_LIST {
            oldest_pending = Some(self.oldest_pending().await?);
        }
        let mut query =
            HoldQuery { status: Some(HoldStatus::Rejected), limit: Some(PAGE_SIZE), cursor: state.cursor.clone() };
        let mut unsettled = 0;
        loop {
            let page = match self.core.holds(&query).await {
                // This core takes only the cursors that it has just given.
                Err(CoreError::Refused { status: 400 | 422, .. }) if state.cursor.take().is_some() => {
                    query.cursor = None;
                    continue;
                }
                answer => answer?,
            };
            let newest = page.items.last().map(|hold| hold.created_ts);
            // Only a pending hold can be rejected, so none joins the list before the oldest of those, or among expired ones.
            let bound = oldest_pending.and_then(|oldest: Option<_>| oldest.or(newest));
            let is_settled = |hold: &&Hold| {
                hold.has_expired() || bound.is_some_and(|bound| bound.duration_since(hold.created_ts) >= SETTLING)
            };
            let settled = if unsettled == 0 { page.items.iter().take_while(is_settled).count() } else { 0 };
            let last_settled = page.items.iter().take(settled).next_back().map(|hold| hold.id.clone());
            unsettled += page.items.len() - settled;
            page.items.into_iter().for_each(|hold| self.index.learn(hold));
            (state.cursor, state.unsettled) = (last_settled.or(state.cursor.take()), unsettled);
            if page.next_cursor.is_none() || page.next_cursor == query.cursor {
                // A core that says where its list ends also refuses a rejected call by itself.
                if page.latest_cursor.is_some() {
                    (state.cursor, state.unsettled) = (page.latest_cursor, 0);
                }
                self.index.drop_expired(self.core.now());
                return Ok(());
            }
            query.cursor = page.next_cursor;
        }
    }

    async fn oldest_pending(&self) -> Result<Option<jiff::Timestamp>, CoreError> {
        let page =
            self.core.holds(&HoldQuery { status: Some(HoldStatus::Pending), limit: Some(1), cursor: None }).await?;
        Ok(page.items.first().map(|hold| hold.created_ts))
    }
}
