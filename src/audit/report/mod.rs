//! Sums up audit records, in bounded memory: what would break under enforce, and what to do about it.

mod advice;
mod budgets;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::Serialize;

pub(crate) use self::budgets::Limits;
use self::budgets::{Pressure, PressureTally};
use super::recorded_call::{RecordedCall, Stop};
use super::{Outcome, Unfinished, is_bookkeeping};
use crate::decision::{Mode, Verdict, is_a_budget};
use crate::rules::{Proposal, Proposals};
use crate::support::limits::TOOLS_PER_UPSTREAM;
use crate::support::text::clip;

/// For each table. Calls that would need a further row still count in the totals.
const MAX_ROWS: usize = TOOLS_PER_UPSTREAM;
const MAX_NAME_BYTES: usize = 256;
const MAX_OUTCOMES: usize = 64;

#[derive(Debug, Default, Serialize)]
pub(crate) struct Report {
    pub version: u32,
    pub calls: u64,
    /// Calls that were dispatched, and have no final record.
    pub never_ended: u64,
    /// Resources and prompts, which are not among the calls.
    pub readings: u64,
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    /// Whether the latest call was enforced, or the config has since been set to.
    #[serde(skip)]
    pub enforces_now: bool,
    /// Lines that are torn, or are not records in a known format.
    pub skipped_lines: u64,
    /// Calls that observe mode let through and enforce would stop.
    pub would_stop: u64,
    /// Calls that were in fact stopped.
    pub stopped: u64,
    pub modes: BTreeMap<&'static str, u64>,
    pub verdicts: BTreeMap<&'static str, u64>,
    pub outcomes: BTreeMap<String, u64>,
    pub stops: Vec<StopRow>,
    /// Rules that would let the stopped calls run.
    pub proposals: Vec<Proposal>,
    pub unmapped: Vec<UnmappedRow>,
    pub budgets: Vec<Pressure>,
    /// Some table reached its limit of rows.
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct ToolName {
    pub upstream: String,
    pub tool: String,
}

/// What the stopped calls of one row have in common.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct StopKey {
    #[serde(flatten)]
    pub tool: ToolName,
    pub stop: Stop,
    pub rule: String,
    pub mode: Mode,
}

#[derive(Debug, Serialize)]
pub(crate) struct StopRow {
    #[serde(flatten)]
    pub cause: StopKey,
    pub calls: u64,
    pub next_step: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct UnmappedRow {
    #[serde(flatten)]
    pub tool: ToolName,
    /// How its latest call was classified.
    pub tier: String,
    pub calls: u64,
    pub next_step: String,
}

#[derive(Default)]
pub(crate) struct Tally {
    totals: Report,
    /// The calls, and whether the latest was unmapped.
    stops: HashMap<StopKey, (u64, bool)>,
    unmapped: HashMap<ToolName, (u64, String)>,
    proposals: Proposals,
    budgets: PressureTally,
    unfinished: Unfinished<RecordedCall>,
    /// Enforce mode refuses a call that carries any other.
    known_obligations: Vec<String>,
}

impl Tally {
    pub(crate) fn new(limits: Limits, known_obligations: Vec<String>) -> Self {
        let mut tally = Self { known_obligations, ..Self::default() };
        tally.budgets.limits = limits;
        tally
    }

    pub(crate) fn add(&mut self, line: &[u8]) {
        match RecordedCall::parse(line) {
            None => self.totals.skipped_lines += u64::from(!is_bookkeeping(line)),
            Some(call) if call.method.is_some() => self.totals.readings += 1,
            Some(call) => {
                let mut unfinished = std::mem::take(&mut self.unfinished);
                unfinished.add(call, line.len(), |settled| self.count(&settled));
                self.unfinished = unfinished;
            }
        }
    }

    fn count(&mut self, call: &RecordedCall) {
        let name = |text: &str| clip(text, MAX_NAME_BYTES).to_owned();
        let tool = || ToolName { upstream: name(&call.upstream), tool: name(&call.tool) };
        let totals = &mut self.totals;
        let mode = call.exempt_under.unwrap_or(call.mode);
        totals.calls += 1;
        totals.never_ended += u64::from(call.ended(Outcome::Dispatching));
        totals.first = Some(totals.first.map_or(call.time, |first| first.min(call.time)));
        if totals.last <= Some(call.time) {
            (totals.last, totals.enforces_now) = (Some(call.time), mode == Mode::Enforce);
        }
        *totals.modes.entry(mode.as_str()).or_default() += 1;
        *totals.verdicts.entry(call.verdict.map_or("none", Verdict::as_str)).or_default() += 1;
        if totals.outcomes.len() < MAX_OUTCOMES {
            *totals.outcomes.entry(name(&call.outcome)).or_default() += 1;
        }
        if let Some((stop, rule)) = call.stop(&self.known_obligations) {
            *if call.mode == Mode::Observe { &mut totals.would_stop } else { &mut totals.stopped } += 1;
            let is_for_the_call =
                !is_a_budget(rule) && !matches!(rule, "reeflex.policy/frozen" | "reeflex.core/hold_validation");
            if matches!(stop, Stop::Deny | Stop::RequireApproval) && is_for_the_call {
                self.proposals.add(totals.calls, &name(&call.full_name()), &name(rule), &call.causes);
            }
            let cause = StopKey { tool: tool(), stop, rule: name(rule), mode: call.mode };
            totals.truncated |= !count_in(&mut self.stops, cause, call.is_unmapped());
        }
        if call.is_unmapped() {
            totals.truncated |= !count_in(&mut self.unmapped, tool(), name(&call.tier));
        }
        self.budgets.charge(call);
    }

    pub(crate) fn finish(mut self) -> Report {
        std::mem::take(&mut self.unfinished).into_rest().for_each(|call| self.count(&call));
        let stops = busiest_first(self.stops).map(|(cause, (calls, is_unmapped))| {
            let next_step = advice::for_stop(cause.stop, &cause.rule, &cause.tool.upstream, is_unmapped);
            StopRow { cause, calls, next_step }
        });
        let unmapped = busiest_first(self.unmapped).map(|(tool, (calls, tier))| UnmappedRow {
            next_step: advice::map_it(&tool.upstream),
            tool,
            tier,
            calls,
        });
        Report {
            version: 1,
            stops: stops.collect(),
            proposals: self.proposals.finish(),
            unmapped: unmapped.collect(),
            budgets: self.budgets.finish(),
            ..self.totals
        }
    }
}

/// Counts a call and keeps `latest` with it. False if there was no room for its row.
fn count_in<K: Eq + std::hash::Hash, V: Default>(rows: &mut HashMap<K, (u64, V)>, key: K, latest: V) -> bool {
    let has_room = rows.len() < MAX_ROWS || rows.contains_key(&key);
    if has_room {
        let row = rows.entry(key).or_default();
        *row = (row.0 + 1, latest);
    }
    has_room
}

fn busiest_first<K: Ord, V>(rows: HashMap<K, (u64, V)>) -> impl Iterator<Item = (K, (u64, V))> {
    let mut rows: Vec<_> = rows.into_iter().collect();
    rows.sort_by(|(a, (a_calls, _)), (b, (b_calls, _))| (Reverse(a_calls), a).cmp(&(Reverse(b_calls), b)));
    rows.into_iter()
}
