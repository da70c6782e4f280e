//! Bounds the memory that large messages take, all together.
//!
//! A message is charged as it is read, and the charge lasts as long as any part of its bytes. When the budget is
//! spent, readers of large messages wait, which slows their senders down. Small messages are never charged and never
//! wait: the limits on calls and connections bound them.

use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use super::limits;

/// For what clients send. It is shared by all gateways of a process, as the memory is.
pub(crate) static FROM_CLIENTS: Budget = Budget::new(limits::BUFFERED_BYTES, Duration::from_secs(5));
/// For what upstreams send. It is apart from the other, so that waiting calls cannot keep their own results out.
pub(crate) static FROM_UPSTREAMS: Budget = Budget::new(limits::BUFFERED_BYTES, Duration::from_secs(2));

/// Once one peer has had to give way, others that look the same get only this long.
const SHORT_PATIENCE: Duration = Duration::from_millis(250);

pub(crate) struct Budget {
    limit: usize,
    /// How long a peer may hold memory without moving a byte, while others wait for it.
    patience: Duration,
    ledger: Mutex<Ledger>,
    released: Notify,
    wanted: Notify,
}

struct Ledger {
    used: usize,
    /// One message at a time may go past the limit. Otherwise half-read messages could wait for each other for ever.
    is_overdrawn: bool,
    waiters: usize,
    /// Since when readers have waited with nothing being released.
    stuck_since: Option<Instant>,
    gave_way_at: Option<Instant>,
}

impl Budget {
    pub(crate) const fn new(limit: usize, patience: Duration) -> Self {
        let ledger = Ledger { used: 0, is_overdrawn: false, waiters: 0, stuck_since: None, gave_way_at: None };
        Self { limit, patience, ledger: Mutex::new(ledger), released: Notify::const_new(), wanted: Notify::const_new() }
    }

    pub(crate) fn lease(&'static self) -> Lease {
        Lease { budget: self, bytes: 0, is_overdraft: false }
    }

    /// Charges bytes that we have made ourselves. They exist already, so there is nothing to wait for.
    pub(crate) fn charge(&'static self, bytes: Vec<u8>) -> Bytes {
        let mut lease = self.lease();
        if bytes.len() > limits::SMALL_MESSAGE_BYTES {
            lease.bytes = bytes.len();
            self.ledger.lock().used += lease.bytes;
        }
        lease.attach(bytes)
    }

    /// Room for something that is dropped if there is none.
    pub(crate) fn try_lease(&'static self, bytes: usize) -> Option<Lease> {
        let mut ledger = self.ledger.lock();
        ledger.used = Some(ledger.used + bytes).filter(|used| *used <= self.limit)?;
        Some(Lease { budget: self, bytes, is_overdraft: false })
    }

    /// Returns when some reader waits for room.
    pub(crate) async fn wanted(&self) {
        loop {
            let wanted = self.wanted.notified();
            if self.ledger.lock().waiters > 0 {
                return;
            }
            wanted.await;
        }
    }

    /// Returns when a peer must give up its memory: others wait for it, and it has moved nothing since `moved_at`.
    pub(crate) async fn must_give_way(&self, moved_at: impl Fn() -> Instant) {
        loop {
            let (wanted, moved_at, now) = (self.wanted.notified(), moved_at(), Instant::now());
            {
                let mut ledger = self.ledger.lock();
                let is_one_of_many = ledger.gave_way_at.is_some_and(|at| now < at + self.patience);
                if ledger.waiters > 0 && now >= moved_at + if is_one_of_many { SHORT_PATIENCE } else { self.patience } {
                    ledger.gave_way_at = Some(now);
                    return self.wanted.notify_waiters();
                }
            }
            let next_look = [moved_at + SHORT_PATIENCE, moved_at + self.patience].into_iter().find(|at| *at > now);
            tokio::select! {
                () = wanted => {}
                () = sleep_until(next_look.unwrap_or(now)), if next_look.is_some() => {}
            }
        }
    }

