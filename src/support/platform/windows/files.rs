//! Files, which here take their access from their folder, and which another program can keep from being replaced.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

const DELETE_ACCESS: u32 = 0x0001_0000;
const ERROR_SHARING_VIOLATION: i32 = 32;
/// Virus scanners and indexers open every changed file for a moment.
const BUSY_PATIENCE: Duration = Duration::from_secs(1);
const BUSY_PAUSE: Duration = Duration::from_millis(10);

/// Without the `\\?\` that the standard library puts first, and that many programs refuse.
pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

pub(crate) fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

#[cfg(feature = "local-core")]
pub(crate) fn create_private_file(path: &Path) -> io::Result<()> {
    File::create_new(path).map(drop)
}

#[cfg(feature = "local-core")]
pub(crate) fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn open_private_to_append(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

pub(crate) fn close_to_other_users(_: &File) -> io::Result<()> {
    Ok(())
}

pub(crate) fn copy_access(_: &File, _: &Metadata, _owner_only: bool) -> io::Result<()> {
    Ok(())
}

pub(crate) fn check_replaceable(path: &Path) -> io::Result<()> {
    match path.metadata() {
        Err(_) => Ok(()),
        Ok(file) if file.permissions().readonly() => Err(io::Error::other("it is marked read-only")),
        Ok(_) => once_free(|| File::options().access_mode(DELETE_ACCESS).open(path).map(drop)),
    }
}

/// `persist` fails while anyone has the old file open. The standard library's `rename` need not.
pub(crate) fn replace(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let (_, draft) = draft.keep()?;
    once_free(|| fs::rename(&draft, path)).inspect_err(|_| _ = fs::remove_file(&draft))
}

/// Tries again while another program may be keeping the file.
fn once_free(attempt: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let began = Instant::now();
    loop {
        let Err(cause) = attempt() else { return Ok(()) };
        let is_kept =
            cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION) || cause.kind() == ErrorKind::PermissionDenied;
        if !is_kept || began.elapsed() > BUSY_PATIENCE {
            return Err(cause);
        }
        std::thread::sleep(BUSY_PAUSE);
    }
}

/// NTFS journals the names of new files.
pub(crate) fn sync_folder(_: &Path) {}

pub(crate) fn is_replaced(file: &File, path: &Path) -> bool {
    let index = |file: &File| winapi_util::file::information(file).map(|found| found.file_index());
    matches!((index(file), File::open(path).and_then(|named| index(&named))), (Ok(old), Ok(new)) if old != new)
}

/// A file that was renamed counts too.
pub(crate) fn is_deleted(_: &File, opened_at: &Path) -> bool {
    !opened_at.exists()
}

/// A database cannot be deleted or replaced while it is open.
#[cfg(feature = "local-core")]
pub(crate) type FileIdentity = ();

#[cfg(feature = "local-core")]
pub(crate) fn file_identity(_: &Path) -> Option<FileIdentity> {
    Some(())
}
