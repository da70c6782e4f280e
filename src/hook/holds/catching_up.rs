//! Reads the holds that core has raised since we last looked, so that a scan does not grow with history.
//!
//! Core lists holds oldest first, and a cursor is a hold's id. In the list of *all* holds, a hold keeps its place
//! whatever becomes of it, so reading on from a bookmark there finds each new one, even if it is already decided.
//! Most of that list is spent or expired, so the first scan surveys the pending and approved lists instead, and places
//! the bookmark.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tokio::time::{Instant, timeout};

use super::index::HoldIndex;
use crate::decision::{Core, CoreError, Hold, HoldQuery, HoldStatus};

pub(super) const PAGE_SIZE: usize = 1000;
const MAX_PAGES_PER_LIST: usize = 20;
/// In the order in which holds move, so that one that is decided during a survey is not missed. Each has the share
/// of the time by which it must end: pending holds may be many, and the decided ones matter more.
const SURVEYED: [(HoldStatus, f32); 2] = [(HoldStatus::Pending, 0.7), (HoldStatus::Approved, 1.0)];
/// The share of the time that the list of all holds gets, which leaves enough for a survey.
const FOLLOW_SHARE: f32 = 0.4;
/// reeflex-core orders the holds of one second by id, so a new one can still come before a hold this young.
pub(super) const SETTLING: SignedDuration = SignedDuration::from_secs(2);

pub(super) enum ScanFault {
    Core(CoreError),
    TooSlow,
}

pub(super) struct HoldLists {
    pages: PageReader,
    /// Whether a survey has been finished, without which `all` means nothing.
    is_surveyed: bool,
    all: Option<Bookmark>,
    /// By the order of [`SURVEYED`]. They let a survey that was cut short go on.
    by_status: [Option<Bookmark>; 2],
}

/// A hold in one of core's lists. Every live hold up to it is in the index, and no new one can come before it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Bookmark {
    created: Timestamp,
    id: String,
}

/// How the reading of one list ended.
enum ListEnd {
    /// It reached the end. If core says where the holds that it raises from now on begin, this is the place.
    Finished(Option<Bookmark>),
    CutShort,
}

impl HoldLists {
    pub(super) fn new(core: Arc<dyn Core>, index: Arc<HoldIndex>, page_patience: Duration) -> Self {
        let pages = PageReader { core, index, patience: page_patience, newest: None };
        Self { pages, is_surveyed: false, all: None, by_status: Default::default() }
    }

    /// It may be dropped at any point: a bookmark moves only past holds that are in the index.
    ///
    /// Returns whether it reached the end.
    pub(super) async fn catch_up(&mut self, deadline: Instant) -> Result<bool, ScanFault> {
        if self.is_surveyed {
            let began = Instant::now();
            match self.pages.read(None, &mut self.all, began, began + (deadline - began).mul_f32(FOLLOW_SHARE)).await {
                Ok(ListEnd::Finished(latest)) => {
                    self.all = latest.or(self.all.take());
                    return Ok(true);
                }
                Ok(ListEnd::CutShort) => {}
                // This core takes only the cursors that it gave, or lists only by status.
                Err(ScanFault::Core(CoreError::Refused { status: 400 | 422, .. })) => {
                    (self.all, self.by_status) = Default::default();
                }
                Err(fault) => return Err(fault),
            }
        }
        self.survey(deadline).await
    }

    async fn survey(&mut self, deadline: Instant) -> Result<bool, ScanFault> {
        let (began, mut is_whole, mut latest) = (Instant::now(), true, None);
        for ((status, share), kept) in SURVEYED.into_iter().zip(&mut self.by_status) {
            // A hold that an earlier list has yet to show could move into this one, behind the bookmark.
            let bookmark = if is_whole { kept } else { &mut kept.clone() };
            match self.pages.read(Some(status), bookmark, began, began + (deadline - began).mul_f32(share)).await? {
                ListEnd::Finished(place) if status == HoldStatus::Pending => latest = place,
                ListEnd::Finished(_) => {}
                ListEnd::CutShort => is_whole = false,
            }
        }
        if is_whole {
            self.all = latest.or_else(|| self.by_status.iter().chain([&self.all]).flatten().max().cloned());
            self.is_surveyed = true;
        }
        Ok(is_whole)
    }
}

struct PageReader {
    core: Arc<dyn Core>,
    index: Arc<HoldIndex>,
    patience: Duration,
    /// The time of the newest hold that core has listed, and when we first saw it.
    newest: Option<(Timestamp, Instant)>,
}

impl PageReader {
    /// Reads one list into the index, on from `bookmark`, which it moves past the holds that had settled when the
    /// scan `began`. No further page is asked for after `until`.
    async fn read(
        &mut self,
        status: Option<HoldStatus>,
        bookmark: &mut Option<Bookmark>,
        began: Instant,
        until: Instant,
    ) -> Result<ListEnd, ScanFault> {
        let cursor = bookmark.as_ref().map(|bookmark| bookmark.id.clone());
        let mut query = HoldQuery { status, limit: Some(PAGE_SIZE), cursor };
        for _ in 0..MAX_PAGES_PER_LIST {
            let answer = timeout(self.patience, self.core.holds(&query)).await;
            let page = answer.map_err(|_| ScanFault::TooSlow)?.map_err(ScanFault::Core)?;
            if let Some(settled) = self.last_settled(&page.items, began) {
                *bookmark = Some(Bookmark { created: settled.created_ts, id: settled.id.clone() });
            }
            // A survey skips what may be weeks of expired holds.
            let is_far_behind = status.is_none() && page.items.iter().all(Hold::has_expired);
            page.items.into_iter().for_each(|hold| self.index.learn(hold));
            if page.next_cursor.is_none() || page.next_cursor == query.cursor {
                return Ok(ListEnd::Finished(page.latest_cursor.map(|id| Bookmark { created: Timestamp::MIN, id })));
            }
            if is_far_behind || Instant::now() >= until {
                break;
            }
            query.cursor = page.next_cursor;
        }
        Ok(ListEnd::CutShort)
    }

    /// Core's clock may differ from ours by any amount, so its time is reckoned from the holds that it has listed.
    fn last_settled<'a>(&mut self, holds: &'a [Hold], at: Instant) -> Option<&'a Hold> {
        let listed = holds.last()?.created_ts;
        let (created, seen) = *self.newest.insert(match self.newest {
            Some(newest @ (created, _)) if created >= listed => newest,
            _ => (listed, Instant::now()),
        });
        let since_seen = SignedDuration::try_from(at - seen).ok()? - SignedDuration::try_from(seen - at).ok()?;
        // Core's clock read at least `created + since_seen` at that moment.
        holds.iter().rfind(|hold| created.duration_since(hold.created_ts) + since_seen >= SETTLING)
    }
}
