//! Writes the log without ever making a call wait for whoever reads it.
//!
//! While the gateway serves, lines gather in one buffer, and a thread writes them in batches. A channel would allocate
//! each line, wake its thread for each, and bound their number instead of their bytes.

use std::io::{self, Write};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

const BACKLOG_BYTES: usize = 4 << 20;
/// A pipe takes this much in one piece, so lines do not mix with those of its other writers.
const BATCH_BYTES: usize = 4096;
/// Lines that come during this pause wake no thread, which would cost more than writing them.
const BATCH_PAUSE: Duration = Duration::from_millis(20);
const LAST_LINES_PATIENCE: Duration = Duration::from_secs(1);

struct Backlog {
    is_serving: bool,
    waiting: Vec<u8>,
    /// Of the lines that wait, and of those that the thread has taken and not yet written.
    bytes: usize,
    dropped_lines: u64,
}

static BACKLOG: Mutex<Backlog> =
    Mutex::new(Backlog { is_serving: false, waiting: Vec::new(), bytes: 0, dropped_lines: 0 });
static CHANGED: Condvar = Condvar::new();

/// While this lives, the log never blocks. Dropping it writes what is still waiting, for a second at most.
pub(crate) struct NeverBlock(());

impl NeverBlock {
    pub(crate) fn begin() -> Self {
        let mut backlog = BACKLOG.lock();
        backlog.is_serving = std::thread::Builder::new().name("log".into()).spawn(write_backlog).is_ok();
        Self(())
    }
}

impl Drop for NeverBlock {
    fn drop(&mut self) {
        let mut backlog = BACKLOG.lock();
        backlog.is_serving = false;
        CHANGED.notify_all();
        CHANGED.wait_while_for(&mut backlog, |backlog| backlog.bytes > 0, LAST_LINES_PATIENCE);
        drop(backlog);
        report_dropped_lines();
    }
}

/// Takes one whole line in each write.
pub(super) struct Stderr;

impl Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let backlog = &mut *BACKLOG.lock();
        if backlog.is_serving && backlog.bytes < BACKLOG_BYTES {
            backlog.bytes += line.len();
            backlog.waiting.extend_from_slice(line);
            CHANGED.notify_all();
        } else if backlog.bytes == 0 {
            io::stderr().write_all(line)?;
        } else {
            // A backlog that is full, or that outlasts the serving, means that stderr is stalled.
            backlog.dropped_lines += 1;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_backlog() {
    while let Some(lines) = take_waiting_lines() {
        let mut rest = &lines[..];
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(length_of_batch(rest));
            let _ = io::stderr().write_all(batch);
            note_written(batch.len());
        }
        std::thread::sleep(BATCH_PAUSE);
    }
}

/// `None` once the serving has ended, and no line is left.
fn take_waiting_lines() -> Option<Vec<u8>> {
    let mut backlog = BACKLOG.lock();
    CHANGED.wait_while(&mut backlog, |backlog| backlog.is_serving && backlog.waiting.is_empty());
    Some(std::mem::take(&mut backlog.waiting)).filter(|lines| !lines.is_empty())
}

/// As many whole lines as fit in a batch, or else the first line.
fn length_of_batch(lines: &[u8]) -> usize {
    let last_end = memchr::memrchr(b'\n', &lines[..lines.len().min(BATCH_BYTES)]);
    last_end.or_else(|| memchr::memchr(b'\n', lines)).map_or(lines.len(), |end| end + 1)
}

fn note_written(bytes: usize) {
    let mut backlog = BACKLOG.lock();
    backlog.bytes -= bytes;
    let has_room = backlog.is_serving && backlog.bytes < BACKLOG_BYTES / 2;
    drop(backlog);
    CHANGED.notify_all();
    if has_room {
        report_dropped_lines();
    }
}

fn report_dropped_lines() {
    let dropped = std::mem::take(&mut BACKLOG.lock().dropped_lines);
    if dropped > 0 {
        tracing::warn!("{dropped} log line(s) were dropped, because stderr was not being read");
    }
}
