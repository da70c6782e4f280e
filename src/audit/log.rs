//! The audit file as calls see it: they hand over a record, and wait a moment for it to be written.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::format::unsigned_line;
use super::queue::{Queue, STALLED, Written};
use super::record::Body;
use super::{Record, Signer, writer};
use crate::decision::{Agent, Mode};
use crate::support::error::{Context, Error, Result};
use crate::support::metrics::Metrics;

/// How long a call waits for its record to reach the operating system.
const WRITE_PATIENCE: Duration = Duration::from_millis(100);
/// How long opening the file, or syncing a record under `audit:full`, may take.
const DISK_PATIENCE: Duration = Duration::from_secs(10);
/// How long the last records may delay the exit.
const FLUSH_PATIENCE: Duration = Duration::from_secs(1);
/// Each takes a thread, which a disk that hangs does not give back.
const MAX_SYNCS_AT_ONCE: usize = 16;

pub(crate) struct AuditLog {
    queue: Arc<Queue>,
    public_key: String,
    /// Tells this writer's sequence from the others in the file.
    process: String,
    syncs: Arc<Semaphore>,
}

impl AuditLog {
    pub(crate) async fn open(path: &Path, signer: Arc<Signer>, metrics: Arc<Metrics>) -> Result<Self> {
        let log = Self {
            queue: Arc::new(Queue::new(path.to_owned(), metrics)),
            public_key: signer.public_key().to_owned(),
            process: hex::encode(rand::random::<[u8; 8]>()),
            syncs: Arc::new(Semaphore::new(MAX_SYNCS_AT_ONCE)),
        };
        match timeout(DISK_PATIENCE, writer::spawn(log.queue.clone(), signer)?).await {
            Ok(Ok(opened)) => opened.map(|()| log),
            _ => Err(disk_is_silent().within(format_args!("cannot open the audit file {}", path.display()))),
        }
    }

    /// Waits until the system has the record, so that it outlives this process. A loss is only logged and counted.
    pub(crate) async fn append(&self, record: &Record<'_>) {
        let _ = self.write(&record.body(), false).await;
    }

    /// Records a call that was refused before it had an envelope.
    pub(crate) async fn append_unrouted(&self, agent: &Agent, mode: Mode, tool: &str, detail: &str) {
        let _ = self.write(&Body::unrouted(agent, mode, tool, detail), false).await;
    }

    /// Returns once the record is on disk, or in the pipe, socket or terminal that stands for the file.
    pub(crate) async fn append_durably(&self, record: &Record<'_>) -> Result<()> {
        let append = async {
            if self.queue.is_stalled() {
                // Not queued, or it would say later that a refused call was about to run.
                return Err(Error::new(STALLED));
            }
            let Some(file) = self.write(&record.body(), true).await? else { return Ok(()) };
            timeout(DISK_PATIENCE, self.sync(file)).await.unwrap_or_else(|_| Err(disk_is_silent()))
        };
        append.await.map_err(|error| error.within("cannot write to the audit file"))
    }

    /// Later records continue the sequence in whatever file now has the path.
    pub(crate) fn reopen(&self) {
        self.queue.push_reopen();
    }

    /// Writes and syncs what is waiting. What a stalled file has not taken by then is counted as lost.
    pub(crate) async fn flush(&self) {
        if timeout(FLUSH_PATIENCE, self.queue.push_sync()).await.is_err() {
            self.queue.give_up();
        }
    }

    async fn write(&self, body: &Body<'_>, must_be_durable: bool) -> Written {
        let numbered = |seq| unsigned_line(&self.process, seq, body, &self.public_key);
        let written = self.queue.push_record(must_be_durable, numbered)?;
        if !self.queue.is_stalled() {
            match timeout(WRITE_PATIENCE, written).await {
                Ok(Ok(written)) => return written,
                _ => self.queue.mark_stalled(),
            }
        }
        Err(Error::new(STALLED))
    }

    /// Not on the writer's thread, where other calls' records would wait for the disk too.
    async fn sync(&self, file: Arc<File>) -> Result<()> {
        const ATTEMPT: &str = "cannot sync it";
        let turn = self.syncs.clone().acquire_owned().await;
        let sync = move || {
            let _turn = turn;
            file.sync_data()
        };
        tokio::task::spawn_blocking(sync).await.context(ATTEMPT)?.context(ATTEMPT)
    }
}

/// A reload that changes the audit settings ends here, after the last call that began under the old ones.
impl Drop for AuditLog {
    fn drop(&mut self) {
        if self.queue.is_stalled() {
            self.queue.give_up();
        }
        self.queue.close();
    }
}

fn disk_is_silent() -> Error {
    Error::new(format!("its disk did not answer in {} seconds", DISK_PATIENCE.as_secs()))
}
