//! Who may read a file, whether it is still at its path, and how it is replaced.

use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use nix::libc;
use tempfile::NamedTempFile;

/// The absolute path with every link followed, as people and other programs write it.
pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// Makes the folder and its parents, for this user alone.
pub(crate) fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(folder)
}

/// Makes an empty file for this user alone. It fails if there is one already.
#[cfg(feature = "local-core")]
pub(crate) fn create_private_file(path: &Path) -> io::Result<()> {
    File::options().mode(0o600).write(true).create_new(true).open(path).map(drop)
}

/// Leaves a file to this user alone, without opening it.
#[cfg(feature = "local-core")]
pub(crate) fn make_private(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(0o600))
}

/// Opens for reading and appending. A new file is for this user alone, and a full pipe gives `WouldBlock`.
pub(crate) fn open_private_to_append(path: &Path) -> io::Result<File> {
    File::options().mode(0o600).custom_flags(libc::O_NONBLOCK).read(true).append(true).create(true).open(path)
}

/// Makes private a file that every user can reach. Access for a group alone is somebody's choice, and stays.
pub(crate) fn close_to_other_users(file: &File) -> io::Result<()> {
    if file.metadata()?.mode() & 0o007 == 0 { Ok(()) } else { file.set_permissions(Permissions::from_mode(0o600)) }
}

/// Gives `file` the owner of `model`, and its other readers too unless `owner_only`.
pub(crate) fn copy_access(file: &File, model: &Metadata, owner_only: bool) -> io::Result<()> {
    let _ = fchown(file, Some(model.uid()), None);
    let same_group = fchown(file, None, Some(model.gid())).is_ok();
    let mask = match (owner_only, same_group) {
        (true, _) => 0o700,
        (false, true) => 0o777,
        (false, false) => 0o707,
    };
    file.set_permissions(Permissions::from_mode(model.mode() & mask))
}

/// Fails if something about the file itself would make [`replace`] fail. Here only its folder has a say.
pub(crate) fn check_replaceable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Puts `draft` at `path` in one step, even while others are reading the file that is there.
pub(crate) fn replace(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.persist(path).map(drop).map_err(|cause| cause.error)
}

/// Makes a new file's name as durable as its content, where the file system can.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Whether `path` now names something other than `file`.
pub(crate) fn is_replaced(file: &File, path: &Path) -> bool {
    matches!((file.metadata(), path.metadata()), (Ok(old), Ok(new)) if (old.dev(), old.ino()) != (new.dev(), new.ino()))
}

/// Whether `file` has no name left.
pub(crate) fn is_deleted(file: &File, _opened_at: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.nlink() == 0)
}

/// The device and the inode.
#[cfg(feature = "local-core")]
pub(crate) type FileIdentity = (u64, u64);

/// Tells one file from another without opening it, which would cost this process its locks on it.
#[cfg(feature = "local-core")]
pub(crate) fn file_identity(path: &Path) -> Option<FileIdentity> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}
