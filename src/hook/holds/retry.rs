//! Resubmits a call with a hold: one from the index, or the one that the caller names.

use super::index::{CallKey, KnownHold};
use super::judge::{Court, Judge, Ruling, obey};
use crate::decision::{Approval, Decision, Verdict};
use crate::hook::{Case, Refusal};

/// How many dead holds one call tries before it is decided afresh.
const MAX_RESUBMISSIONS: usize = 8;
/// Core's words for a hold that will never cover the call.
const DEAD_HOLD: [&str; 6] =
    ["expired", "consumed", "already_consumed", "not_found", "envelope_mismatch", "actor_mismatch"];
const MAX_HOLD_ID_BYTES: usize = 256;

impl Judge {
    /// `None` if no live hold covers the call, or none better than the one `just_raised`.
    pub(in crate::hook) async fn retry_known(
        &self,
        case: &mut Case,
        key: &CallKey,
        just_raised: Option<&str>,
    ) -> Option<Ruling> {
        let Court { holds, scanner, .. } = &*self.court;
        let mut dead = Vec::new();
        while dead.len() < MAX_RESUBMISSIONS {
            let hold = holds.best(key, &dead, just_raised).filter(|hold| just_raised != Some(&hold.id))?;
            let decision = match self.submit(case, Some(hold.claim())).await {
                Ok(decision) => decision,
                Err(refusal) => return Some(Err(refusal)),
            };
            if !decision.hold_failure().is_some_and(|failure| DEAD_HOLD.contains(&failure)) {
                return Some(self.obey_retry(case, key, hold, decision).await);
            }
            holds.forget(key, &hold.id);
            if dead.is_empty() {
                // Whoever spent it may have raised the next hold already.
                scanner.refresh().await;
            }
            dead.push(hold.id);
        }
        None
    }

    /// `None` if the named hold is as good as none: expired, or raised in observe mode.
    pub(in crate::hook) async fn retry_named(&self, case: &mut Case, id: String) -> Option<Ruling> {
        if id.len() > MAX_HOLD_ID_BYTES {
            return Some(Err(Refusal::bad_hold("not_found", &id)));
        }
        let found = match self.court.core.hold(&id).await {
            Ok(Some(stored)) if stored.is_observed() || stored.has_expired() => return None,
            Ok(Some(stored)) => Some((CallKey::of_json(&stored.envelope), KnownHold::from(stored))),
            // A core may raise holds and not show them.
            Ok(None) => self.court.holds.find(&id),
            Err(error) => return Some(Err(Refusal::core_failed(&error))),
        };
        let Some((held_call, hold)) = found else {
            let claim = Approval { hold_id: Some(id), parent_decision_id: None, present: true };
            return Some(self.submit(case, Some(claim)).await.and_then(|decision| obey(case, decision)));
        };
        let key = CallKey::of(&case.envelope);
        let decision = match self.submit(case, Some(hold.claim())).await {
            Ok(decision) => decision,
            Err(refusal) => return Some(Err(refusal)),
        };
        match decision.hold_failure() {
            Some("expired") => None,
            // Core looks at a hold's status first, and would give another call this one's fate.
            Some("not_approved" | "rejected" | "consumed") if key != held_call => {
                Some(Err(Refusal::bad_hold("envelope_mismatch", &id)))
            }
            _ => Some(self.obey_retry(case, &key, hold, decision).await),
        }
    }

    async fn obey_retry(&self, case: &mut Case, key: &CallKey, hold: KnownHold, mut decision: Decision) -> Ruling {
        let Court { core, holds, .. } = &*self.court;
        match decision.hold_failure() {
            Some("not_approved") => {
                holds.mark_named(key, &hold.id);
                Err(Refusal::still_held(&decision, &hold))
            }
            Some("rejected") => Err(Refusal::rejected(&decision, &hold.id, core.hold(&hold.id).await.ok().flatten())),
            _ if decision.verdict == Verdict::Allow => {
                // An approved retry carries no obligations, so those of the hold apply.
                decision.obligations.extend(holds.obligations(key));
                holds.forget(key, &hold.id);
                decision.parent_decision_id = decision.parent_decision_id.or(hold.decision_id);
                Ok(case.decision.insert(decision).obligations.clone())
            }
            _ => {
                KnownHold::raised_by(&decision).into_iter().for_each(|next| holds.remember(key.clone(), next));
                obey(case, decision)
            }
        }
    }
}
