//! What the bundled core asks of a database. A store locks, loads and commits, and judges nothing.

use async_trait::async_trait;
use jiff::Timestamp;

use crate::decision::{Decision, Grant, Hold, HoldPage, HoldQuery};
use crate::local_core::decide::{Account, Charge, Freeze, Loaded, Needs, Resolved, Writes};
use crate::local_core::failure::Failure;
use crate::support::error::Error;

/// A store remembers at least this many of the latest nonces.
pub(super) const NONCES_KEPT: usize = 450_000;

/// Runs a policy, which may take seconds and recurses deeply, so a store keeps it off the async runtime.
pub(crate) type Decide = Box<dyn FnOnce(Loaded) -> Result<(Decision, Writes), Failure> + Send>;
/// Is given the hold, if there is one, and the time.
pub(crate) type Resolve = Box<dyn FnOnce(Option<Hold>, Timestamp) -> Result<Resolved, Failure> + Send>;

/// What to do if the database cannot be used at the start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opening {
    /// Fail.
    Now,
    /// Warn, and fail each request until it can be used.
    WhenPossible,
}

impl Opening {
    /// Of the first attempt to use the database.
    pub(super) fn settle<T>(self, attempt: Result<T, Error>) -> Result<Option<T>, Error> {
        match attempt {
            Err(error) if self == Self::WhenPossible => {
                let hint = error.hint().map(|hint| format!(" ({hint})")).unwrap_or_default();
                tracing::warn!("no call can be decided until this is put right: {error}{hint}");
                Ok(None)
            }
            attempt => attempt.map(Some),
        }
    }
}

/// Several processes may share a store. No write is answered before it is committed.
///
/// A store also drops, as it goes, charges, grants and extensions that have expired, and holds that expired a day ago.
/// The expiry of an approval is final, whatever the clock says later. What was made in the future starts again now.
#[async_trait]
pub(crate) trait Store: Send + Sync {
    /// In one transaction: locks and loads what a call `needs`, runs `decide`, and commits its writes.
    async fn decide(&self, needs: Needs, decide: Decide) -> Result<Decision, Failure>;

    /// In one transaction, which survives a power cut: locks a hold, runs `resolve`, and keeps what it returns.
    async fn resolve(&self, id: String, resolve: Resolve) -> Result<Hold, Failure>;

    /// A pending hold that is past its expiry is given as expired, here and wherever a hold is read.
    async fn hold(&self, id: String) -> Result<Option<Hold>, Failure>;

    /// Oldest first. Only a store whose order is that of its commits may give a `latest_cursor`.
    async fn holds(&self, query: HoldQuery) -> Result<HoldPage, Failure>;

    async fn freeze(&self) -> Result<Option<Freeze>, Failure>;

    /// Survives a power cut. Freezing again keeps the first time and name.
    async fn set_freeze(&self, freeze: Option<Freeze>) -> Result<(), Failure>;

    /// A session's live charges in the budgeted dimensions, in the order in which they expire, and its extensions.
    async fn charges(&self, session: String) -> Result<(Vec<Charge>, Vec<String>), Failure>;

    /// The `limit` sessions that were charged last, by name, each with its totals in the budgeted dimensions.
    async fn recent_accounts(&self, limit: usize) -> Result<Vec<(String, Account)>, Failure>;

    /// Also releases the session's pending holds for budgets, so that their calls are decided again.
    async fn extend(&self, session: String, budget: String, seconds: u32) -> Result<(), Failure>;

    /// Those that have not expired, oldest first.
    async fn grants(&self) -> Result<Vec<Grant>, Failure>;

    /// Survives a power cut.
    async fn revoke(&self, id: String) -> Result<Option<Grant>, Failure>;

    /// The time by the clock that dates all that it keeps.
    fn now(&self) -> Timestamp;

    /// Whether processes on other machines may use it, which see no file of ours.
    fn spans_machines(&self) -> bool;
}
