//! Lets tasks with the same key go one at a time.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

pub(super) type Turn = OwnedMutexGuard<()>;

#[derive(Default)]
pub(super) struct Turns(Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>);

impl Turns {
    pub(super) async fn take(&self, key: &str) -> Turn {
        let queue = {
            let mut queues = self.0.lock();
            queues.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
                queues.retain(|_, queue| queue.strong_count() > 0);
                let queue = Arc::default();
                queues.insert(key.to_owned(), Arc::downgrade(&queue));
                queue
            })
        };
        queue.lock_owned().await
    }
}
