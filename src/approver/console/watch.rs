//! Lets the console sleep while the files that its board is made of stay as they are.

use std::path::PathBuf;
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::support::platform::System;
use crate::support::spawn::spawn;

/// SQLite writes its log before the commit shows, so what is read this soon after a write may lack it.
const SETTLING: Duration = Duration::from_secs(1);
/// Covers what no watched file tells of, such as charges that leave the window, or a new entry in a client's config.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);

/// It reports one change and is then spent, so that a busy gateway does not wake the console at each call.
pub(super) struct Watch {
    paths: Vec<PathBuf>,
    began: Instant,
    /// Also cancelled from the start where the system cannot watch.
    changed: CancellationToken,
}

impl Watch {
    pub(super) fn begin(paths: &[PathBuf]) -> Self {
        let changed = CancellationToken::new();
        match System::THIS.reports_every_write().then(|| watcher(paths, changed.clone())) {
            Some(Ok(watcher)) => {
                let changed = changed.clone();
                spawn(async move {
                    changed.cancelled().await;
                    drop(watcher);
                });
            }
            _ => changed.cancel(),
        }
        Self { paths: paths.to_vec(), began: Instant::now(), changed }
    }

    pub(super) fn needs_renewal(&self, paths: &[PathBuf]) -> bool {
        self.paths != paths || (self.changed.is_cancelled() && self.began.elapsed() >= SETTLING)
    }

    /// Until when a reading of the files that began at `read_at` holds good, if they are known not to have changed.
    pub(super) fn vouches_until(&self, read_at: Instant) -> Option<Instant> {
        (!self.changed.is_cancelled() && read_at >= self.began + SETTLING).then(|| read_at + LONGEST_SLEEP)
    }

    /// A watch that is spent by now vouches for nothing, and so has nothing to report.
    pub(super) fn next_change(&self) -> impl Future<Output = ()> {
        let is_spent = self.changed.is_cancelled();
        async move { if is_spent { std::future::pending().await } else { self.changed.cancelled().await } }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.changed.cancel();
    }
}

fn watcher(paths: &[PathBuf], changed: CancellationToken) -> notify::Result<RecommendedWatcher> {
    // Reading is not among these. The closing of a lock file tells of a gateway that was killed.
    let changes = EventKindMask::CREATE
        | EventKindMask::REMOVE
        | EventKindMask::MODIFY_DATA
        | EventKindMask::MODIFY_NAME
        | EventKindMask::ACCESS_CLOSE;
    let on_change = move |_: notify::Result<notify::Event>| changed.cancel();
    let mut watcher = RecommendedWatcher::new(on_change, notify::Config::default().with_event_kinds(changes))?;
    paths.iter().try_for_each(|path| watcher.watch(path, RecursiveMode::NonRecursive))?;
    Ok(watcher)
}
