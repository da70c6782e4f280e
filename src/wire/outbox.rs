//! The messages that wait for one client to read them, in order.
//!
//! Answers are never dropped: the budget that their payloads are charged to slows the upstreams down instead.
//! Notifications come unasked, so they are dropped when too many wait.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::{Encoded, Message};
use crate::support::budget::{FROM_UPSTREAMS, Lease};
use crate::support::limits;

/// About what a waiting message takes, beyond its text.
const OVERHEAD_BYTES: usize = 600;
const NOTIFICATION_BYTES: usize = limits::MESSAGE_BYTES;
/// With more than this waiting, the client counts as being behind.
const BEHIND_BYTES: usize = 2 * limits::MESSAGE_BYTES;

#[derive(Clone, Default)]
pub(crate) struct Outbox(Arc<Shared>);

/// Dropping it closes the outbox, and frees all that waits.
pub(crate) struct OutboxReader(Arc<Shared>);

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    arrived: Notify,
    caught_up: Notify,
}

#[derive(Default)]
struct Queue {
    is_open: bool,
    waiting: VecDeque<Waiting>,
    bytes: usize,
    notification_bytes: usize,
    /// When the client last stopped being behind.
    caught_up_at: Option<Instant>,
}

struct Waiting {
    message: Encoded,
    bytes: usize,
    is_notification: bool,
    _lease: Option<Lease>,
}

impl Outbox {
    /// The default outbox is a closed one, for a client that can be told nothing.
    pub(crate) fn open() -> (Self, OutboxReader) {
        let outbox = Self::default();
        outbox.0.queue.lock().is_open = true;
        (outbox.clone(), OutboxReader(outbox.0))
    }

    pub(crate) fn is_open(&self) -> bool {
        self.0.queue.lock().is_open
    }

    /// Returns whether the message was queued.
    pub(crate) fn send(&self, message: Message) -> bool {
        let is_notification = matches!(message, Message::Notification { .. });
        let message = message.encode();
        let (bytes, mut queue) = (message.len() + OVERHEAD_BYTES, self.0.queue.lock());
        let mut lease = None;
        if is_notification && queue.notification_bytes > limits::SMALL_MESSAGE_BYTES {
            lease = FROM_UPSTREAMS.try_lease(bytes).filter(|_| queue.notification_bytes + bytes <= NOTIFICATION_BYTES);
            if lease.is_none() {
                return false;
            }
        }
        if queue.is_open {
            queue.bytes += bytes;
            queue.notification_bytes += if is_notification { bytes } else { 0 };
            queue.waiting.push_back(Waiting { message, bytes, is_notification, _lease: lease });
            self.0.arrived.notify_one();
        }
        queue.is_open
    }

    /// Takes no more messages. Those that wait can still be read.
    pub(crate) fn close(&self) {
        self.0.queue.lock().is_open = false;
        self.0.arrived.notify_one();
        self.0.caught_up.notify_waiters();
    }

    /// The last moment at which the client was behind with its reading.
    pub(crate) fn last_behind(&self) -> Option<Instant> {
        let queue = self.0.queue.lock();
        if queue.bytes > BEHIND_BYTES { Some(Instant::now()) } else { queue.caught_up_at }
    }

    /// Waits while the client is behind.
    pub(crate) async fn caught_up(&self) {
        loop {
            let caught_up = self.0.caught_up.notified();
            if self.0.queue.lock().bytes <= BEHIND_BYTES {
                return;
            }
            caught_up.await;
        }
    }
}

impl OutboxReader {
    /// `None` once the outbox is closed and empty. Cancelling it loses nothing.
    pub(crate) async fn next(&mut self) -> Option<Encoded> {
        loop {
            let was_open = self.0.queue.lock().is_open;
            match self.try_next() {
                None if was_open => self.0.arrived.notified().await,
                next => return next,
            }
        }
    }

    pub(crate) fn try_next(&mut self) -> Option<Encoded> {
        let mut queue = self.0.queue.lock();
        let Waiting { message, bytes, is_notification, .. } = queue.waiting.pop_front()?;
        if queue.bytes > BEHIND_BYTES {
            queue.caught_up_at = Some(Instant::now());
            self.0.caught_up.notify_waiters();
        }
        queue.bytes -= bytes;
        queue.notification_bytes -= if is_notification { bytes } else { 0 };
        Some(message)
    }
}

impl Drop for OutboxReader {
    fn drop(&mut self) {
        *self.0.queue.lock() = Queue::default();
        self.0.caught_up.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::{Fields, Key};

    #[test]
    fn a_full_outbox_drops_notifications_but_no_answer() {
        let (outbox, mut reader) = Outbox::open();
        let large = Fields::new().with(Key::Message, &"x".repeat(NOTIFICATION_BYTES / 3));
        let notify = || outbox.send(Message::Notification { method: "m".into(), params: large.clone() });
        assert_eq!([notify(), notify(), notify()], [true, true, false]);
        assert!(outbox.send(Message::Reply { id: None, answer: Ok(large.clone()) }));
        reader.try_next();
        assert!(notify());
        drop(reader);
        assert!(!notify());
    }
}
