//! Remembers core's live holds by the call that they cover, because a client only repeats the call.
//!
//! This is a cache. Core checks every hold that is resubmitted, so a wrong entry can allow nothing.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexSet;
use jiff::Timestamp;
use parking_lot::Mutex;

use super::known_hold::KnownHold;
use crate::decision::{CallKey, Hold, HoldStatus};

/// No operation looks at the holds of another call, so none gets slower as holds pile up.
#[derive(Default)]
pub(super) struct HoldIndex(Mutex<Tables>);

#[derive(Default)]
struct Tables {
    by_call: HashMap<CallKey, Vec<KnownHold>>,
    call_by_id: HashMap<String, CallKey>,
    by_expiry: BTreeSet<(Timestamp, String)>,
}

impl Tables {
    fn of_call(&self, key: &CallKey) -> impl Iterator<Item = &KnownHold> {
        self.by_call.get(key).into_iter().flatten()
    }

    fn live(&self, key: &CallKey, now: Timestamp) -> impl Iterator<Item = &KnownHold> {
        self.of_call(key).filter(move |hold| hold.expires > now && !is_over(hold.status))
    }

    fn get_mut(&mut self, id: &str) -> Option<&mut KnownHold> {
        self.by_call.get_mut(self.call_by_id.get(id)?)?.iter_mut().find(|hold| hold.id == id)
    }

    fn remove(&mut self, id: &str) -> Option<KnownHold> {
        let key = self.call_by_id.remove(id)?;
        let of_call = self.by_call.get_mut(&key)?;
        let hold = of_call.remove(of_call.iter().position(|hold| hold.id == id)?);
        if of_call.is_empty() {
            self.by_call.remove(&key);
        }
        self.by_expiry.remove(&(hold.expires, hold.id.clone()));
        Some(hold)
    }
}

fn is_over(status: HoldStatus) -> bool {
    matches!(status, HoldStatus::Consumed | HoldStatus::Expired)
}

impl HoldIndex {
    pub(super) fn is_empty(&self) -> bool {
        self.0.lock().by_call.is_empty()
    }

    pub(super) fn knows(&self, key: &CallKey, now: Timestamp) -> bool {
        self.0.lock().live(key, now).next().is_some()
    }

    pub(super) fn rejection(&self, key: &CallKey, now: Timestamp) -> Option<KnownHold> {
        self.0.lock().live(key, now).find(|hold| hold.status == HoldStatus::Rejected).cloned()
    }

    /// Of those that `fit`: a rejection first, then an approval, then the oldest that is pending.
    ///
    /// Core's times are whole seconds. In a tie, the id that an agent already has wins, and the
    /// hold that was `just_raised` loses.
    pub(super) fn best(
        &self,
        key: &CallKey,
        now: Timestamp,
        fit: impl Fn(&KnownHold) -> bool,
        just_raised: Option<&str>,
    ) -> Option<KnownHold> {
        let tables = self.0.lock();
        let candidates =
            tables.live(key, now).filter(|hold| fit(hold) && !(hold.is_twin && hold.status == HoldStatus::Pending));
        let best = candidates.min_by_key(|hold| {
            let standing = (hold.status != HoldStatus::Rejected, hold.status != HoldStatus::Approved);
            (standing, hold.created.as_second(), !hold.is_named, just_raised == Some(&hold.id))
        });
        best.cloned()
    }

    /// The pending holds of a call whose fate could change which of its holds is [`best`](Self::best).
    ///
    /// There are none if it has one hold, or a rejected one.
    pub(super) fn pending_rivals(&self, key: &CallKey, now: Timestamp) -> Vec<String> {
        let tables = self.0.lock();
        let live: Vec<_> = tables.live(key, now).collect();
        if live.len() < 2 || live.iter().any(|hold| hold.status == HoldStatus::Rejected) {
            return Vec::new();
        }
        live.iter().filter(|hold| hold.status == HoldStatus::Pending).map(|hold| hold.id.clone()).collect()
    }

    /// The hold with this id, and the call that it covers.
    pub(super) fn find(&self, id: &str) -> Option<(CallKey, KnownHold)> {
        let mut tables = self.0.lock();
        Some((tables.call_by_id.get(id)?.clone(), tables.get_mut(id)?.clone()))
    }

    /// Takes in a hold that core has listed or shown, if it could cover a call of a gateway in enforce mode.
    pub(super) fn learn(&self, hold: Hold) {
        if is_over(hold.status) {
            // It stays for the sake of its obligations, which the call that spent it may not have read yet.
            if let Some(known) = self.0.lock().get_mut(&hold.id) {
                known.status = hold.status;
            }
        } else if hold.envelope["target"]["arguments_sha256"].is_string() && !hold.has_expired() && !hold.is_observed()
        {
            self.remember(CallKey::of_stored(&hold.envelope), hold.into());
        }
    }

    /// Keeps what only this process knew about the hold.
    pub(super) fn remember(&self, key: CallKey, mut hold: KnownHold) {
        let mut tables = self.0.lock();
        let expiry = (hold.expires, hold.id.clone());
        if let Some(known) = tables.get_mut(&hold.id) {
            hold.obligations = known.obligations.take().or(hold.obligations);
            // Answers can overtake each other. That a decision was withdrawn is learnt when the hold is claimed.
            if hold.status == HoldStatus::Pending {
                hold.status = known.status;
            }
            hold.is_named |= known.is_named;
            hold.terms = known.terms.take().or(hold.terms);
            let earlier = std::mem::replace(known, hold);
            tables.by_expiry.remove(&(earlier.expires, earlier.id));
        } else {
            tables.call_by_id.insert(hold.id.clone(), key.clone());
            tables.by_call.entry(key).or_insert_with(|| Vec::with_capacity(1)).push(hold);
        }
        tables.by_expiry.insert(expiry);
    }

    /// Core has just said that it is pending, and the agent is given its id.
    pub(super) fn mark_named(&self, id: &str) {
        if let Some(hold) = self.0.lock().get_mut(id) {
            (hold.is_named, hold.status) = (true, HoldStatus::Pending);
        }
    }

    /// Of every decision that held this call. A duplicate may be the only hold whose obligations we were told.
    pub(super) fn obligations(&self, key: &CallKey) -> IndexSet<String> {
        self.0.lock().of_call(key).flat_map(|hold| hold.obligations.iter().flatten().cloned()).collect()
    }

    pub(super) fn forget(&self, id: &str) {
        self.0.lock().remove(id);
    }

    pub(super) fn drop_expired(&self, now: Timestamp) {
        let mut tables = self.0.lock();
        while tables.by_expiry.first().is_some_and(|(expires, _)| *expires <= now)
            && let Some((_, id)) = tables.by_expiry.pop_first()
        {
            tables.remove(&id);
        }
    }
}
