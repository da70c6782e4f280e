//! Remembers the approvals whose call did not run, or may not have. Core knows only that they were spent.

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::case::Case;
use super::ending::Ending;
use super::reply::stamp::Ran;
use crate::audit::Outcome;
use crate::decision::Verdict;

const REMEMBERED: usize = 1024;

/// By hold, oldest first.
#[derive(Default)]
pub(super) struct SpentApprovals(Mutex<IndexMap<String, Ran>>);

impl SpentApprovals {
    pub(super) fn note(&self, case: &Case, ending: &Ending) {
        let Some(hold_id) = &case.envelope.approval.hold_id else { return };
        let ran = match (&case.decision, ending) {
            (Some(decision), _) if decision.verdict == Verdict::Allow => ending.ran(),
            // Core's answer was not heard, so this call or a later one may be the one that spent it.
            (None, Ending::Refused(refusal))
                if matches!(refusal.outcome, Outcome::Cancelled | Outcome::CoreUnavailable) =>
            {
                self.0.lock().get(hold_id).copied().unwrap_or(Ran::Unknown)
            }
            _ => return,
        };
        let mut known = self.0.lock();
        known.shift_remove(hold_id);
        if !matches!(ran, Ran::Yes) {
            known.insert(hold_id.clone(), ran);
        }
        if known.len() > REMEMBERED {
            known.shift_remove_index(0);
        }
    }

    /// What became of the call on the hold that this one names, should core say that its approval is spent.
    pub(super) fn ran(&self, case: &Case) -> Ran {
        case.named_hold.as_ref().and_then(|hold_id| self.0.lock().get(hold_id).copied()).unwrap_or(Ran::Yes)
    }
}
