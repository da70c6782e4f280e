//! What the gateway remembers of one of core's holds.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::terms::Terms;
use crate::decision::canonical::{Sorted, sha256};
use crate::decision::{Approval, Decision, Hold, HoldStatus};
use crate::hook::assessment::also_sent::shown_meta;

/// For a core that does not say when a hold expires.
const ASSUMED_LIFETIME: SignedDuration = SignedDuration::from_hours(4);

#[derive(Debug, Clone)]
pub(in crate::hook) struct KnownHold {
    pub id: String,
    pub status: HoldStatus,
    pub created: Timestamp,
    /// When the index drops it.
    pub(super) expires: Timestamp,
    /// Its expiry as core stated it.
    pub expires_ts: Option<String>,
    pub rule: String,
    /// The decision that held the call.
    pub decision_id: Option<String>,
    /// Of that decision. `None` if we were not told and the hold does not say, when only a twin can.
    pub(super) obligations: Option<Vec<String>>,
    /// It was raised only to carry another's obligations, and no agent is given its id.
    pub(super) is_twin: bool,
    /// Of the `_meta` that the approver is shown.
    pub(super) meta_sha256: Option<String>,
    /// An agent has been given its id.
    pub is_named: bool,
    pub(super) terms: Option<Box<Terms>>,
    /// Set for one search: the call is judged otherwise by now, so only a decision on this hold still binds it.
    pub(super) is_outdated: bool,
}

impl KnownHold {
    /// What makes an envelope a retry of this hold.
    pub(super) fn claim(&self) -> Approval {
        Approval { hold_id: Some(self.id.clone()), parent_decision_id: self.decision_id.clone(), present: true }
    }

    /// `created` is core's time.
    pub(super) fn raised_by(decision: &Decision, created: Timestamp) -> Option<Self> {
        let id = decision.raised_hold()?.to_owned();
        let stated_expiry = decision.expires_ts.as_ref().and_then(|text| text.parse().ok()).filter(|at| *at > created);
        Some(Self {
            id,
            status: HoldStatus::Pending,
            created,
            expires: stated_expiry.or(created.checked_add(ASSUMED_LIFETIME).ok())?,
            expires_ts: decision.expires_ts.clone(),
            rule: decision.rule.clone(),
            decision_id: decision.decision_id.clone(),
            obligations: Some(decision.obligations.clone()),
            is_twin: false,
            meta_sha256: None,
            is_named: false,
            terms: None,
            is_outdated: false,
        })
    }
}

impl From<Hold> for KnownHold {
    fn from(hold: Hold) -> Self {
        let (obligations, is_twin) = (hold.obligations(), hold.twin_of().is_some());
        let Hold { id, status, created_ts, expires_ts, rule_id, decision_id, envelope, .. } = hold;
        Self {
            id,
            status,
            created: created_ts,
            expires: expires_ts,
            expires_ts: Some(expires_ts.to_string()),
            rule: rule_id,
            decision_id,
            obligations,
            is_twin,
            meta_sha256: meta_digest(envelope["params"].get("also_sent")),
            is_named: false,
            terms: Terms::of_stored(&envelope).map(Box::new),
            is_outdated: false,
        }
    }
}

pub(super) fn meta_digest(also_sent: Option<&Value>) -> Option<String> {
    shown_meta(also_sent).map(|meta| sha256(&Sorted(meta)))
}
