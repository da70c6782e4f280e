//! What passes between a decision and a store: what to load, what was loaded, and what to write.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::decision::{Grant, Hold};

/// What a store must load before one call can be decided.
pub(crate) struct Needs {
    /// No other decision of this session may come between the load and the commit.
    pub session: String,
    /// The store notes it, and fails the call as a replay if it has noted it before.
    pub nonce: Option<String>,
    pub freeze: bool,
    /// The totals in these dimensions: of the session or, if a hold is claimed, of the session that it held.
    pub totals: &'static [Dimension],
    /// A charge that would outlast this many milliseconds was made by a wrong clock, and is cut to it.
    pub longest_charge_ms: i64,
    /// The hold that the call wants to spend. It is locked too, and the commit must survive a power cut.
    pub claimed_hold: Option<String>,
    /// The unexpired rejections of calls whose arguments have this digest.
    pub rejections_of: Option<String>,
    /// The grants of this agent and ability.
    pub grants_of: Option<(String, String)>,
}

/// The answer to [`Needs`].
#[derive(Default)]
pub(crate) struct Loaded {
    /// Read under the lock, so that a decision is never dated before an earlier one.
    pub now: Timestamp,
    pub is_frozen: bool,
    pub account: Account,
    pub claimed_hold: Option<Hold>,
    pub rejections: Vec<Hold>,
    pub grants: Vec<Grant>,
}

/// The emergency stop: it denies every call but reads, in every process on the database.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Freeze {
    pub since: Timestamp,
    pub by: String,
}

/// Where a session stands with its budgets.
#[derive(Default)]
pub(crate) struct Account {
    /// One sum for each name, of the charges that have not expired.
    pub totals: Vec<Amount>,
    /// The name of a budget, once for each time that a person has extended it.
    pub extensions: Vec<String>,
}

/// All of these are committed, or none.
#[derive(Default)]
pub(crate) struct Writes {
    pub charge: Option<Charge>,
    /// A store counts its owner's pending holds, and keeps it only if `apply_hold_limit` then leaves it here.
    pub new_hold: Option<Hold>,
    pub changed_hold: Option<Hold>,
    /// A hold that no longer fits its call. It expires now.
    pub released_hold: Option<String>,
    pub used_grant: Option<String>,
}

/// What comes of a person's decision.
pub(crate) struct Resolved {
    /// As it is to be kept. One that is pending again loses the grant that was given with it.
    pub hold: Hold,
    pub grant: Option<Grant>,
}

/// What one call adds to its session's totals.
pub(crate) struct Charge {
    /// Unix milliseconds. Calls that are close in time share this, so a store can keep them as one row.
    pub expires_ms: i64,
    pub amounts: Vec<Amount>,
}

impl Charge {
    /// The first whole second at which it no longer counts.
    pub(super) fn freed_at(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.expires_ms / 1000 + 1).ok()
    }
}

/// So much of one thing, such as 3 of the verb `delete`.
#[derive(Clone)]
pub(crate) struct Amount {
    pub dimension: Dimension,
    pub name: String,
    /// A whole number, held as a real so that no sum overflows. Money is in millionths.
    pub value: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dimension {
    Verb,
    Ability,
    Externality,
    Money,
}

impl Dimension {
    pub(crate) const ALL: [Self; 4] = [Self::Verb, Self::Ability, Self::Externality, Self::Money];
    /// All that the budgets read. Abilities are left out, as the only dimension that can have many names.
    pub(crate) const BUDGETED: [Self; 3] = [Self::Verb, Self::Externality, Self::Money];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|dimension| dimension.as_str() == name)
    }

    /// Its key in a policy's `input.cumulative`, and its name in a store.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Verb => "count_by_verb",
            Self::Ability => "count_by_ability",
            Self::Externality => "count_by_externality",
            Self::Money => "amount_by_currency",
        }
    }
}

/// The times of a hold are whole seconds, as in the contract.
pub(super) fn whole_second(moment: Timestamp) -> Timestamp {
    Timestamp::from_second(moment.as_second()).unwrap_or(moment)
}