    /// Returns once readers have waited for so long, with nothing released, that no peer is going to give way.
    pub(crate) async fn exhausted(&self) {
        loop {
            let deadline = *self.ledger.lock().stuck_since.get_or_insert_with(Instant::now) + 2 * self.patience;
            if deadline <= Instant::now() {
                return;
            }
            sleep_until(deadline).await;
        }
    }
}

/// One message's share of a budget. Dropping it gives the share back.
pub(crate) struct Lease {
    budget: &'static Budget,
    bytes: usize,
    is_overdraft: bool,
}

impl Lease {
    pub(crate) fn budget(&self) -> &'static Budget {
        self.budget
    }

    /// Waits until the message may be `bytes` long.
    pub(crate) async fn grow_to(&mut self, bytes: usize) {
        if self.try_grow_to(bytes) {
            return;
        }
        let _waiting = Waiter::enter(self.budget);
        loop {
            let released = pin!(self.budget.released.notified());
            if self.try_grow_to(bytes) {
                return;
            }
            released.await;
        }
    }

    fn try_grow_to(&mut self, bytes: usize) -> bool {
        if bytes <= self.bytes.max(limits::SMALL_MESSAGE_BYTES) {
            return true;
        }
        let mut ledger = self.budget.ledger.lock();
        let used = ledger.used + bytes - self.bytes;
        if used > self.budget.limit && !self.is_overdraft {
            if ledger.is_overdrawn {
                return false;
            }
            (ledger.is_overdrawn, self.is_overdraft) = (true, true);
        }
        (ledger.used, self.bytes) = (used, bytes);
        true
    }

    /// Makes the share last until every slice of `bytes` is gone.
    pub(crate) fn attach(self, bytes: Vec<u8>) -> Bytes {
        if self.bytes == 0 { bytes.into() } else { Bytes::from_owner(Charged { bytes, _lease: self }) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.bytes > 0 {
            let mut ledger = self.budget.ledger.lock();
            ledger.used -= self.bytes;
            ledger.is_overdrawn &= !self.is_overdraft;
            ledger.stuck_since = None;
            drop(ledger);
            self.budget.released.notify_waiters();
        }
    }
}

struct Charged {
    bytes: Vec<u8>,
    _lease: Lease,
}

impl AsRef<[u8]> for Charged {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

struct Waiter(&'static Budget);

impl Waiter {
    fn enter(budget: &'static Budget) -> Self {
        budget.ledger.lock().waiters += 1;
        budget.wanted.notify_waiters();
        Self(budget)
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        self.0.ledger.lock().waiters -= 1;
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    const MB: usize = 1 << 20;
    const PATIENCE: Duration = Duration::from_secs(2);

    /// A budget that one message has filled, and a second has overdrawn.
    async fn spent() -> (&'static Budget, [Lease; 2]) {
        let budget: &Budget = Box::leak(Box::new(Budget::new(MB, PATIENCE)));
        let mut leases = [budget.lease(), budget.lease()];
        for lease in &mut leases {
            lease.grow_to(MB).await;
        }
        (budget, leases)
    }

    #[tokio::test]
    async fn only_large_messages_wait_and_only_until_the_last_slice_is_gone() {
        let (budget, [_full, overdraft]) = spent().await;
        let slice = overdraft.attach(vec![0; 8]).slice(2..4);
        assert!(budget.lease().grow_to(limits::SMALL_MESSAGE_BYTES).now_or_never().is_some());
        assert!(budget.lease().grow_to(MB).now_or_never().is_none());
        drop(slice);
        assert!(budget.lease().grow_to(MB).now_or_never().is_some());
    }

    #[tokio::test(start_paused = true)]
    async fn an_idle_peer_gives_way_only_to_a_waiter() {
        let (budget, _held) = spent().await;
        let long_ago = Instant::now();
        assert!(tokio::time::timeout(PATIENCE * 9, budget.must_give_way(|| long_ago)).await.is_err());
        tokio::spawn(async { budget.lease().grow_to(MB).await });
        for expected in [PATIENCE, SHORT_PATIENCE] {
            let began = Instant::now();
            budget.must_give_way(|| began).await;
            assert_eq!(began.elapsed(), expected);
        }
    }
}
