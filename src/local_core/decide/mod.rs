//! One decision, as a pure function from loaded state to a verdict and its writes.
//!
//! The order is the freeze, a rejection, a claimed approval, a rule's `deny`, the policy with its budgets, a grant,
//! and a rule's `hold`. The time and any new ids are inputs.

mod approval;
mod call;
mod hold_limit;
mod identity;
mod ledger;
mod quorum;
mod resolve;
mod state;
#[cfg(test)]
mod tests;
mod usage;
mod verdict;
mod words;

use jiff::{SignedDuration, Timestamp};

pub(crate) use self::call::Call;
pub(crate) use self::hold_limit::{apply_hold_limit, has_room, owner_of};
pub(crate) use self::identity::is_actor;
pub(crate) use self::resolve::{Credential, resolve};
use self::state::whole_second;
pub(crate) use self::state::{Account, Amount, Charge, Dimension, Freeze, Loaded, Needs, Resolved, Writes};
pub(crate) use self::usage::{Gauge, SessionUse};
use super::failure::Failure;
use super::policy::{Policy, load_folder};
use super::settings::Settings;
use crate::config::Charging;
use crate::decision::{Decision, Hold, HoldStatus, Profile, Ruling, Verb, Verdict, is_a_budget};

/// All that a decision depends on, apart from the call and the store.
pub(crate) struct Rules {
    pub settings: Settings,
    pub policy: Policy,
}

#[derive(Default)]
pub(crate) struct NewIds {
    pub decision: String,
    /// Used only if the call is held.
    pub hold: String,
}

impl Rules {
    pub(crate) fn new(settings: Settings) -> crate::support::error::Result<Self> {
        let budgets = [&settings.budgets, &settings.profile_budgets];
        let policy = match &settings.policy_dir {
            Some(folder) => load_folder(folder, budgets)?,
            None => Policy::base(budgets)?,
        };
        Ok(Self { settings, policy })
    }

