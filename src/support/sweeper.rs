//! Clears old entries out of a table from time to time, and only while it has any, so that an idle gateway sleeps.

use std::sync::Arc;

use tokio::time::{Instant, sleep_until};

use crate::support::spawn::spawn;

/// Keep it under the table's lock, or an entry could be added just as the last sweep ends.
#[derive(Default)]
pub(crate) struct Sweeper {
    is_running: bool,
}

impl Sweeper {
    /// Call it with each new entry. `sweep` returns what [`Self::again_at`] gives it.
    pub(crate) fn start<T: Send + Sync + 'static>(&mut self, table: &Arc<T>, sweep: fn(&T) -> Option<Instant>) {
        if std::mem::replace(&mut self.is_running, true) {
            return;
        }
        let table = Arc::downgrade(table);
        spawn(async move {
            while let Some(next) = table.upgrade().and_then(|table| sweep(&table)) {
                sleep_until(next).await;
            }
        });
    }

    /// Ends a sweep. `None` is for a table that is now empty.
    pub(crate) fn again_at(&mut self, next: Option<Instant>) -> Option<Instant> {
        self.is_running = next.is_some();
        next
    }
}
