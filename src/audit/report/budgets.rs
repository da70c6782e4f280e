//! How close each session came to its budgets in its busiest hour.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use serde::Serialize;

use crate::audit::recorded_call::RecordedCall;
use crate::config::Charging;
use crate::decision::{Externality, Profile, Verb, Verdict};
use crate::local_core::policy::Budgets;

const WINDOW_MINUTES: i64 = 60;
/// Past this many, sessions that are neither among the latest nor among the busiest are forgotten.
const MAX_SESSIONS: usize = 10_000;
const MAX_ROWS: usize = 100;
const MONEY_LIMIT: f64 = 5000.0;

/// One figure for each of [`Budgets::NAMES`].
type Spending = [f64; Budgets::NAMES.len()];

/// The budgets that the operator has changed from the base policy's.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Limits {
    pub objects_touched: Option<u64>,
    pub deletions: Option<u64>,
    pub external_sends: Option<u64>,
    pub charge: Option<Charging>,
    /// The core is known not to be the bundled one, so a profile changes no budget.
    pub is_remote: bool,
}

impl Limits {
    fn in_force(self, profile: Profile) -> Spending {
        let base = Budgets::of(profile);
        // A limit of zero would have no share to show.
        let limit = |chosen: Option<u64>, base| chosen.unwrap_or(base).max(1) as f64;
        [
            limit(self.objects_touched, base.objects_touched),
            limit(self.deletions, base.deletions),
            limit(self.external_sends, base.external_sends),
            MONEY_LIMIT,
        ]
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Pressure {
    pub session_id: String,
    pub budget: &'static str,
    /// The most that was used within one window. Money is scaled to the limit for euros.
    pub peak: u64,
    pub limit: u64,
    pub next_step: Option<String>,
}

impl Pressure {
    pub(crate) fn share(&self) -> f64 {
        self.peak as f64 / self.limit as f64
    }
}

#[derive(Default)]
pub(super) struct PressureTally {
    pub limits: Limits,
    sessions: HashMap<String, Session>,
    calls: u64,
}

#[derive(Default)]
struct Session {
    minutes: VecDeque<(i64, Spending)>,
    peak: Spending,
    last_call: u64,
    has_profile: bool,
}

impl PressureTally {
    pub(super) fn charge(&mut self, call: &RecordedCall) {
        // Core charges what it denies or holds too, but not a retry that fails.
        if call.verdict.is_none() || call.rule == "reeflex.core/hold_validation" {
            return;
        }
        let has_profile = call.has_profile() && !self.limits.is_remote;
        let only_changes = Charging::is_of_changes(self.limits.charge, has_profile);
        if only_changes && (call.verb == Some(Verb::Read) || call.verdict != Some(Verdict::Allow)) {
            return;
        }
        if self.sessions.len() >= MAX_SESSIONS {
            self.forget_quiet_sessions();
        }
        self.calls += 1;
        let session = self.sessions.entry(call.agent.session_id.clone()).or_default();
        (session.last_call, session.has_profile) = (self.calls, has_profile);
        session.charge(call.time.as_second() / 60, cost(call, has_profile));
    }

    fn forget_quiet_sessions(&mut self) {
        let mut ranked: Vec<_> = self.sessions.values().collect();
        ranked.sort_unstable_by_key(|session| Reverse(session.last_call));
        if let Some(older) = ranked.get_mut(MAX_SESSIONS / 2..) {
            older.sort_unstable_by(|a, b| b.pressure(self.limits).total_cmp(&a.pressure(self.limits)));
        }
        let kept: HashSet<_> =
            ranked.iter().take(MAX_SESSIONS / 2 + MAX_ROWS).map(|session| session.last_call).collect();
        self.sessions.retain(|_, session| kept.contains(&session.last_call));
    }

    pub(super) fn finish(self) -> Vec<Pressure> {
        let mut rows = Vec::new();
        for (session_id, session) in self.sessions {
            let budgets = Budgets::NAMES.into_iter().zip(session.limits(self.limits));
            for ((budget, limit), peak) in budgets.zip(session.peak).filter(|(_, peak)| *peak > 0.0) {
                let next_step = (peak > 0.8 * limit).then(|| {
                    format!(
                        "If this is normal work, raise {budget}: in local_core.budgets, or in reeflex-core's policy."
                    )
                });
                let (peak, limit) = (peak.ceil() as u64, limit as u64);
                rows.push(Pressure { session_id: session_id.clone(), budget, peak, limit, next_step });
            }
        }
        rows.sort_by(|a, b| b.share().total_cmp(&a.share()).then_with(|| a.session_id.cmp(&b.session_id)));
        rows.truncate(MAX_ROWS);
        rows
    }
}

impl Session {
    fn charge(&mut self, minute: i64, cost: Spending) {
        self.minutes.retain(|(earlier, _)| (minute - earlier).abs() < WINDOW_MINUTES);
        match self.minutes.iter_mut().rfind(|(earlier, _)| *earlier == minute) {
            Some((_, used)) => *used = sum(*used, cost),
            None => self.minutes.push_back((minute, cost)),
        }
        let total = self.minutes.iter().fold(Spending::default(), |total, (_, used)| sum(total, *used));
        self.peak = std::array::from_fn(|budget| self.peak[budget].max(total[budget]));
    }

    fn limits(&self, chosen: Limits) -> Spending {
        chosen.in_force(if self.has_profile { Profile::Workstation } else { Profile::Strict })
    }

    fn pressure(&self, limits: Limits) -> f64 {
        self.peak.iter().zip(self.limits(limits)).map(|(peak, limit)| peak / limit).fold(0.0, f64::max)
    }
}

fn sum(a: Spending, b: Spending) -> Spending {
    std::array::from_fn(|budget| a[budget] + b[budget])
}

fn cost(call: &RecordedCall, has_profile: bool) -> Spending {
    let can_be_a_send = !has_profile || call.verb != Some(Verb::Execute);
    let count_if = |applies: bool| if applies { call.count as f64 } else { 0.0 };
    let currency_limit = match call.currency.as_deref().map(str::to_uppercase).as_deref() {
        Some("USD") => 5500.0,
        Some("GBP") => 4300.0,
        Some("CHF") => 4700.0,
        Some("JPY") => 800_000.0,
        _ => MONEY_LIMIT,
    };
    let amount = call.amount.as_ref().and_then(|amount| amount.as_f64()).unwrap_or(0.0);
    [
        count_if(true),
        count_if(call.verb == Some(Verb::Delete)),
        count_if(can_be_a_send && call.axes.is_some_and(|axes| axes.externality == Externality::Outbound)),
        amount.abs() * MONEY_LIMIT / currency_limit,
    ]
}
