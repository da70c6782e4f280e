//! Writes the log without ever making a call wait for whoever reads it.
//!
//! While the gateway serves, lines go through `tracing_appender`'s queue and thread. That crate counts lines and wakes
//! its thread for each one, so this file adds a bound in bytes, and has the thread write in batches.

use std::io::{self, Write};
use std::time::Duration;

use parking_lot::Mutex;
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};

const BACKLOG_BYTES: usize = 4 << 20;
/// A shorter line counts as this long, so that the bound in bytes also bounds the number of lines.
const MIN_LINE_BYTES: usize = 256;
/// With a place for the guard's last message: if that does not fit, the guard complains on stdout, which carries MCP.
const QUEUE_PLACES: usize = BACKLOG_BYTES / MIN_LINE_BYTES + 1;
/// A pipe takes this much in one piece, so lines do not mix with those of its other writers.
const BATCH_BYTES: usize = 4096;
/// Lines that come during this pause wake no thread, which would cost more than writing them.
const BATCH_PAUSE: Duration = Duration::from_millis(20);

struct Backlog {
    /// Present while the gateway serves.
    queue: Option<NonBlocking>,
    bytes: usize,
    dropped_lines: u64,
}

static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog { queue: None, bytes: 0, dropped_lines: 0 });

/// While this lives, the log never blocks. Dropping it writes what is still waiting, for a second at most.
pub(crate) struct NeverBlock(Option<WorkerGuard>);

impl NeverBlock {
    pub(crate) fn begin() -> Self {
        let settings = NonBlockingBuilder::default().buffered_lines_limit(QUEUE_PLACES).thread_name("log");
        let (queue, guard) = settings.finish(Batch::default());
        BACKLOG.lock().queue = Some(queue);
        Self(Some(guard))
    }
}

impl Drop for NeverBlock {
    fn drop(&mut self) {
        BACKLOG.lock().queue = None;
        drop(self.0.take());
        report_dropped_lines();
    }
}

/// Takes one whole line in each write.
pub(super) struct Stderr;

impl Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let backlog = &mut *BACKLOG.lock();
        match &mut backlog.queue {
            Some(queue) if backlog.bytes < BACKLOG_BYTES => {
                backlog.bytes += counted_bytes(line);
                queue.write_all(line)?;
            }
            // A backlog that outlasts the queue means that stderr is stalled.
            None if backlog.bytes == 0 => io::stderr().write_all(line)?,
            _ => backlog.dropped_lines += 1,
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What the log's thread writes to. It is given one line in each write, and is flushed when the queue is empty.
#[derive(Default)]
struct Batch {
    lines: Vec<u8>,
    counted_bytes: usize,
}

impl Batch {
    /// Returns whether the gateway still serves.
    fn write_out(&mut self) -> bool {
        let _ = io::stderr().write_all(&self.lines);
        self.lines.clear();
        self.lines.shrink_to(BATCH_BYTES);
        let mut backlog = BACKLOG.lock();
        backlog.bytes -= std::mem::take(&mut self.counted_bytes);
        let (is_serving, has_room) = (backlog.queue.is_some(), backlog.bytes < BACKLOG_BYTES / 2);
        drop(backlog);
        if is_serving && has_room {
            report_dropped_lines();
        }
        is_serving
    }
}

impl Write for Batch {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.lines.len() + line.len() > BATCH_BYTES {
            self.write_out();
        }
        self.lines.extend_from_slice(line);
        self.counted_bytes += counted_bytes(line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.write_out() {
            std::thread::sleep(BATCH_PAUSE);
        }
        Ok(())
    }
}

fn counted_bytes(line: &[u8]) -> usize {
    line.len().max(MIN_LINE_BYTES)
}

fn report_dropped_lines() {
    let dropped = std::mem::take(&mut BACKLOG.lock().dropped_lines);
    if dropped > 0 {
        tracing::warn!("{dropped} log line(s) were dropped, because stderr was not being read");
    }
}
