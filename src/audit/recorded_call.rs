//! A record as reports, replays and searches read it, and what enforce mode does with that call.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::body::Approver;
use super::format::VERSION;
use super::outcome::{Outcome, UNROUTED};
use crate::decision::obligation::RATE_LIMIT;
use crate::decision::{Axes, Environment, Facts, Mode, Profile, Then, Verb, Verdict, is_a_budget, is_for_our_rule};
use crate::rules::Cause;

#[derive(Deserialize)]
pub(crate) struct RecordedCall {
    pub version: u32,
    pub time: Timestamp,
    pub agent: RecordedAgent,
    pub mode: Mode,
    /// Present if it is not a tool call, but the reading of the resource or prompt that `tool` names.
    pub method: Option<String>,
    pub tool: String,
    pub outcome: String,
    #[serde(default)]
    pub upstream: String,
    #[serde(default)]
    pub tier: String,
    #[serde(default)]
    pub nonce: String,
    #[serde(default)]
    pub rule: String,
    #[serde(default)]
    pub count: u64,
    #[serde(default)]
    pub obligations: Vec<String>,
    pub verb: Option<Verb>,
    pub environment: Option<Environment>,
    pub axes: Option<Axes>,
    pub amount: Option<serde_json::Number>,
    pub currency: Option<String>,
    pub verdict: Option<Verdict>,
    pub detail: Option<String>,
    pub would_refuse: Option<String>,
    pub exempt_under: Option<Mode>,
    pub parent_decision_id: Option<String>,
    pub hold_id: Option<String>,
    pub grant_id: Option<String>,
    #[serde(default)]
    pub approved_by: Vec<Approver>,
    #[serde(default)]
    pub unprefixed: bool,
    #[serde(default)]
    pub facts: Facts,
    #[serde(default)]
    pub causes: Vec<Cause>,
    #[serde(default)]
    pub groups: Vec<String>,
    pub ruling: Option<RecordedRuling>,
    pub arguments: Option<Box<RawValue>>,
    #[serde(default)]
    pub arguments_masked: bool,
    #[serde(default)]
    pub arguments_shortened: bool,
}

#[derive(Deserialize)]
pub(crate) struct RecordedRuling {
    pub profile: Profile,
    pub rule: Option<String>,
    pub then: Option<Then>,
    #[serde(default)]
    pub workspace: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct RecordedAgent {
    #[serde(default)]
    pub id: String,
    pub on_behalf_of: Option<String>,
    pub session_id: String,
}

/// How a call is stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stop {
    Deny,
    RequireApproval,
    Guard,
    Obligation,
    NoVerdict,
}

impl RecordedCall {
    pub(crate) fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice::<Self>(line).ok().filter(|call| call.version <= VERSION)
    }

    pub(crate) fn full_name(&self) -> String {
        let is_whole = self.unprefixed || self.method.is_some() || self.upstream.is_empty();
        if is_whole { self.tool.clone() } else { format!("{}__{}", self.upstream, self.tool) }
    }

    /// The name of the gateway's rule, if that says `then`.
    pub(crate) fn ruled(&self, then: Then) -> Option<&str> {
        self.ruling.as_ref().filter(|ruling| ruling.then == Some(then))?.rule.as_deref()
    }

    pub(crate) fn has_profile(&self) -> bool {
        self.ruling.as_ref().is_some_and(|ruling| ruling.profile != Profile::Strict)
    }

    /// What the rules and the policy made of the call itself. `None` if a budget, a freeze or a fault decided.
    pub(crate) fn judgement(&self) -> Option<Then> {
        match self.stop(&[]) {
            Some((_, rule)) if is_a_budget(rule) || rule == "reeflex.policy/frozen" => None,
            // A retry tells only that the call was held for some reason.
            _ if self.parent_decision_id.is_some() || self.rule == "reeflex.core/hold_validation" => {
                (!self.causes.is_empty() || self.axes.is_some_and(Axes::are_drastic)).then_some(Then::Hold)
            }
            Some((Stop::Deny, _)) => Some(Then::Deny),
            Some((Stop::RequireApproval, _)) => Some(Then::Hold),
            Some((Stop::Guard | Stop::NoVerdict, _)) => None,
            Some((Stop::Obligation, _)) | None => self.verdict.map(|_| Then::Allow),
        }
    }

    pub(crate) fn ended(&self, outcome: Outcome) -> bool {
        self.outcome == outcome.as_str()
    }

    pub(crate) fn is_unmapped(&self) -> bool {
        !self.tier.is_empty() && !self.tier.starts_with("mapping") && !self.tier.starts_with("sql")
    }

    /// How enforce mode stops this call, and by which rule, guard or obligation.
    pub(crate) fn stop(&self, known_obligations: &[String]) -> Option<(Stop, &str)> {
        let detail = self.detail.as_deref().unwrap_or_default();
        let is_ours = is_for_our_rule(&self.rule) || self.rule == "reeflex.core/hold_validation";
        let holder = self.ruled(Then::Hold).filter(|_| is_ours).unwrap_or(&self.rule);
        match self.verdict {
            _ if self.exempt_under.is_some() => None,
            _ if self.ruled(Then::Deny).is_some() => Some((Stop::Deny, self.ruled(Then::Deny)?)),
            _ if self.would_refuse.as_deref() == Some(RATE_LIMIT) => Some((Stop::Obligation, RATE_LIMIT)),
            _ if self.would_refuse.is_some() => Some((Stop::Guard, self.would_refuse.as_deref()?)),
            // Core words "still held" as a deny.
            _ if self.ended(Outcome::Held) => Some((Stop::RequireApproval, holder)),
            _ if self.ended(Outcome::GuardRefused) => Some((Stop::Guard, detail)),
            _ if self.ended(Outcome::ObligationRefused) => Some((Stop::Obligation, detail)),
            Some(Verdict::Deny) => Some((Stop::Deny, &self.rule)),
            Some(Verdict::RequireApproval) => Some((Stop::RequireApproval, holder)),
            Some(Verdict::Allow) if self.mode == Mode::Observe => {
                let unknown = self.obligations.iter().find(|name| !known_obligations.contains(name));
                unknown.map(|name| (Stop::Obligation, name.as_str()))
            }
            Some(Verdict::Allow) => None,
            // An observed call is dispatched before its verdict comes.
            None if self.outcome == UNROUTED || self.ended(Outcome::Cancelled) || self.ended(Outcome::Dispatching) => {
                None
            }
            None => Some((Stop::NoVerdict, "")),
        }
    }
}
