//! A record as the report reads it, and what enforce mode does with that call.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::audit::Outcome;
use crate::audit::record::UNROUTED;
use crate::decision::obligation::RATE_LIMIT;
use crate::decision::{Axes, Mode, Verb, Verdict};

#[derive(Deserialize)]
pub(super) struct RecordedCall {
    pub version: u32,
    pub time: Timestamp,
    pub agent: RecordedAgent,
    pub mode: Mode,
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
    pub axes: Option<Axes>,
    pub amount: Option<serde_json::Number>,
    pub currency: Option<String>,
    pub verdict: Option<Verdict>,
    pub detail: Option<String>,
    pub would_refuse: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct RecordedAgent {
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
    pub(super) fn ended(&self, outcome: Outcome) -> bool {
        self.outcome == outcome.as_str()
    }

    pub(super) fn is_unmapped(&self) -> bool {
        !self.tier.is_empty() && !self.tier.starts_with("mapping") && !self.tier.starts_with("sql")
    }

    /// How enforce mode stops this call, and by which rule, guard or obligation.
    pub(super) fn stop(&self, known_obligations: &[String]) -> Option<(Stop, &str)> {
        let detail = self.detail.as_deref().unwrap_or_default();
        match self.verdict {
            _ if self.would_refuse.as_deref() == Some(RATE_LIMIT) => Some((Stop::Obligation, RATE_LIMIT)),
            _ if self.would_refuse.is_some() => Some((Stop::Guard, self.would_refuse.as_deref()?)),
            // Core words "still held" as a deny.
            _ if self.ended(Outcome::Held) => Some((Stop::RequireApproval, &self.rule)),
            _ if self.ended(Outcome::GuardRefused) => Some((Stop::Guard, detail)),
            _ if self.ended(Outcome::ObligationRefused) => Some((Stop::Obligation, detail)),
            Some(Verdict::Deny) => Some((Stop::Deny, &self.rule)),
            Some(Verdict::RequireApproval) => Some((Stop::RequireApproval, &self.rule)),
            Some(Verdict::Allow) if self.mode == Mode::Observe => {
                let unknown = self.obligations.iter().find(|name| !known_obligations.contains(name));
                unknown.map(|name| (Stop::Obligation, name.as_str()))
            }
            Some(Verdict::Allow) => None,
            None if self.outcome == UNROUTED || self.ended(Outcome::Cancelled) => None,
            None => Some((Stop::NoVerdict, "")),
        }
    }
}
