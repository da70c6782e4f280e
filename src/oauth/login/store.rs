//! The `sign-ins/` folder in the state folder.
//!
//! | File | Meaning |
//! |---|---|
//! | `<key>.json` | A [`Record`], for this user alone. It is replaced whole, so reading needs no lock |
//! | `<key>.lock` | Held from reading a record to writing it. It is never removed, or two processes could each lock one |

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::record::Record;
use crate::support::error::{Context, Error, Result};
use crate::support::platform;
use crate::support::state_file::{self, Versioned};

/// A new field needs no new version, since readers skip those that they do not know.
const VERSION: u32 = 1;
/// Longer than a renewal may take.
const LOCK_PATIENCE: Duration = Duration::from_secs(25);
const LOCK_INTERVAL: Duration = Duration::from_millis(20);

pub(crate) fn folder_in(state_dir: &Path) -> PathBuf {
    state_dir.join("sign-ins")
}

#[derive(Clone)]
pub(super) struct RecordFile {
    folder: PathBuf,
    pub path: PathBuf,
}

/// The right to change a record. Dropping it lets the next process in.
pub(super) struct Lock {
    file: RecordFile,
    held: File,
}

impl RecordFile {
    pub(super) fn new(state_dir: &Path, key: &str) -> Self {
        let folder = folder_in(state_dir);
        Self { path: folder.join(format!("{key}.json")), folder }
    }

    pub(super) async fn read(&self) -> Result<Record> {
        let file = self.clone();
        blocking(move || file.read_now()).await
    }

    /// A damaged file counts as empty, since signing in again mends it. Its text is never quoted.
    pub(super) fn read_now(&self) -> Result<Record> {
        let bytes = match self.bytes() {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Vec::new(),
            read => read.context(format_args!("cannot read {}", self.path.display()))?,
        };
        match state_file::version_of(&bytes) {
            Ok(version) if version != VERSION => Err(Error::new(format!(
                "{} has format version {version}, and this release reads {VERSION}",
                self.path.display()
            ))
            .with_hint("use the release that wrote it, or run `reeflex-mcp logout` and sign in again")),
            Ok(_) => Ok(serde_json::from_slice(&bytes).unwrap_or_default()),
            Err(_) => Ok(Record::default()),
        }
    }

    fn bytes(&self) -> io::Result<Vec<u8>> {
        let file = state_file::open(&self.path)?;
        let _ = platform::close_to_other_users(&file);
        state_file::read(file)
    }

    /// It tries in turns, because a thread that waited on the lock could not be told to give up.
    pub(super) async fn lock(&self) -> Result<Lock> {
        let (folder, path) = (self.folder.clone(), self.path.with_extension("lock"));
        let attempt = format!("cannot lock {}", path.display());
        let open =
            move || platform::create_private_folder(&folder).and_then(|()| platform::open_private_to_append(&path));
        let (held, deadline) = (blocking(move || Ok(open())).await?.context(&attempt)?, Instant::now() + LOCK_PATIENCE);
        loop {
            match held.try_lock() {
                Ok(()) => return Ok(Lock { file: self.clone(), held }),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => sleep(LOCK_INTERVAL).await,
                Err(TryLockError::WouldBlock) => {
                    return Err(Error::new(format!("{attempt}: another process holds it, and may be suspended")));
                }
                Err(TryLockError::Error(cause)) => return Err(cause).context(attempt),
            }
        }
    }

    /// A rotated refresh token exists nowhere else, so it is on the disk before its old copy is gone.
    fn replace(&self, record: &Record) -> io::Result<()> {
        let mut draft = tempfile::Builder::new().suffix(".draft").tempfile_in(&self.folder)?;
        draft.write_all(&serde_json::to_vec_pretty(&Versioned { version: VERSION, content: record })?)?;
        draft.as_file().sync_all()?;
        platform::replace(draft, &self.path)?;
        platform::sync_folder(&self.folder);
        Ok(())
    }
}

impl Lock {
    /// The lock lasts until the write has ended, even if the caller stops waiting.
    pub(super) async fn write(self, record: Record) -> Result<()> {
        let Self { file, held } = self;
        blocking(move || {
            let written = file.replace(&record).context(format_args!("cannot write {}", file.path.display()));
            drop(held);
            written
        })
        .await
    }

    pub(super) fn remove(self) -> Result<()> {
        match fs::remove_file(&self.file.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.context(format_args!("cannot remove {}", self.file.path.display())),
        }
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.context("cannot reach the state folder")?
}
