//! Remembers core's live holds by the call that they cover, because a client only repeats the call.
//!
//! This is a cache. Core checks every hold that is resubmitted, so a wrong entry can allow nothing.

use std::collections::HashMap;

use indexmap::IndexSet;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::decision::canonical::{Sorted, sha256};
use crate::decision::{Approval, Decision, Envelope, Hold, HoldStatus, Verdict};

/// For a core that does not say when a hold expires.
const ASSUMED_LIFETIME: SignedDuration = SignedDuration::from_hours(4);

/// Equal for two envelopes if an approval of one covers the other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::hook) struct CallKey(pub String);

impl CallKey {
    pub(in crate::hook) fn of(envelope: &Envelope) -> Self {
        let Envelope { action, agent, axes, magnitude, params, target, .. } = envelope;
        Self::of_json(&json!({
            "action": action, "agent": agent, "axes": axes, "magnitude": magnitude, "params": {"amount": params.amount}, "target": target,
        }))
    }

    /// Leaves out the verb, which core rewrites, and `target.ref`, which the digest covers.
    pub(in crate::hook) fn of_json(envelope: &Value) -> Self {
        let (agent, target) = (&envelope["agent"], &envelope["target"]);
        let target = ["arguments_sha256", "environment", "kind", "system", "upstream", "upstream_sha256"]
            .map(|key| &target[key]);
        let (count, amount) = (&envelope["magnitude"]["count"], envelope["params"]["amount"].as_f64());
        Self(sha256(&(
            &agent["id"],
            &agent["on_behalf_of"],
            &envelope["action"]["ability"],
            target,
            Sorted(&envelope["axes"]),
            count,
            amount,
        )))
    }
}

#[derive(Clone)]
pub(in crate::hook) struct KnownHold {
    pub id: String,
    pub status: HoldStatus,
    pub created: Timestamp,
    /// When the index drops it.
    expires: Timestamp,
    /// Its expiry as core stated it.
    pub expires_ts: Option<String>,
    pub rule: String,
    /// The decision that held the call.
    pub decision_id: Option<String>,
    /// Of that decision. Core does not store them, so only the process that was told knows them.
    pub obligations: Vec<String>,
    /// An agent has been given its id.
    pub is_named: bool,
}

impl KnownHold {
    /// What makes an envelope a retry of this hold.
    pub(in crate::hook) fn claim(&self) -> Approval {
        Approval { hold_id: Some(self.id.clone()), parent_decision_id: self.decision_id.clone(), present: true }
    }

    pub(in crate::hook) fn raised_by(decision: &Decision) -> Option<Self> {
        let id = decision.hold_id.clone().filter(|_| decision.verdict == Verdict::RequireApproval)?;
        let created = Timestamp::now();
        // A new hold that looks expired means that core's clock is behind ours.
        let stated_expiry = decision.expires_ts.as_ref().and_then(|text| text.parse().ok()).filter(|at| *at > created);
        Some(Self {
            id,
            status: HoldStatus::Pending,
            created,
            expires: stated_expiry.or(created.checked_add(ASSUMED_LIFETIME).ok())?,
            expires_ts: decision.expires_ts.clone(),
            rule: decision.rule.clone(),
            decision_id: decision.decision_id.clone(),
            obligations: decision.obligations.clone(),
            is_named: false,
        })
    }
}

impl From<Hold> for KnownHold {
    fn from(hold: Hold) -> Self {
        let Hold { id, status, created_ts, expires_ts, rule_id, decision_id, .. } = hold;
        Self {
            id,
            status,
            created: created_ts,
            expires: expires_ts,
            expires_ts: Some(expires_ts.to_string()),
            rule: rule_id,
            decision_id,
            obligations: Vec::new(),
            is_named: false,
        }
    }
}

#[derive(Default)]
pub(in crate::hook) struct HoldIndex(Mutex<HashMap<CallKey, Vec<KnownHold>>>);

impl HoldIndex {
    pub(in crate::hook) fn copy_from(&self, other: &Self) {
        self.0.lock().clone_from(&other.0.lock());
    }

    pub(in crate::hook) fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    /// A rejection first, then an approval, then the oldest that is pending.
    ///
    /// Core's times are whole seconds. In a tie, the id that an agent already has wins, and the
    /// hold that was `just_raised` loses.
    pub(in crate::hook) fn best(
        &self,
        key: &CallKey,
        except: &[String],
        just_raised: Option<&str>,
    ) -> Option<KnownHold> {
        let (holds, now) = (self.0.lock(), Timestamp::now());
        let live = holds.get(key)?.iter().filter(|hold| hold.expires > now && !except.contains(&hold.id));
        live.min_by_key(|hold| {
            let standing = (hold.status != HoldStatus::Rejected, hold.status != HoldStatus::Approved);
            (standing, hold.created.as_second(), !hold.is_named, just_raised == Some(&hold.id))
        })
        .cloned()
    }

    /// The hold with this id, and the call that it covers.
    pub(in crate::hook) fn find(&self, id: &str) -> Option<(CallKey, KnownHold)> {
        let holds = self.0.lock();
        holds.iter().find_map(|(key, of_call)| {
            of_call.iter().find(|hold| hold.id == id).map(|hold| (key.clone(), hold.clone()))
        })
    }

    /// Keeps what only this process knew about the hold.
    pub(in crate::hook) fn remember(&self, key: CallKey, mut hold: KnownHold) {
        let mut holds = self.0.lock();
        let of_call = holds.entry(key).or_default();
        match of_call.iter_mut().find(|known| known.id == hold.id) {
            Some(known) => {
                if hold.obligations.is_empty() {
                    hold.obligations = std::mem::take(&mut known.obligations);
                }
                hold.is_named |= known.is_named;
                *known = hold;
            }
            None => of_call.push(hold),
        }
    }

    pub(in crate::hook) fn mark_named(&self, key: &CallKey, id: &str) {
        self.0.lock().get_mut(key).into_iter().flatten().for_each(|hold| hold.is_named |= hold.id == id);
    }

    /// Of every decision that held this call. A duplicate may be the only hold whose obligations we were told.
    pub(in crate::hook) fn obligations(&self, key: &CallKey) -> IndexSet<String> {
        self.0.lock().get(key).into_iter().flatten().flat_map(|hold| hold.obligations.iter().cloned()).collect()
    }

    pub(in crate::hook) fn forget(&self, key: &CallKey, id: &str) {
        self.0.lock().get_mut(key).into_iter().for_each(|of_call| of_call.retain(|known| known.id != id));
    }

    pub(in crate::hook) fn drop_expired(&self) {
        let now = Timestamp::now();
        self.0.lock().retain(|_, of_call| {
            of_call.retain(|hold| hold.expires > now);
            !of_call.is_empty()
        });
    }
}