    /// The call's ruling, if it was made under the profile that this core's operator has named.
    fn honoured<'a>(&self, call: &'a Call) -> Option<&'a Ruling> {
        call.ruling.as_ref().filter(|ruling| Some(ruling.profile) == self.settings.profile)
    }

    pub(crate) fn has_profile(&self, call: &Call) -> bool {
        self.honoured(call).is_some_and(|ruling| ruling.profile != Profile::Strict)
    }

    /// Whether budgets count and hold only changes that run.
    pub(crate) fn charges_only_changes(&self, call: &Call) -> bool {
        Charging::is_of_changes(self.settings.charge, self.has_profile(call))
    }

    fn charge(&self, call: &Call, verdict: Verdict, now: Timestamp) -> Option<Charge> {
        let is_free = self.charges_only_changes(call) && (call.verb == Verb::Read || verdict != Verdict::Allow);
        (!is_free).then(|| ledger::charge(call, self.has_profile(call), self.settings.window_seconds, now))
    }

    pub(crate) fn needs(&self, call: &Call, nonce: Option<String>) -> Needs {
        let is_ours = call.is_enforced_by_us();
        let claimed_hold = call.claims_approval().then(|| call.claimed("hold_id").unwrap_or_default().to_owned());
        let totals: &[Dimension] = match claimed_hold {
            Some(_) if !is_ours => &[],
            _ if self.policy.is_custom => &Dimension::ALL,
            None if call.verb == Verb::Read && self.charges_only_changes(call) => &[],
            _ => &Dimension::BUDGETED,
        };
        let may_be_granted = is_ours && call.envelope["context"]["kind"].is_object();
        Needs {
            session: call.session().to_owned(),
            nonce,
            freeze: call.verb != Verb::Read,
            totals,
            longest_charge_ms: ledger::longest_charge_ms(self.settings.window_seconds),
            claimed_hold,
            rejections_of: is_ours.then(|| call.text("target", "arguments_sha256")).flatten(),
            grants_of: may_be_granted.then(|| call.text("agent", "id").zip(call.text("action", "ability"))).flatten(),
        }
    }

    pub(crate) fn decide(&self, call: &Call, loaded: Loaded, ids: NewIds) -> Result<(Decision, Writes), Failure> {
        if call.verb != Verb::Read && (self.settings.frozen || loaded.is_frozen) {
            Ok((frozen(ids.decision), Writes::default()))
        } else if let Some(rejected) = approval::rejection_of(call, &loaded.rejections) {
            let hold_id = Some(rejected.id.clone());
            Ok((Decision { hold_id, ..hold_failure(ids.decision, "rejected") }, Writes::default()))
        } else if let Some(hold) = self.outdated_hold(call, &loaded) {
            let released_hold = Some(hold.id.clone());
            Ok((hold_failure(ids.decision, "expired"), Writes { released_hold, ..Writes::default() }))
        } else if call.claims_approval() {
            Ok(self.spend_approval(call, loaded, ids.decision))
        } else {
            self.apply_policy(call, &loaded, ids)
        }
    }

    /// The claimed hold, if it must end so that its call is decided afresh.
    fn outdated_hold<'a>(&self, call: &Call, loaded: &'a Loaded) -> Option<&'a Hold> {
        let too_weak = loaded.claimed_hold.as_ref().filter(|hold| approval::asks_too_few(hold, call));
        too_weak.or_else(|| self.needless_hold(call, loaded))
    }

    /// The claimed hold, if it is pending though its call would run by now, since its budget has room or a grant covers it.
    fn needless_hold<'a>(&self, call: &Call, loaded: &'a Loaded) -> Option<&'a Hold> {
        let hold = loaded.claimed_hold.as_ref().filter(|hold| hold.status == HoldStatus::Pending)?;
        let may_be_needless = call.is_enforced_by_us() && (is_a_budget(&hold.rule_id) || !loaded.grants.is_empty());
        let held = may_be_needless.then(|| Call::held_by(hold))??;
        let answer = self.verdict_with_grants(&held, &loaded.account, &loaded.grants).ok()?;
        (answer.verdict == Verdict::Allow && (is_a_budget(&hold.rule_id) || answer.grant_id.is_some())).then_some(hold)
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
            Err(why) => return (hold_failure(id, why), Writes::default()),
        };
        let allowed = Decision {
            parent_decision_id: call.claimed("parent_decision_id").map(str::to_owned).or(hold.decision_id.clone()),
            approved_by: hold.approved_by(),
            approved_by_verified: Some(hold.decided_by_verified),
            ..decision(id, Verdict::Allow, "reeflex.policy/approved_resubmission", "a person approved this call")
        };
        let writes = Writes {
            charge: self.charge(call, Verdict::Allow, now),
            changed_hold: Some(Hold { status: HoldStatus::Consumed, consumed_ts: Some(whole_second(now)), ..hold }),
            ..Writes::default()
        };
        (allowed, writes)
    }

    fn apply_policy(&self, call: &Call, loaded: &Loaded, ids: NewIds) -> Result<(Decision, Writes), Failure> {
        let Decision { verdict, rule, reason, obligations, grant_id, .. } =
            self.verdict_with_grants(call, &loaded.account, &loaded.grants)?;
        // A policy chooses the verdict, never the ids.
        let mut decided = Decision { obligations, grant_id, ..decision(ids.decision, verdict, rule, reason) };
        if let Some(grant) = loaded.grants.iter().find(|grant| decided.grant_id.as_ref() == Some(&grant.id)) {
            let (name, is_verified) = crate::decision::decider::unmarked(&grant.granted_by);
            (decided.approved_by, decided.approved_by_verified) = (vec![name.to_owned()], Some(is_verified));
        }
        let charge = self.charge(call, verdict, loaded.now);
        let mut writes = Writes { charge, used_grant: decided.grant_id.clone(), ..Writes::default() };
        if verdict == Verdict::RequireApproval {
            let hold = writes.new_hold.insert(self.new_hold(ids.hold, call, &decided, loaded.now));
            (decided.hold_id, decided.expires_ts) = (Some(hold.id.clone()), Some(hold.expires_ts.to_string()));
        }
        Ok((decided, writes))
    }

    fn new_hold(&self, id: String, call: &Call, decided: &Decision, now: Timestamp) -> Hold {
        let mut envelope = call.envelope.clone();
        // The contract has no field for these. `provenance` is ours, so no adapter can forge them.
        envelope["provenance"]["obligations"] = decided.obligations.clone().into();
        envelope["provenance"]["held_because"] = decided.reason.as_str().into();
        let created_ts = whole_second(now);
        let lifetime = SignedDuration::from_secs(self.settings.hold_ttl_seconds.into());
        let expires_ts = created_ts.checked_add(lifetime).unwrap_or(created_ts);
        Hold { envelope_hash: call.hash(), ..Hold::pending(id, envelope, decided, created_ts, expires_ts) }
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
        grant_id: None,
        approved_by: Vec::new(),
        approved_by_verified: None,
    }
}

pub(crate) fn frozen(id: String) -> Decision {
    decision(id, Verdict::Deny, "reeflex.policy/frozen", "frozen by operator")
}

fn hold_failure(id: String, why: &str) -> Decision {
    decision(id, Verdict::Deny, "reeflex.core/hold_validation", format!("reeflex_hold_{why}"))
}
