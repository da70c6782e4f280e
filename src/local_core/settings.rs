//! What an operator can choose about the bundled core.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub state_dir: PathBuf,
    /// Replaces the base policy.
    pub policy_dir: Option<PathBuf>,
    pub budgets: Budgets,
    pub window_seconds: u32,
    pub hold_ttl_seconds: u32,
    /// Freezes this process, whatever the database says.
    pub frozen: bool,
    /// The principal types that may resolve holds, by a rule's short name or `default`.
    pub resolver_types: BTreeMap<String, Vec<String>>,
}

/// What one session may do within the window. Policies read it as `input.budgets`.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Budgets {
    pub deletions: u64,
    pub external_sends: u64,
    pub objects_touched: u64,
    /// In major units, by currency code.
    pub money: BTreeMap<String, u64>,
    pub money_in_other_currencies: u64,
}

impl Default for Budgets {
    fn default() -> Self {
        let money = [("EUR", 5000), ("USD", 5500), ("GBP", 4300), ("CHF", 4700), ("JPY", 800_000)];
        Self {
            deletions: 20,
            external_sends: 50,
            objects_touched: 200,
            money: money.map(|(currency, limit)| (currency.to_owned(), limit)).into(),
            money_in_other_currencies: 5000,
        }
    }
}

impl Budgets {
    pub(super) fn money_limit(&self, currency: &str) -> u64 {
        self.money.get(currency).copied().unwrap_or(self.money_in_other_currencies)
    }
}
