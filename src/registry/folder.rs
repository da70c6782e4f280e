//! The `gateways/` folder, in which every file's name starts with the random id of one process.
//!
//! | File | Meaning |
//! |---|---|
//! | `<id>.lock` | Locked for as long as the process lives. It is empty, because nobody can read a locked file on Windows |
//! | `<id>.json` | Its [`Record`] |
//! | `<id>.<token>.ask`, `.answer` | One request to it, and the answer |

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::record::{Record, VERSION};
use crate::support::error::{Context, Result};
use crate::support::neighbours::Neighbours;
use crate::support::platform;
use crate::support::secret::random_hex;
use crate::support::state_file::{self, Versioned};

const ID_DIGITS: usize = 16;
/// How long a process waits to make its files again. A new file would make an `rm -r` that is under way fail.
pub(super) const REMAKE_DELAY: Duration = Duration::from_millis(200);
/// After this long, a file with no lock beside it, or an answer that nobody took, is litter.
const LITTER_AGE: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Folder {
    /// The state folder that holds it.
    pub state_dir: PathBuf,
}

/// A process that held its lock when we looked.
#[derive(Debug, Clone)]
pub(crate) struct Running {
    pub folder: Folder,
    pub(super) id: String,
    pub record: Record,
}

pub(super) fn new_id() -> String {
    random_hex().chars().take(ID_DIGITS).collect()
}

/// Our running processes as they are now, for a command that does not serve.
pub(crate) fn read_neighbours(state_dir: Result<PathBuf>) -> Neighbours {
    let running =
        state_dir.and_then(|folder| Folder::within(&folder)).map(|folder| folder.running()).unwrap_or_default();
    Neighbours::of(running.iter().flatten().map(|found| (found.record.pid, found.record.port)))
}

impl Folder {
    pub(crate) fn within(state_dir: &Path) -> Result<Self> {
        Ok(Self { state_dir: std::path::absolute(state_dir).context("cannot find the state folder")? })
    }

    pub(super) fn path(&self) -> PathBuf {
        Self::path_in(&self.state_dir)
    }

    pub(crate) fn path_in(state_dir: &Path) -> PathBuf {
        state_dir.join("gateways")
    }

    pub(super) fn file(&self, id: &str, ending: &str) -> PathBuf {
        self.path().join(format!("{id}.{ending}"))
    }

    /// As [`Folder::running`], but if files may just have been removed, first gives their owners time to return.
    pub(crate) fn running_once_settled(&self) -> Vec<Result<Running>> {
        // A removal shows in the time of the nearest folder that is left.
        let changed = self.path().ancestors().find_map(|folder| folder.metadata().ok()?.modified().ok());
        if let Some(age) = changed.and_then(|changed| changed.elapsed().ok()) {
            std::thread::sleep((REMAKE_DELAY * 3).saturating_sub(age));
        }
        self.running()
    }

    /// Every live process, or why it cannot be read. Removes what dead ones have left.
    pub(crate) fn running(&self) -> Vec<Result<Running>> {
        let files = match self.files_by_id().context(format_args!("cannot read {}", self.path().display())) {
            Ok(files) => files,
            Err(error) => return vec![Err(error)],
        };
        let mut found = Vec::new();
        for (id, files) in files {
            match self.is_alive(&id) {
                Ok(true) => {
                    remove_litter(files.iter().filter(|file| has_ending(file, "answer")));
                    let path = self.file(&id, "json");
                    let record = read(&path).context(format_args!("cannot read {}", path.display()));
                    // A process that has just ended is no failure.
                    if record.is_ok() || self.is_alive(&id).unwrap_or(false) {
                        found.push(record.map(|record| Running { folder: self.clone(), id, record }));
                    }
                }
                Ok(false) => remove(&files),
                // Its owner may be about to make the lock.
                Err(cause) if cause.kind() == ErrorKind::NotFound => remove_litter(files.iter()),
                Err(cause) => {
                    found.push(Err(cause).context(format_args!("cannot test {}", self.file(&id, "lock").display())));
                }
            }
        }
        found
    }

    /// Tests with a shared lock, so that two of us who look at once do not take each other for the owner.
    pub(super) fn is_alive(&self, id: &str) -> io::Result<bool> {
        match state_file::open(&self.file(id, "lock"))?.try_lock_shared() {
            Ok(()) => Ok(false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(cause)) => Err(cause),
        }
    }

    pub(super) fn files_of(&self, id: &str) -> Vec<PathBuf> {
        self.files_by_id().ok().and_then(|mut files| files.remove(id)).unwrap_or_default()
    }

    /// Leaves out whatever we did not name, so that it is never removed.
    fn files_by_id(&self) -> io::Result<BTreeMap<String, Vec<PathBuf>>> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        let entries = match fs::read_dir(self.path()) {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(files),
            entries => entries?,
        };
        let is_id = |id: &&str| id.len() == ID_DIGITS && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        for entry in entries.flatten() {
            if let Some(id) = entry.file_name().to_str().and_then(|name| name.split('.').next()).filter(is_id) {
                files.entry(id.to_owned()).or_default().push(entry.path());
            }
        }
        Ok(files)
    }

    /// The lock gets its name only once it is held, so that nobody can take it for a dead process's.
    pub(super) fn take_lock(&self, id: &str) -> io::Result<File> {
        let path = self.file(id, "lock");
        let draft = draft_of(&path)?;
        draft.as_file().lock()?;
        Ok(draft.persist(path)?)
    }

    pub(super) fn create(&self) -> io::Result<()> {
        platform::create_private_folder(&self.path())
    }
}

pub(super) fn encode(content: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Versioned { version: VERSION, content })?)
}

/// A reader sees the old file or the new one, and never a part.
pub(super) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_of(path)?;
    draft.write_all(bytes)?;
    platform::replace(draft, path)
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    decode(&read_bytes(path)?)
}

pub(super) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    state_file::read(state_file::open(path)?)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    match state_file::version_of(bytes)? {
        VERSION => Ok(serde_json::from_slice(bytes)?),
        other => Err(io::Error::other(format!("it has format version {other}, and this release reads {VERSION}"))),
    }
}

/// Private to this user, and named after its owner so that it is cleared away with the rest.
fn draft_of(path: &Path) -> io::Result<NamedTempFile> {
    let name = path.file_name().unwrap_or_default();
    tempfile::Builder::new().prefix(name).suffix(".draft").tempfile_in(path.parent().unwrap_or(path))
}

pub(super) fn has_ending(file: &Path, ending: &str) -> bool {
    file.extension().is_some_and(|found| found == ending)
}

pub(super) fn remove(files: &[PathBuf]) {
    files.iter().for_each(|file| _ = fs::remove_file(file));
}

fn remove_litter<'a>(files: impl Iterator<Item = &'a PathBuf>) {
    let age = |file: &Path| file.metadata().ok()?.modified().ok()?.elapsed().ok();
    files.filter(|file| age(file).is_some_and(|age| age > LITTER_AGE)).for_each(|file| _ = fs::remove_file(file));
}
