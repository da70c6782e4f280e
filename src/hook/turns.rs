//! Lets tasks with the same key go one at a time.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

const FEWEST_SWEPT: usize = 64;

pub(super) type Turn = OwnedMutexGuard<()>;

#[derive(Default)]
pub(super) struct Turns(Mutex<Queues>);

#[derive(Default)]
struct Queues {
    by_key: HashMap<String, Weak<tokio::sync::Mutex<()>>>,
    /// The size at which empty queues are next dropped. It doubles, so a turn costs the same however many wait.
    sweep_at: usize,
}

impl Queues {
    fn of(&mut self, key: &str) -> Arc<tokio::sync::Mutex<()>> {
        if let Some(queue) = self.by_key.get(key).and_then(Weak::upgrade) {
            return queue;
        }
        if self.by_key.len() >= self.sweep_at {
            self.by_key.retain(|_, queue| queue.strong_count() > 0);
            self.sweep_at = (2 * self.by_key.len()).max(FEWEST_SWEPT);
        }
        let queue = Arc::default();
        self.by_key.insert(key.to_owned(), Arc::downgrade(&queue));
        queue
    }
}

impl Turns {
    pub(super) async fn take(&self, key: &str) -> Turn {
        let queue = self.0.lock().of(key);
        queue.lock_owned().await
    }
}
