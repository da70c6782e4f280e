//! How much of its budgets a session has used, what a spent one holds, and until when.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ledger::{self, MONEY_SCALE, within};
use super::state::{Account, Amount, Charge, Dimension};
use crate::config::Charging;
use crate::decision::Profile;
use crate::local_core::policy::Budgets;
use crate::local_core::settings::Settings;

#[derive(Debug, Clone)]
pub(crate) struct SessionUse {
    pub session: String,
    /// Money is listed by currency.
    pub budgets: Vec<BudgetUse>,
    /// Money is one of them, as it is one budget.
    pub gauges: Vec<Gauge>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct BudgetUse {
    pub name: String,
    pub used: f64,
    pub limit: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Gauge {
    /// One of [`Budgets::NAMES`].
    pub name: String,
    /// From 1 on, the budget is spent.
    pub share: f64,
    /// Such as "17 of 20", or "3000 of 5000 EUR + 3000 of 5500 USD".
    pub figure: String,
    /// Which calls it holds, if it is spent.
    pub holds: Option<String>,
    /// When a spent budget has room again, if no more is charged.
    pub frees_at: Option<Timestamp>,
}

impl SessionUse {
    pub(crate) fn of(session: String, account: &Account, settings: &Settings) -> Self {
        let budgets = uses(&account.totals, &settings.profile_budgets.extended(&account.extensions));
        let has_profile = settings.profile.is_some_and(|profile| profile != Profile::Strict);
        let only_changes = Charging::is_of_changes(settings.charge, has_profile);
        let gauge = |name: &str| {
            let figures = Vec::from_iter(parts(&budgets, name).map(|part| {
                format!("{} of {}{}", part.used, part.limit, part.name.strip_prefix(name).unwrap_or_default())
            }));
            let share = share(&budgets, name);
            let holds = (share >= 1.0).then(|| held_calls(name, share, only_changes).to_owned());
            let gauge = Gauge { name: name.to_owned(), share, figure: figures.join(" + "), holds, frees_at: None };
            (!figures.is_empty()).then_some(gauge)
        };
        Self { gauges: Budgets::NAMES.into_iter().filter_map(gauge).collect(), budgets, session }
    }

    pub(crate) fn has_spent_budget(&self) -> bool {
        self.gauges.iter().any(|gauge| gauge.holds.is_some())
    }

    /// Works out when each spent budget frees. `charges` are the session's, in the order in which they expire.
    pub(crate) fn foresee(&mut self, charges: &[Charge], account: &Account, settings: &Settings) {
        let limits = settings.profile_budgets.extended(&account.extensions);
        for gauge in self.gauges.iter_mut().filter(|gauge| gauge.holds.is_some()) {
            let is_spent_after = |expired: &usize| {
                let left = ledger::totals(charges.get(expired + 1..).unwrap_or_default());
                share(&uses(&left, &limits), &gauge.name) >= 1.0
            };
            let freeing = charges.get(Vec::from_iter(0..charges.len()).partition_point(is_spent_after));
            gauge.frees_at = freeing.and_then(Charge::freed_at);
        }
    }
}

fn uses(totals: &[Amount], limits: &Budgets) -> Vec<BudgetUse> {
    let counted = |budget: &str, limit, dimension, only: Option<&str>| {
        let matching = within(totals, dimension).filter(|total| only.is_none_or(|only| only == total.name));
        BudgetUse { name: budget.to_owned(), used: matching.fold(0.0, |used, total| used + total.value), limit }
    };
    let counts = [
        counted("objects_touched", limits.objects_touched, Dimension::Verb, None),
        counted("deletions", limits.deletions, Dimension::Verb, Some("delete")),
        counted("external_sends", limits.external_sends, Dimension::Externality, Some("outbound")),
    ];
    let money = within(totals, Dimension::Money).map(|total| BudgetUse {
        name: format!("money {}", total.name),
        used: total.value / MONEY_SCALE,
        limit: limits.money.get(&total.name).copied().unwrap_or(limits.money_in_other_currencies),
    });
    counts.into_iter().chain(money).collect()
}

fn parts<'a>(uses: &'a [BudgetUse], budget: &'a str) -> impl Iterator<Item = &'a BudgetUse> {
    uses.iter().filter(move |each| each.name.starts_with(budget))
}

/// Each currency spends its share of one budget. A limit of 0 is spent from the start.
fn share(uses: &[BudgetUse], budget: &str) -> f64 {
    parts(uses, budget).map(|part| if part.limit == 0 { 1.0 + part.used } else { part.used / part.limit as f64 }).sum()
}

/// As the base policy has it: where every call is charged, a budget that is overspent holds everything.
fn held_calls(budget: &str, share: f64, only_changes: bool) -> &'static str {
    match budget {
        "objects_touched" if only_changes => "every call but reads",
        _ if !only_changes && (share > 1.0 || budget == "objects_touched") => "every call, reads too",
        "deletions" => "calls that delete",
        "external_sends" => "calls that send something out",
        _ => "calls that move money",
    }
}
