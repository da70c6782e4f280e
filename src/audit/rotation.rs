//! Moves a full audit file aside, and removes the oldest of those, while other gateways may be appending to it.
//!
//! An old file is named after the time at which it was moved, and never renamed again. That time is its *stamp*.

use std::fs;
use std::io::{self, ErrorKind};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::archive::rotations_of;
use crate::support::platform;

/// Of a fixed width, so that stamps sort as text.
const STAMP: &str = "%Y%m%dT%H%M%S%.3fZ";
const USUALLY_KEPT: u32 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rotation {
    pub max_bytes: u64,
    /// How many old files.
    pub keep: u32,
}

pub(super) struct OldFile {
    pub stamp: String,
    path: PathBuf,
}

impl Rotation {
    pub(crate) fn new(max_mb: Option<NonZeroU32>, keep: Option<NonZeroU32>) -> Option<Self> {
        Some(Self { max_bytes: u64::from(max_mb?.get()) << 20, keep: keep.map_or(USUALLY_KEPT, NonZeroU32::get) })
    }

    /// Moves the file at `path` aside, if it is still too full for `coming` bytes, and gives the old files that are now
    /// too many. It waits for nobody: `None` means that another gateway is moving it.
    pub(super) fn move_aside(self, path: &Path, coming: u64) -> io::Result<Option<Vec<OldFile>>> {
        // A link stays where it is, and leads to the next file too.
        let path = platform::canonical(path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Not on the file itself, since a lock on Windows would fail the writes of others.
        let lock = platform::open_private_to_append(&path.with_file_name(format!(".{name}.lock")))?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        let full = path.metadata()?;
        if !self.is_full(full.len(), coming) {
            return Ok(Some(Vec::new()));
        }
        let mut old = old_files(&path);
        fs::rename(&path, path.with_file_name(format!("{name}.{}", stamp_after(old.last()))))?;
        // Access for a group is somebody's choice, and goes on.
        let _ = platform::open_private_to_append(&path).and_then(|new| new.set_permissions(full.permissions()));
        old.truncate((old.len() + 1).saturating_sub(self.keep as usize));
        Ok(Some(old))
    }

    /// An empty file takes a record of any size.
    pub(super) fn is_full(self, length: u64, coming: u64) -> bool {
        length > 0 && length + coming > self.max_bytes
    }
}

impl OldFile {
    pub(super) fn remove(&self) {
        match fs::remove_file(&self.path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                tracing::error!("cannot remove the old audit file {}: {cause}", self.path.display());
            }
            _ => {}
        }
    }
}

/// Oldest first, gzipped since or not. Files that another program rotated have other names, and are left alone.
pub(super) fn old_files(path: &Path) -> Vec<OldFile> {
    let ours = |path: PathBuf| {
        let name = path.file_name()?.to_str()?;
        let (rest, fraction) = name.strip_suffix(".gz").unwrap_or(name).rsplit_once('.')?;
        let stamp = format!("{}.{fraction}", rest.rsplit_once('.')?.1);
        time_of(&stamp).is_some().then_some(OldFile { stamp, path })
    };
    let mut files = Vec::from_iter(rotations_of(path).into_iter().filter_map(ours));
    files.sort_by(|one, other| one.stamp.cmp(&other.stamp));
    files
}

/// Later than that of `newest`, even if the clock has been put back.
fn stamp_after(newest: Option<&OldFile>) -> String {
    let earliest = newest.and_then(|file| time_of(&file.stamp)?.checked_add(SignedDuration::from_millis(1)).ok());
    earliest.unwrap_or_default().max(Timestamp::now()).strftime(STAMP).to_string()
}

fn time_of(stamp: &str) -> Option<Timestamp> {
    TimeZone::UTC.to_timestamp(DateTime::strptime(STAMP, stamp).ok()?).ok()
}
