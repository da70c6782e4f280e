//! Bounds the calls in flight, and keeps places for stops.

use tokio_util::task::task_tracker::TaskTrackerToken;

use super::Runtime;
use crate::back::Urgency;
use crate::hook::Refusal;
use crate::model::Caller;
use crate::support::error::Result;
use crate::support::limits;
use crate::support::shares::Share;

/// A place among the calls in flight.
pub(crate) struct Slot {
    _call: TaskTrackerToken,
    _share: Option<Share>,
}

impl Runtime {
    /// A place among the calls in flight. There is no queue for one.
    pub(crate) fn admit(&self, caller: &Caller) -> Result<Slot, Refusal> {
        let slot = self.calls.token();
        if self.is_draining() {
            Err(Refusal::draining())
        } else if self.calls.len() > limits::CALLS_IN_FLIGHT {
            Err(Refusal::overloaded())
        } else {
            let share = caller.shareholder().map(|owner| self.call_shares.take(Some(owner), 1)).transpose();
            Ok(Slot { _call: slot, _share: share.map_err(|_| Refusal::over_its_share())? })
        }
    }

    /// A stop gets one of the places that are kept for stops, even in a drain. If those are taken, an ordinary one.
    pub(crate) fn admit_call(&self, caller: &Caller, urgency: Urgency) -> Result<Slot, Refusal> {
        if urgency == Urgency::Stop
            && let Ok(share) = self.stop_shares.take(caller.shareholder(), 1)
        {
            return Ok(Slot { _call: self.calls.token(), _share: Some(share) });
        }
        self.admit(caller)
    }
}
