//! Appends numbered, signed records to a file that other gateways may share.

use std::fs::{DirBuilder, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;

use super::record::Body;
use super::{Record, Signer};
use crate::decision::{Agent, Mode};
use crate::support::error::{Context, Result};

pub(super) const VERSION: u32 = 1;
/// Starts the last member of every line. The signature covers the line without that member.
pub(super) const SIGNATURE_MEMBER: &str = r#","signature":""#;
const SLOWEST_WRITE: Duration = Duration::from_millis(20);

#[derive(Serialize)]
struct Unsigned<'a> {
    version: u32,
    time: Timestamp,
    process: &'a str,
    seq: u64,
    #[serde(flatten)]
    body: &'a Body<'a>,
    public_key: &'a str,
}

pub(crate) struct AuditLog {
    path: PathBuf,
    signer: Arc<Signer>,
    /// Tells this writer's sequence from the others in the file.
    process: String,
    writer: Mutex<Writer>,
}

struct Writer {
    file: Arc<File>,
    /// The file's length after our last record, unless another process has written since.
    end: u64,
    /// A record that could not be written keeps its number, so that `verify` shows the loss.
    seq: u64,
    lost_in_a_row: u64,
}

impl AuditLog {
    pub(crate) fn open(path: &Path, signer: Arc<Signer>) -> Result<Self> {
        let writer = Writer { file: open_private(path)?, end: 0, seq: 0, lost_in_a_row: 0 };
        let process = hex::encode(rand::random::<[u8; 8]>());
        Ok(Self { path: path.to_owned(), signer, process, writer: Mutex::new(writer) })
    }

    /// Hands the record to the system, so that it outlives this process. A failure is only logged.
    pub(crate) fn append(&self, record: &Record<'_>) {
        let _ = self.write(&record.body());
    }

    /// Returns once the record is on disk.
    pub(crate) async fn append_durably(&self, record: &Record<'_>) -> Result<()> {
        const ATTEMPT: &str = "cannot write the audit record";
        if !self.path.exists() {
            // A record in a deleted file is not durable.
            self.reopen()?;
        }
        let file = self.write(&record.body()).context(ATTEMPT)?;
        tokio::task::spawn_blocking(move || file.sync_data()).await.context(ATTEMPT)?.context(ATTEMPT)
    }

    /// Records a call that was refused before it had an envelope.
    pub(crate) fn append_unrouted(&self, agent: &Agent, mode: Mode, tool: &str, detail: &str) {
        let _ = self.write(&Body::unrouted(agent, mode, tool, detail));
    }

    /// Continues the sequence in whatever file now has the path. On failure the old file stays in use.
    pub(crate) fn reopen(&self) -> Result<()> {
        let file = open_private(&self.path)?;
        let mut writer = self.writer.lock();
        (writer.file, writer.end) = (file, 0);
        Ok(())
    }

    pub(crate) fn flush(&self) {
        let file = self.writer.lock().file.clone();
        // Pipes and devices have nothing to flush, and say so with this error.
        if let Some(cause) = file.sync_data().err().filter(|cause| cause.kind() != io::ErrorKind::InvalidInput) {
            tracing::error!("cannot flush the audit file {}: {cause}", self.path.display());
        }
    }

    /// Returns the file that took the record.
    fn write(&self, body: &Body<'_>) -> io::Result<Arc<File>> {
        let mut writer = self.writer.lock();
        writer.seq += 1;
        let written = self.signed_line(writer.seq, body).and_then(|line| writer.append(line));
        let (path, lost) = (self.path.display(), writer.lost_in_a_row);
        match &written {
            Ok(()) if lost > 0 => tracing::warn!("the audit file {path} takes records again; {lost} were lost"),
            Err(cause) if (lost + 1).is_power_of_two() => {
                tracing::error!("cannot write to the audit file {path}: {cause} ({} record(s) lost so far)", lost + 1);
            }
            _ => {}
        }
        writer.lost_in_a_row = if written.is_ok() { 0 } else { lost + 1 };
        written.map(|()| writer.file.clone())
    }

    fn signed_line(&self, seq: u64, body: &Body<'_>) -> io::Result<Vec<u8>> {
        let (time, public_key) = (Timestamp::now(), self.signer.public_key());
        let mut line = Vec::with_capacity(1536);
        serde_json::to_writer(
            &mut line,
            &Unsigned { version: VERSION, time, process: &self.process, seq, body, public_key },
        )?;
        let signature = self.signer.sign(&line);
        line.pop();
        writeln!(line, "{SIGNATURE_MEMBER}{signature}\"}}")?;
        Ok(line)
    }
}

impl Writer {
    /// One write in append mode, so that the lines of several processes do not mix.
    fn append(&mut self, mut line: Vec<u8>) -> io::Result<()> {
        let mut file = &*self.file;
        // A pipe has no length, and no earlier line to look at.
        let length = file.seek(SeekFrom::End(0)).unwrap_or(0);
        if length != self.end && length > 0 && self.is_torn_at(length) {
            // Those remains must not swallow this record.
            line.insert(0, b'\n');
        }
        file.write_all(&line)?;
        self.end = length + line.len() as u64;
        Ok(())
    }

    /// Whether a writer stopped in mid-line. Another process's write looks the same for a moment.
    fn is_torn_at(&self, length: u64) -> bool {
        let is_unfinished = byte_before(&self.file, length).is_ok_and(|byte| byte != b'\n');
        if is_unfinished && self.lost_in_a_row == 0 {
            std::thread::sleep(SLOWEST_WRITE);
        }
        is_unfinished && self.file.metadata().is_ok_and(|now| now.len() == length)
    }
}

fn byte_before(mut file: &File, position: u64) -> io::Result<u8> {
    let mut byte = [0];
    file.seek(SeekFrom::Start(position.saturating_sub(1)))?;
    file.read_exact(&mut byte)?;
    Ok(byte[0])
}

fn open_private(path: &Path) -> Result<Arc<File>> {
    let open = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let (mut folders, mut options) = (DirBuilder::new(), File::options());
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        folders.recursive(true).create(folder)?;
        let file = options.read(true).append(true).create(true).open(path)?;
        #[cfg(unix)]
        secure(&file, folder)?;
        io::Result::Ok(Arc::new(file))
    };
    open()
        .context(format_args!("cannot open the audit file {}", path.display()))
        .map_err(|error| error.with_hint("point audit.path at a file that this user can read and write"))
}

/// Closes a file that everyone may use, and makes a new file's name as durable as its records.
#[cfg(unix)]
fn secure(file: &File, folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let metadata = file.metadata()?;
    // Access for a group alone is somebody's choice, such as for a log shipper.
    if metadata.is_file()
        && metadata.permissions().mode() & 0o007 != 0
        && let Err(cause) = file.set_permissions(PermissionsExt::from_mode(0o600))
    {
        tracing::warn!("every user has access to the audit file, and it cannot be made private: {cause}");
    }
    if metadata.is_file() && metadata.len() == 0 {
        // Not every file system can sync a folder.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
    Ok(())
}
