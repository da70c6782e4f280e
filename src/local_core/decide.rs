//! One decision, inside one transaction: the freeze, then a claimed approval, then the policy.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, Result};

use super::call::Call;
use super::policy::Policy;
use super::refusal::Refusal;
use super::{Settings, freeze, holds, identity, ledger};
use crate::decision::{Decision, Hold, HoldStatus, Principal, Verb, Verdict};
use crate::support::secret::random_hex;

/// The most rows of each table that one decision prunes.
const PRUNE_ROWS: u16 = 128;

pub(super) struct Decider {
    settings: Arc<Settings>,
    policy: Mutex<Policy>,
    /// The last second in which nothing was left to prune.
    pruned_at: AtomicI64,
}

impl Decider {
    pub(super) fn new(settings: Arc<Settings>) -> crate::support::error::Result<Self> {
        Ok(Self { policy: Mutex::new(Policy::load(&settings)?), settings, pruned_at: AtomicI64::new(0) })
    }

    pub(super) fn decide(
        &self,
        database: &Connection,
        call: Call,
        now: Timestamp,
    ) -> Result<Result<Decision, Refusal>> {
        self.prune(database, now)?;
        if call.verb != Verb::Read && (self.settings.frozen || freeze::current(database)?.is_some()) {
            return Ok(Ok(decision(Verdict::Deny, "reeflex.policy/frozen", "frozen by operator")));
        }
        if call.claims_approval() {
            return self.spend_approval(database, &call, now).map(Ok);
        }
        let window = self.settings.window_seconds;
        let mut policy = self.policy.lock();
        let cumulative = ledger::cumulative(database, call.session(), window, policy.is_custom(), now)?;
        let mut decided = match policy.evaluate(&call.envelope, &cumulative) {
            // A policy chooses the verdict, never the ids.
            Ok(Decision { verdict, rule, reason, obligations, .. }) => {
                Decision { obligations, ..decision(verdict, rule, reason) }
            }
            Err(cause) => return Ok(Err(Refusal::new(500, "fail_closed", format!("the policy failed: {cause}")))),
        };
        ledger::charge(database, &call, window, now)?;
        if decided.verdict == Verdict::RequireApproval {
            let (id, expires) = holds::create(database, call, &decided, self.settings.hold_ttl_seconds, now)?;
            (decided.hold_id, decided.expires_ts) = (Some(id), Some(expires.to_string()));
        }
        Ok(Ok(decided))
    }

    /// The transaction holds the write lock from the check to the update, so only one retry can pass.
    fn spend_approval(&self, database: &Connection, call: &Call, now: Timestamp) -> Result<Decision> {
        let refused = |why| decision(Verdict::Deny, "reeflex.core/hold_validation", format!("reeflex_hold_{why}"));
        let claimed = |field: &str| call.envelope["approval"][field].as_str().filter(|id| !id.is_empty());
        let Some(hold) = holds::find(database, claimed("hold_id").unwrap_or_default(), now)? else {
            return Ok(refused("not_found"));
        };
        if let Some(why) = objection(&hold, call, now) {
            return Ok(refused(why));
        }
        let hold = Hold { status: HoldStatus::Consumed, consumed_ts: Some(now), ..hold };
        holds::update(database, &hold)?;
        ledger::charge(database, call, self.settings.window_seconds, now)?;
        Ok(Decision {
            parent_decision_id: claimed("parent_decision_id").map(str::to_owned).or(hold.decision_id),
            ..decision(Verdict::Allow, "reeflex.policy/approved_resubmission", "a person approved this call")
        })
    }

    fn prune(&self, database: &Connection, now: Timestamp) -> Result<()> {
        if self.pruned_at.load(Ordering::Relaxed) != now.as_second() {
            let most = ledger::prune(database, PRUNE_ROWS, now)?.max(holds::prune(database, PRUNE_ROWS, now)?);
            if most < PRUNE_ROWS.into() {
                self.pruned_at.store(now.as_second(), Ordering::Relaxed);
            }
        }
        Ok(())
    }
}

/// Why this hold does not cover this call, in the contract's words.
fn objection(hold: &Hold, call: &Call, now: Timestamp) -> Option<&'static str> {
    let (kind, id) = hold.decided_by.as_deref().and_then(|name| name.split_once(':')).unwrap_or_default();
    let approver = Principal { kind: kind.to_owned(), id: id.to_owned() };
    match hold.status {
        HoldStatus::Pending => Some("not_approved"),
        HoldStatus::Rejected | HoldStatus::Expired | HoldStatus::Consumed => Some(hold.status.as_str()),
        HoldStatus::Approved if hold.expires_ts <= now => Some("expired"),
        // The call that an observed hold describes has already run, so this is another one.
        _ if hold.envelope_hash != call.hash() || hold.is_observed() => Some("envelope_mismatch"),
        _ if identity::is_actor(&approver, &call.envelope) => Some("actor_is_approver"),
        _ if !is_same_money(hold, call) => Some("envelope_mismatch"),
        _ if !identity::is_same_agent(&hold.envelope, &call.envelope) => Some("actor_mismatch"),
        HoldStatus::Approved => None,
    }
}

/// `100` and `100.0` are the same amount.
fn is_same_money(hold: &Hold, call: &Call) -> bool {
    let (held, retried) = (&hold.envelope["params"], &call.envelope["params"]);
    let (was, is) = (&held["amount"], &retried["amount"]);
    let is_same_real = (was.is_f64() || is.is_f64()) && was.as_f64() == is.as_f64();
    held["currency"] == retried["currency"] && (was == is || is_same_real)
}

pub(super) fn decision(verdict: Verdict, rule: impl Into<String>, reason: impl Into<String>) -> Decision {
    Decision {
        verdict,
        reason: reason.into(),
        rule: rule.into(),
        obligations: Vec::new(),
        decision_id: Some(random_hex()),
        hold_id: None,
        expires_ts: None,
        parent_decision_id: None,
    }
}
