//! One decision, as a pure function from loaded state to a verdict and its writes.
//!
//! The order is the freeze, then a claimed approval, then the policy. The time and any new ids are inputs.

mod approval;
mod call;
mod identity;
mod ledger;
mod resolve;
mod state;
#[cfg(test)]
mod tests;
mod words;

use jiff::{SignedDuration, Timestamp};

pub(crate) use self::call::Call;
pub(crate) use self::ledger::SessionUse;
pub(crate) use self::resolve::{Credential, resolve};
use self::state::whole_second;
pub(crate) use self::state::{Amount, Charge, Dimension, Loaded, Needs, Writes};
use super::failure::Failure;
use super::policy::Policy;
use super::settings::Settings;
use crate::decision::{Decision, Hold, HoldStatus, Verb, Verdict};

/// All that a decision depends on, apart from the call and the store.
pub(crate) struct Rules {
    pub settings: Settings,
    pub policy: Policy,
}

pub(crate) struct NewIds {
    pub decision: String,
    /// Used only if the call is held.
    pub hold: String,
}

impl Rules {
    pub(crate) fn needs(&self, call: &Call) -> Needs {
        let claimed_hold = call.claims_approval().then(|| call.claimed("hold_id").unwrap_or_default().to_owned());
        let totals: &[Dimension] = match claimed_hold {
            Some(_) => &[],
            None if self.policy.is_custom => &Dimension::ALL,
            None => &Dimension::BUDGETED,
        };
        Needs { session: call.session().to_owned(), freeze: call.verb != Verb::Read, totals, claimed_hold }
    }

    pub(crate) fn decide(&self, call: Call, loaded: Loaded, ids: NewIds) -> Result<(Decision, Writes), Failure> {
        if call.verb != Verb::Read && (self.settings.frozen || loaded.is_frozen) {
            let frozen = decision(ids.decision, Verdict::Deny, "reeflex.policy/frozen", "frozen by operator");
            Ok((frozen, Writes::default()))
        } else if call.claims_approval() {
            Ok(self.spend_approval(&call, loaded, ids.decision))
        } else {
            self.apply_policy(call, &loaded, ids)
        }
    }

    /// The store keeps the hold locked until the writes are committed, so only one retry can pass.
    fn spend_approval(&self, call: &Call, loaded: Loaded, id: String) -> (Decision, Writes) {
        let now = loaded.now;
        let covering = loaded
            .claimed_hold
            .ok_or("not_found")
            .and_then(|hold| approval::objection(&hold, call, now).map_or(Ok(hold), Err));
        let hold = match covering {
            Ok(hold) => hold,
            Err(why) => {
                let denied = decision(id, Verdict::Deny, "reeflex.core/hold_validation", format!("reeflex_hold_{why}"));
                return (denied, Writes::default());
            }
        };
        let allowed = Decision {
            parent_decision_id: call.claimed("parent_decision_id").map(str::to_owned).or(hold.decision_id.clone()),
            ..decision(id, Verdict::Allow, "reeflex.policy/approved_resubmission", "a person approved this call")
        };
        let writes = Writes {
            charge: Some(ledger::charge(call, self.settings.window_seconds, now)),
            changed_hold: Some(Hold { status: HoldStatus::Consumed, consumed_ts: Some(whole_second(now)), ..hold }),
            new_hold: None,
        };
        (allowed, writes)
    }

    /// The call is charged whatever the verdict, as on reeflex-core.
    fn apply_policy(&self, call: Call, loaded: &Loaded, ids: NewIds) -> Result<(Decision, Writes), Failure> {
        let window = self.settings.window_seconds;
        let Decision { verdict, rule, reason, obligations, .. } = self
            .policy
            .evaluate(&call.envelope, &ledger::cumulative(&loaded.totals, window))
            .map_err(|cause| Failure::new(500, "fail_closed", format!("the policy failed: {cause}")))?;
        // A policy chooses the verdict, never the ids.
        let mut decided = Decision { obligations, ..decision(ids.decision, verdict, rule, reason) };
        let mut writes = Writes { charge: Some(ledger::charge(&call, window, loaded.now)), ..Writes::default() };
        if verdict == Verdict::RequireApproval {
            let hold = writes.new_hold.insert(self.new_hold(ids.hold, call, &decided, loaded.now));
            (decided.hold_id, decided.expires_ts) = (Some(hold.id.clone()), Some(hold.expires_ts.to_string()));
        }
        Ok((decided, writes))
    }

    fn new_hold(&self, id: String, mut call: Call, decided: &Decision, now: Timestamp) -> Hold {
        // The contract has no field for why a call was held. `provenance` is ours, so no adapter can forge it.
        call.envelope["provenance"]["held_because"] = decided.reason.as_str().into();
        let created_ts = whole_second(now);
        let lifetime = SignedDuration::from_secs(self.settings.hold_ttl_seconds.into());
        Hold {
            id,
            status: HoldStatus::Pending,
            envelope_hash: call.hash(),
            envelope: call.envelope,
            rule_id: decided.rule.clone(),
            decision_id: decided.decision_id.clone(),
            created_ts,
            expires_ts: created_ts.checked_add(lifetime).unwrap_or(created_ts),
            decided_by: None,
            decided_by_verified: false,
            decided_ts: None,
            reason: None,
            consumed_ts: None,
        }
    }
}

pub(crate) fn decision(id: String, verdict: Verdict, rule: impl Into<String>, reason: impl Into<String>) -> Decision {
    Decision {
        verdict,
        reason: reason.into(),
        rule: rule.into(),
        obligations: Vec::new(),
        decision_id: Some(id),
        hold_id: None,
        expires_ts: None,
        parent_decision_id: None,
    }
}
