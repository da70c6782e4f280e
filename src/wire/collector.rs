//! Gathers one message from the pieces that it arrives in, within the limits on memory.

use bytes::Bytes;
use tokio::time::Instant;

use super::Unreadable;
use crate::support::budget::{FROM_CLIENTS, FROM_UPSTREAMS, Lease};
use crate::support::limits;

/// Room that is never touched costs no memory, while each step of growth leaves a copy behind.
const GROWTH: usize = 32;

pub(crate) struct Collector {
    collected: Collected,
    max_bytes: usize,
    /// A client can be told to try again. What an upstream sends is the only copy, and waits as long as it takes.
    may_refuse: bool,
}

/// The bytes of one message, with their share of a budget.
pub(crate) struct Collected {
    pub bytes: Vec<u8>,
    lease: Lease,
}

impl Collector {
    pub(crate) fn for_client(max_bytes: usize) -> Self {
        Self { collected: Collected { bytes: Vec::new(), lease: FROM_CLIENTS.lease() }, max_bytes, may_refuse: true }
    }

    pub(crate) fn for_upstream(max_bytes: usize) -> Self {
        Self { collected: Collected { bytes: Vec::new(), lease: FROM_UPSTREAMS.lease() }, max_bytes, may_refuse: false }
    }

    /// Waits while large messages have spent the budget. On an error the piece is not added.
    pub(crate) async fn push(&mut self, piece: &[u8]) -> Result<(), Unreadable> {
        let Collected { bytes, lease } = &mut self.collected;
        let (length, budget) = (bytes.len() + piece.len(), lease.budget());
        if length > self.max_bytes {
            return Err(Unreadable::TooLong);
        }
        tokio::select! {
            biased;
            () = lease.grow_to(length) => {}
            () = budget.exhausted(), if self.may_refuse => return Err(Unreadable::NoRoom),
        }
        if length > bytes.capacity() {
            bytes.reserve_exact((bytes.capacity() * GROWTH).clamp(length, self.max_bytes) - bytes.len());
        }
        bytes.extend_from_slice(piece);
        Ok(())
    }

    /// Waits for the next piece, but not for long if what has come so far takes memory that others wait for.
    pub(crate) async fn await_more<T>(&self, read: impl Future<Output = T>) -> Result<T, Unreadable> {
        let stalled = async {
            let waiting_since = Instant::now();
            self.collected.lease.budget().must_give_way(|| waiting_since).await;
        };
        tokio::select! {
            biased;
            piece = read => Ok(piece),
            () = stalled, if self.collected.bytes.len() > limits::SMALL_MESSAGE_BYTES => Err(Unreadable::Stalled),
        }
    }

    /// Leaves it empty, for the next message.
    pub(crate) fn take(&mut self) -> Collected {
        let empty = Collected { bytes: Vec::new(), lease: self.collected.lease.budget().lease() };
        std::mem::replace(&mut self.collected, empty)
    }
}

impl Collected {
    pub(super) fn freeze(self) -> Bytes {
        self.lease.attach(self.bytes)
    }
}

/// For a reply that is too small to be charged.
impl From<Vec<u8>> for Collected {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, lease: FROM_UPSTREAMS.lease() }
    }
}
