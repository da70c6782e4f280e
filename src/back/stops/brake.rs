//! Keeps an upstream's earlier changes from reaching it after its stop.
//!
//! One brake serves all of an upstream's connections, and outlasts reloads. A stop applies it as soon as it arrives.
//! Each call that changes something asks it at the last moment, as the transport is about to write its first byte. So
//! an earlier change has either begun to leave before the stop, or never leaves.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::decision::{Mode, Verb};
use crate::model::ArrivalNumber;

/// Over HTTP each request has a connection of its own, so a stop could pass a change that has only just left. Some
/// servers say nothing until their tool has ended, so the stop cannot wait for their word beyond this.
const HEAD_START: Duration = Duration::from_millis(50);
/// Observe mode cancels nothing, so there a stop lets the earlier changes go first, for at most this long.
const OBSERVE_PATIENCE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(in crate::back) struct Brake {
    ledger: Mutex<Ledger>,
    /// Wakes the overtaken calls. That is left until the stop has gone, or it would wait while each is answered.
    stop_has_left: Notify,
    change_has_moved: Notify,
}

#[derive(Default)]
struct Ledger {
    last_stop: ArrivalNumber,
    /// The changes that a stop may have to wait for.
    ahead: HashMap<ArrivalNumber, Stage>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It is observed, and so will be sent whatever comes.
    Unsent,
    Leaving {
        since: Instant,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Stop,
    Change(Mode),
}

/// Stands for one call at its upstream's brake. The transport asks it whether the call may still be sent.
#[derive(Clone)]
pub(crate) struct Ticket {
    brake: Arc<Brake>,
    arrival: ArrivalNumber,
    holder: Holder,
}

/// A call's place in the order. Once it is dropped, no other call waits for this one.
pub(crate) struct PlaceInOrder {
    ticket: Ticket,
}

impl Brake {
    /// From now on, no enforced change that arrived before this stop is sent.
    pub(in crate::back) fn apply(self: &Arc<Self>, arrival: ArrivalNumber) -> PlaceInOrder {
        let mut ledger = self.ledger.lock();
        ledger.last_stop = ledger.last_stop.max(arrival);
        PlaceInOrder { ticket: Ticket { brake: self.clone(), arrival, holder: Holder::Stop } }
    }

    pub(in crate::back) fn place_for_a_change(self: &Arc<Self>, arrival: ArrivalNumber, mode: Mode) -> PlaceInOrder {
        if mode == Mode::Observe {
            self.ledger.lock().ahead.insert(arrival, Stage::Unsent);
        }
        PlaceInOrder { ticket: Ticket { brake: self.clone(), arrival, holder: Holder::Change(mode) } }
    }
}

impl Ticket {
    pub(in crate::back) fn is_stop(&self) -> bool {
        self.holder == Holder::Stop
    }

    pub(in crate::back) fn is_overtaken(&self) -> bool {
        self.is_overtaken_in(&self.brake.ledger.lock())
    }

    fn is_overtaken_in(&self, ledger: &Ledger) -> bool {
        self.holder == Holder::Change(Mode::Enforce) && self.arrival < ledger.last_stop
    }

    /// Returns when a stop has come after the call. For a call with no ticket, that is never.
    pub(crate) async fn overtaken(ticket: Option<&Self>) {
        let Some(ticket) = ticket else { return std::future::pending().await };
        loop {
            let stop_has_left = ticket.brake.stop_has_left.notified();
            if ticket.is_overtaken() {
                return;
            }
            stop_has_left.await;
        }
    }

    /// Whether the call may be written. The transport must then start at once, without waiting for anything else.
    pub(in crate::back) fn begin_to_leave(&self) -> bool {
        let mut ledger = self.brake.ledger.lock();
        match self.holder {
            _ if self.is_overtaken_in(&ledger) => return false,
            Holder::Stop => self.brake.stop_has_left.notify_waiters(),
            Holder::Change(_) => {
                ledger.ahead.insert(self.arrival, Stage::Leaving { since: Instant::now() });
                self.brake.change_has_moved.notify_waiters();
            }
        }
        true
    }

    /// The upstream has the call, or will never have it.
    pub(in crate::back) fn settle(&self) {
        if self.is_stop() {
            self.brake.stop_has_left.notify_waiters();
        } else if self.brake.ledger.lock().ahead.remove(&self.arrival).is_some() {
            self.brake.change_has_moved.notify_waiters();
        }
    }

    /// For a stop: waits, briefly, for the earlier changes that can no longer be cancelled.
    pub(in crate::back) async fn let_earlier_changes_land(&self) {
        let patience_ends = Instant::now() + OBSERVE_PATIENCE;
        loop {
            let has_moved = self.brake.change_has_moved.notified();
            let due = self.stages_ahead().into_iter().map(|stage| match stage {
                Stage::Unsent => patience_ends,
                Stage::Leaving { since } => since + HEAD_START,
            });
            let Some(due) = due.max().filter(|due| *due > Instant::now()) else { return };
            let _ = timeout_at(due, has_moved).await;
        }
    }

    /// Whether it is a stop that would pass no change by going to the head of a queue.
    pub(in crate::back) fn may_jump_the_queue(&self) -> bool {
        self.is_stop() && !self.stages_ahead().contains(&Stage::Unsent)
    }

    fn stages_ahead(&self) -> Vec<Stage> {
        let ledger = self.brake.ledger.lock();
        ledger.ahead.iter().filter(|(arrival, _)| **arrival < self.arrival).map(|(_, stage)| *stage).collect()
    }
}

impl PlaceInOrder {
    pub(crate) fn ticket(&self) -> Ticket {
        self.ticket.clone()
    }

    /// A call takes its place before it is classified. One that turns out to be a read needs none, unless it is a stop.
    pub(crate) fn is_needed_for(&self, verb: Verb) -> bool {
        verb != Verb::Read || self.ticket.is_stop()
    }
}

impl Drop for PlaceInOrder {
    fn drop(&mut self) {
        self.ticket.settle();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn wait_of(stop: &PlaceInOrder) -> Duration {
        let began = Instant::now();
        stop.ticket.let_earlier_changes_land().await;
        began.elapsed()
    }

    #[tokio::test(start_paused = true)]
    async fn a_stop_waits_only_for_a_change_that_has_just_left() {
        let brake = Arc::<Brake>::default();
        let change = || brake.place_for_a_change(ArrivalNumber::next(), Mode::Enforce);
        let (leaving, unsent) = (change(), change());
        assert!(leaving.ticket.begin_to_leave());
        let (stop, later) = (brake.apply(ArrivalNumber::next()), change());
        assert_eq!([unsent, later].map(|place| place.ticket.begin_to_leave()), [false, true]);
        assert_eq!([wait_of(&stop).await, wait_of(&stop).await], [HEAD_START, Duration::ZERO]);
    }

    #[tokio::test(start_paused = true)]
    async fn an_observed_change_is_not_cancelled_and_delays_a_stop_for_a_bounded_time() {
        let brake = Arc::<Brake>::default();
        let observed = brake.place_for_a_change(ArrivalNumber::next(), Mode::Observe);
        let stop = brake.apply(ArrivalNumber::next());
        assert_eq!((wait_of(&stop).await, stop.ticket.may_jump_the_queue()), (OBSERVE_PATIENCE, false));
        assert!(observed.ticket.begin_to_leave());
        observed.ticket.settle();
        assert_eq!((wait_of(&stop).await, stop.ticket.may_jump_the_queue()), (Duration::ZERO, true));
    }
}
