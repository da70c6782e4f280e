//! The thread that keeps a process's files in the state folder, and takes the requests that appear beside them.
//!
//! It sleeps until the system reports a change. All disk work is here, so a slow state folder delays no call.

use std::fs::{self, File};
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc::Sender;

use super::folder::{self, Folder, REMAKE_DELAY};
use super::presence::Presence;
use super::request::{Ask, ReplyTo, Request};
use crate::support::error::Error;
use crate::support::platform::{self, System};

/// Gathers a burst of changes into one look, and lets a dying process finish releasing its lock.
const SETTLE: Duration = Duration::from_millis(10);
/// The wait after a failure doubles up to this.
const LONGEST_RETRY: Duration = Duration::from_secs(600);
/// Only where the system will not watch the folder.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Keeper {
    pub folder: Folder,
    pub id: String,
    pub presence: Arc<Presence>,
    pub requests: Sender<Request>,
    pub wakes: Receiver<()>,
    /// Closed when the process is ending.
    pub leaving: Receiver<()>,
}

/// The lock and the watch, which are made again when one of our files goes.
struct HeldFiles {
    lock: File,
    watcher: Option<RecommendedWatcher>,
}

impl Keeper {
    pub(super) fn run(self) {
        let (mut held, mut retry) = (None, REMAKE_DELAY);
        loop {
            let pause = match self.keep_files(&mut held) {
                Ok(true) => {
                    retry = REMAKE_DELAY;
                    self.look_around();
                    self.wait_for_change(held.as_ref());
                    SETTLE
                }
                Ok(false) => REMAKE_DELAY,
                // Changes are not heeded meanwhile, because a failed write is itself one.
                Err(cause) => {
                    if retry == REMAKE_DELAY {
                        let place = self.folder.path();
                        tracing::info!("commands cannot find this process: cannot write {}: {cause}", place.display());
                    }
                    self.look_around();
                    retry = (retry * 2).min(LONGEST_RETRY);
                    retry
                }
            };
            if self.leaving.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                break;
            }
        }
        drop(held);
        folder::remove(&self.folder.files_of(&self.id));
    }

    /// Returns false if someone has just removed one of our files. The next call then makes everything again.
    fn keep_files(&self, held: &mut Option<HeldFiles>) -> io::Result<bool> {
        let Some(HeldFiles { lock, .. }) = held.as_ref() else {
            self.folder.create()?;
            // In this order: whoever finds the lock can read the record, and their request is noticed.
            self.write_record()?;
            let watcher = self.watch();
            *held = Some(HeldFiles { lock: self.folder.take_lock(&self.id)?, watcher });
            return Ok(true);
        };
        let lock_path = self.folder.file(&self.id, "lock");
        let is_missing = !lock_path.exists() || !self.folder.file(&self.id, "json").exists();
        if is_missing || platform::is_replaced(lock, &lock_path) {
            *held = None;
            return Ok(false);
        }
        match self.write_record() {
            // The folder has gone since we looked.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                *held = None;
                Ok(false)
            }
            written => written.map(|()| true),
        }
    }

    fn write_record(&self) -> io::Result<()> {
        let (path, wanted) = (self.folder.file(&self.id, "json"), folder::encode(&self.presence.record())?);
        if folder::read_bytes(&path).is_ok_and(|found| found == wanted) {
            Ok(())
        } else {
            folder::write(&path, &wanted)
        }
    }

    fn watch(&self) -> Option<RecommendedWatcher> {
        // Reading is not among these, or each look would cause the next. On Linux, the closing of a lock file tells
        // us of a process that was killed.
        let changes =
            EventKindMask::CREATE | EventKindMask::REMOVE | EventKindMask::MODIFY_NAME | EventKindMask::ACCESS_CLOSE;
        let presence = self.presence.clone();
        let on_change = move |_: notify::Result<notify::Event>| presence.wake_keeper();
        let watching = RecommendedWatcher::new(on_change, notify::Config::default().with_event_kinds(changes))
            .and_then(|mut watcher| {
                // A folder is not told when the one above it is moved. On Windows that cannot happen, and the
                // watcher would open each new file up there, and so keep SQLite from deleting its journal.
                if System::THIS.can_move_folders_in_use() {
                    watcher.watch(&self.folder.state_dir, RecursiveMode::NonRecursive)?;
                }
                watcher.watch(&self.folder.path(), RecursiveMode::NonRecursive)?;
                Ok(watcher)
            });
        let place = self.folder.path();
        watching.inspect_err(|cause| tracing::info!("cannot watch {}, so it is polled: {cause}", place.display())).ok()
    }

    fn wait_for_change(&self, held: Option<&HeldFiles>) {
        if held.is_some_and(|held| held.watcher.is_some()) {
            let _ = self.wakes.recv();
        } else {
            let _ = self.wakes.recv_timeout(POLL_INTERVAL);
        }
    }

    fn look_around(&self) {
        let others = self.folder.running().into_iter().flatten().filter(|running| running.id != self.id);
        self.presence.set_others(others.map(|running| running.record).collect());
        for path in self.folder.files_of(&self.id).iter().filter(|path| folder::has_ending(path, "ask")) {
            // Removing the file tells the command that we have it, and makes sure that we take it once.
            let Ok(bytes) = folder::read_bytes(path).and_then(|bytes| fs::remove_file(path).map(|()| bytes)) else {
                continue;
            };
            let reply_to = ReplyTo { path: path.with_extension("answer"), presence: self.presence.clone() };
            match (folder::decode::<Ask>(&bytes), self.requests.try_reserve()) {
                (Ok(Ask { question }), Ok(place)) => place.send(Request { question, reply_to }),
                (Ok(_), Err(_)) => reply_to.send::<()>(Err(Error::new("it has too many requests waiting"))),
                (Err(cause), _) => reply_to.send::<()>(Err(Error::new(format!("it cannot read the request: {cause}"))
                    .with_hint("restart it, so that it is the same release as this command"))),
            }
        }
    }
}
