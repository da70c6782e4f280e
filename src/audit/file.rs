//! Appends lines to what `audit.path` names: a file that other gateways may share, a pipe, or our own stdout.
//!
//! Everything here may block, so only the writer's thread uses it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::format::{RecordId, signed_header};
use super::rotation::old_files;
use crate::support::error::{Context, Result};
use crate::support::platform;

/// How long another process may take to finish a line.
const SLOWEST_WRITE: Duration = Duration::from_millis(20);
/// How often a full pipe's path is looked at, in case its reader has made a new pipe there.
const FULL_PIPE_RECHECK: Duration = Duration::from_millis(250);
/// Enough of the end of a file to hold its last whole record, arguments and all.
const TAIL_BYTES: u64 = 128 << 10;

pub(super) struct AuditFile {
    path: PathBuf,
    file: Arc<File>,
    /// The stamp of the newest old file when this one was opened. It names this one, whatever becomes of it.
    pub follows: Option<String>,
    /// Pipes, terminals and sockets have nothing to sync, and no earlier line to look at.
    is_on_disk: bool,
    /// Stdout or stderr, whose access and offset are not ours to change.
    is_inherited: bool,
    /// The file's length after our last line, unless another process has written since.
    end: u64,
    /// Our own last write stopped in mid-line.
    is_mid_line: bool,
}

impl AuditFile {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let open = || {
            let inherited = platform::standard_output_named(path);
            let is_inherited = inherited.is_some();
            let file = Arc::new(inherited.unwrap_or_else(|| open_private(path))?);
            let is_on_disk = file.metadata()?.is_file();
            let follows = (is_on_disk && !is_inherited).then(|| old_files(path).pop()).flatten().map(|old| old.stamp);
            io::Result::Ok(Self {
                path: path.to_owned(),
                file,
                follows,
                is_on_disk,
                is_inherited,
                end: 0,
                is_mid_line: false,
            })
        };
        // After a rotation between the opening and the listing, `follows` would name the wrong file.
        let settled = || match open()? {
            moved if moved.is_our_own_file() && moved.is_moved() => open(),
            opened => Ok(opened),
        };
        explain_opening(settled(), path)
    }

    /// Goes on in whatever file now has the path. On failure the old file stays in use.
    pub(super) fn reopen(&mut self) -> Result<()> {
        if !self.is_inherited {
            *self = Self::open(&self.path)?;
        }
        Ok(())
    }

    /// Goes on at the path if the file has been deleted or, with `even_if_moved`, only renamed.
    pub(super) fn reopen_if_lost(&mut self, even_if_moved: bool) -> Result<()> {
        if !self.is_our_own_file() {
            return if even_if_moved && !self.path.exists() { self.reopen() } else { Ok(()) };
        }
        let is_deleted = platform::is_deleted(&self.file, &self.path);
        if is_deleted || (even_if_moved && self.is_moved()) {
            let followed = self.follows.clone();
            self.reopen()?;
            // A gateway that has long been idle may find that others have rotated its file away.
            if is_deleted && followed == self.follows {
                let path = self.path.display();
                tracing::warn!("the audit file {path} was deleted, with the records in it; it has been opened again");
            }
        }
        Ok(())
    }

    fn is_moved(&self) -> bool {
        !self.path.exists() || platform::is_replaced(&self.file, &self.path)
    }

    /// A plain file that we opened by its name.
    fn is_our_own_file(&self) -> bool {
        self.is_on_disk && !self.is_inherited
    }

    /// It is 0 for all that cannot be rotated.
    pub(super) fn length(&self) -> u64 {
        self.is_our_own_file().then(|| self.file.metadata().ok()).flatten().map_or(0, |metadata| metadata.len())
    }

    /// The last whole record that is already in the file.
    pub(super) fn last_record(&self) -> Option<RecordId> {
        let mut file = Some(&*self.file).filter(|_| self.is_our_own_file())?;
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL_BYTES))).ok()?;
        file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
        let mut headers = tail.rsplit(|&byte| byte == b'\n').filter_map(signed_header);
        let (header, _) = headers.find(|(header, _)| header.continues.is_none())?;
        Some(RecordId { process: header.process, seq: header.seq })
    }

    /// The file to sync, if this is one that can be.
    pub(super) fn on_disk(&self) -> Option<Arc<File>> {
        self.is_on_disk.then(|| self.file.clone())
    }

    /// One write in append mode, so that the lines of several processes do not mix.
    pub(super) fn append(&mut self, mut line: Vec<u8>) -> io::Result<()> {
        let length = if self.is_our_own_file() { self.file.metadata()?.len() } else { 0 };
        let follows_torn_line = match length {
            0 => self.is_mid_line,
            _ => length != self.end && self.is_torn_at(length),
        };
        if follows_torn_line {
            // Those remains must not swallow this record.
            line.insert(0, b'\n');
        }
        self.write_all(&line)?;
        self.end = length + line.len() as u64;
        Ok(())
    }

    fn write_all(&mut self, line: &[u8]) -> io::Result<()> {
        let mut rest = line;
        while !rest.is_empty() {
            match (&*self.file).write(rest) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(written) => {
                    self.is_mid_line = !rest[..written].ends_with(b"\n");
                    rest = &rest[written..];
                }
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                    platform::wait_until_writable(&self.file, FULL_PIPE_RECHECK);
                    if !self.is_inherited && platform::is_replaced(&self.file, &self.path) && self.reopen().is_ok() {
                        rest = line;
                    }
                }
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(())
    }

    /// Whether a writer stopped in mid-line. Another process's write looks the same for a moment.
    fn is_torn_at(&self, length: u64) -> bool {
        let is_unfinished = byte_before(&self.file, length).is_ok_and(|byte| byte != b'\n');
        if is_unfinished && !self.is_mid_line {
            std::thread::sleep(SLOWEST_WRITE);
        }
        is_unfinished && self.file.metadata().is_ok_and(|now| now.len() == length)
    }
}

/// Whether a gateway could append to `path`. It leaves no file behind, and opens no pipe, whose reader would notice.
pub(crate) fn check_can_append(path: &Path) -> Result<()> {
    let probe = match path.ancestors().find(|part| part.exists()) {
        Some(folder) if folder != path => tempfile::tempfile_in(folder).map(drop),
        _ if path.is_file() || path.is_dir() => File::options().read(true).append(true).open(path).map(drop),
        _ => Ok(()),
    };
    explain_opening(probe, path)
}

fn explain_opening<T>(opened: io::Result<T>, path: &Path) -> Result<T> {
    opened
        .context(format_args!("cannot open the audit file {}", path.display()))
        .map_err(|error| error.with_hint("point audit.path at a file that this user can read and write"))
}

fn byte_before(mut file: &File, position: u64) -> io::Result<u8> {
    let mut byte = [0];
    file.seek(SeekFrom::Start(position.saturating_sub(1)))?;
    file.read_exact(&mut byte)?;
    Ok(byte[0])
}

fn open_private(path: &Path) -> io::Result<File> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    platform::create_private_folder(folder)?;
    let file = platform::open_private_to_append(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() {
        if let Err(cause) = platform::close_to_other_users(&file) {
            tracing::warn!("every user has access to the audit file, and it cannot be made private: {cause}");
        }
        if metadata.len() == 0 {
            platform::sync_folder(folder);
        }
    }
    Ok(file)
}
