//! Gathers one message from the pieces that it arrives in, within the limits on memory.

use bytes::Bytes;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::Instant;

use super::Unreadable;
use crate::support::budget::{Budget, FROM_CLIENTS, FROM_UPSTREAMS, Lease};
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

    fn len(&self) -> usize {
        self.collected.bytes.len()
    }

    /// How many more bytes the message may have.
    fn room(&self) -> usize {
        self.max_bytes - self.len()
    }

    /// A small message is not charged to the budget, and so must not set room aside for a whole read.
    pub(super) fn is_large_with_room_for(&self, more: usize) -> bool {
        self.len() >= limits::SMALL_MESSAGE_BYTES && self.room() >= more
    }

    /// Waits while large messages have spent the budget. On an error the piece is not added.
    pub(crate) async fn push(&mut self, piece: &[u8]) -> Result<(), Unreadable> {
        if piece.len() > self.room() {
            return Err(Unreadable::TooLong);
        }
        self.charge_for(self.len() + piece.len()).await?;
        self.reserve(piece.len());
        self.collected.bytes.extend_from_slice(piece);
        Ok(())
    }

    /// Reads at most `most` bytes straight into a message that [`Self::is_large_with_room_for`] them. `own_part` is
    /// shown them, and says how many to keep. Returns how many were read: none if the input has ended, or has failed.
    pub(super) async fn read_from(
        &mut self,
        input: impl AsyncRead + Unpin,
        most: usize,
        own_part: impl FnOnce(&[u8]) -> usize,
    ) -> Result<usize, Unreadable> {
        let start = self.len();
        self.reserve(most);
        let Collected { bytes, lease } = &mut self.collected;
        let read = unless_stalled(lease.budget(), start, input.take(most as u64).read_buf(bytes)).await?;
        let length = start + own_part(&bytes[start..]);
        bytes.truncate(length);
        self.charge_for(length).await?;
        Ok(read.unwrap_or(0))
    }

    /// Waits for the next piece, but not for long if what has come so far takes memory that others wait for.
    pub(crate) async fn await_more<T>(&self, read: impl Future<Output = T>) -> Result<T, Unreadable> {
        unless_stalled(self.collected.lease.budget(), self.len(), read).await
    }

    async fn charge_for(&mut self, length: usize) -> Result<(), Unreadable> {
        let budget = self.collected.lease.budget();
        tokio::select! {
            biased;
            () = self.collected.lease.grow_to(length) => Ok(()),
            () = budget.exhausted(), if self.may_refuse => Err(Unreadable::NoRoom),
        }
    }

    fn reserve(&mut self, more: usize) {
        let (length, bytes) = (self.len() + more, &mut self.collected.bytes);
        if length > bytes.capacity() {
            bytes.reserve_exact((bytes.capacity() * GROWTH).clamp(length, self.max_bytes) - bytes.len());
        }
    }

    /// Leaves it empty, for the next message.
    pub(crate) fn take(&mut self) -> Collected {
        let empty = Collected { bytes: Vec::new(), lease: self.collected.lease.budget().lease() };
        std::mem::replace(&mut self.collected, empty)
    }
}

async fn unless_stalled<T>(budget: &Budget, held_bytes: usize, read: impl Future<Output = T>) -> Result<T, Unreadable> {
    let stalled = async {
        let waiting_since = Instant::now();
        budget.must_give_way(|| waiting_since).await;
    };
    tokio::select! {
        biased;
        piece = read => Ok(piece),
        () = stalled, if held_bytes > limits::SMALL_MESSAGE_BYTES => Err(Unreadable::Stalled),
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
