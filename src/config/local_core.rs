//! `local_core:`, the budgets and the policy of the bundled core.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::anchored;
use crate::decision::Profile;
use crate::support::error::Result;

/// Settings of the bundled core.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LocalCoreSection {
    #[serde(default)]
    pub budgets: Budgets,
    /// A folder of Rego files that replaces the base policy.
    pub policy_dir: Option<PathBuf>,
    /// What budgets count and hold. The default is `all`, and a profile implies `changes`.
    pub charge: Option<Charging>,
    /// The profile whose budgets and `allow` rules the core honours. It is no key of this section.
    #[serde(skip)]
    pub profile: Option<Profile>,
    /// The file's own `state_dir`, which is no key of this section either.
    #[serde(skip)]
    pub state_dir: Option<PathBuf>,
}

impl LocalCoreSection {
    pub(super) fn anchored(mut self, base: &Path) -> Result<Self> {
        self.policy_dir = anchored(self.policy_dir, base, "local_core.policy_dir")?;
        Ok(self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Charging {
    /// Every call, whatever its verdict.
    All,
    /// Only changes that run.
    Changes,
}

impl Charging {
    /// `chosen` is `local_core.charge`, which outranks what a profile implies.
    pub(crate) fn is_of_changes(chosen: Option<Self>, has_profile: bool) -> bool {
        chosen.map_or(has_profile, |chosen| chosen == Self::Changes)
    }
}

/// What one session may do within the window before its calls are held.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Budgets {
    pub objects_touched: Option<u64>,
    pub deletions: Option<u64>,
    pub external_sends: Option<u64>,
    pub money: Option<MoneyBudget>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "money is a whole amount, or a map from currency to whole amount")]
pub(crate) enum MoneyBudget {
    /// One limit, in major units, for every currency.
    Each(NonZeroU64),
    /// Limits in major units by currency code. Others keep their defaults.
    ByCurrency(BTreeMap<String, NonZeroU64>),
}
