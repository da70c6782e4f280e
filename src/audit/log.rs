//! The audit file as calls see it: they hand over a record, and wait a moment for it to be written.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::body::Body;
use super::format::{Author, CLOSING, unsigned_line};
use super::queue::{Queue, STALLED, Written};
use super::{Reading, Record, Rotation, Signer, writer};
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
    author: Author,
    /// The number of the closing record, or 0 before there is one.
    closed_at: AtomicU64,
    syncs: Arc<Semaphore>,
}

impl AuditLog {
    pub(crate) async fn open(
        path: &Path,
        rotation: Option<Rotation>,
        signer: Arc<Signer>,
        metrics: Arc<Metrics>,
    ) -> Result<Self> {
        let (process, public_key) = (hex::encode(rand::random::<[u8; 8]>()), signer.public_key().to_owned());
        let mut log = Self {
            queue: Arc::new(Queue::new(path.to_owned(), metrics)),
            author: Author { process, public_key, after: None },
            closed_at: AtomicU64::new(0),
            syncs: Arc::new(Semaphore::new(MAX_SYNCS_AT_ONCE)),
        };
        let opening = writer::spawn(log.queue.clone(), rotation, signer, log.author.process.clone())?;
        log.author.after = match timeout(DISK_PATIENCE, opening).await {
            Ok(Ok(opened)) => opened?,
            _ => return Err(disk_is_silent().within(format_args!("cannot open the audit file {}", path.display()))),
        };
        Ok(log)
    }

    /// Waits until the system has the record, so that it outlives this process. A loss is only logged and counted.
    pub(crate) async fn append(&self, record: &Record<'_>) {
        let _ = self.write(&record.body(), false).await;
    }

    /// Records a call that was refused before it had an envelope.
    pub(crate) async fn append_unrouted(
        &self,
        agent: &Agent,
        mode: Mode,
        tool: &str,
        outcome: &'static str,
        detail: &str,
    ) {
        let _ = self.write(&Body::unrouted(agent, mode, tool, detail).with_outcome(outcome), false).await;
    }

    pub(crate) async fn append_reading(&self, reading: &Reading<'_>) {
        let _ = self.write(reading, false).await;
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

    /// Closes the sequence, and syncs the file. What a stalled file has not taken by then is counted as lost.
    pub(crate) async fn flush(&self) {
        let flush = async {
            if self.queue.is_stalled() {
                let _ = self.queue.push_sync().await;
            }
            self.close_sequence();
            self.queue.push_sync().await
        };
        if timeout(FLUSH_PATIENCE, flush).await.is_err() {
            self.queue.give_up();
        }
    }

    /// A process that has recorded nothing leaves nothing behind.
    fn close_sequence(&self) {
        if self.queue.last_seq() != self.closed_at.load(Ordering::Relaxed) {
            let _ = self.queue.push_record(false, |seq| {
                self.closed_at.store(seq, Ordering::Relaxed);
                unsigned_line(&self.author, seq, &CLOSING)
            });
        }
    }

    async fn write(&self, body: &impl Serialize, must_be_durable: bool) -> Written {
        let numbered = |seq| unsigned_line(&self.author, seq, body);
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
        } else {
            self.close_sequence();
        }
        self.queue.close();
    }
}

fn disk_is_silent() -> Error {
    Error::new(format!("its disk did not answer in {} seconds", DISK_PATIENCE.as_secs()))
}
