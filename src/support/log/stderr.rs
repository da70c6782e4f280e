//! Writes the log without ever making a call wait for whoever reads it.
//!
//! A line goes straight out if there is room for it. Otherwise it waits, in order, for a thread that may block.

use std::io::{self, Write};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

const BACKLOG_BYTES: usize = 4 << 20;
/// How long the last lines may delay the exit.
const FLUSH_PATIENCE: Duration = Duration::from_secs(2);

struct Backlog {
    lines: Vec<u8>,
    dropped: u64,
    has_writer: bool,
    is_serving: bool,
}

static BACKLOG: Mutex<Backlog> =
    Mutex::new(Backlog { lines: Vec::new(), dropped: 0, has_writer: false, is_serving: false });
static WRITER_ENDED: Condvar = Condvar::new();

/// While this lives, the log never blocks. Dropping it writes what is still waiting.
pub(crate) struct NeverBlock(());

impl NeverBlock {
    pub(crate) fn begin() -> Self {
        BACKLOG.lock().is_serving = true;
        Self(())
    }
}

impl Drop for NeverBlock {
    fn drop(&mut self) {
        let mut backlog = BACKLOG.lock();
        backlog.is_serving = false;
        WRITER_ENDED.wait_while_for(&mut backlog, |backlog| backlog.has_writer, FLUSH_PATIENCE);
    }
}

/// Takes one whole line in each write.
pub(super) struct Stderr;

impl Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut backlog = BACKLOG.lock();
        if !backlog.has_writer && (!backlog.is_serving || has_room_for(line)) {
            io::stderr().write_all(line)?;
        } else if backlog.lines.len() < BACKLOG_BYTES {
            backlog.lines.extend(line);
            backlog.has_writer = backlog.has_writer || std::thread::Builder::new().spawn(write_backlog).is_ok();
        } else {
            backlog.dropped += 1;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_backlog() {
    loop {
        let mut backlog = BACKLOG.lock();
        let (lines, dropped) = (std::mem::take(&mut backlog.lines), std::mem::take(&mut backlog.dropped));
        if lines.is_empty() {
            backlog.has_writer = false;
            WRITER_ENDED.notify_all();
            return;
        }
        drop(backlog);
        if dropped > 0 {
            tracing::warn!("{dropped} log line(s) were dropped, because stderr was not being read");
        }
        let _ = io::stderr().write_all(&lines);
    }
}

/// A pipe that is ready takes `PIPE_BUF` bytes without blocking.
#[cfg(unix)]
fn has_room_for(line: &[u8]) -> bool {
    use std::os::fd::AsFd;

    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

    line.len() <= nix::libc::PIPE_BUF
        && poll(&mut [PollFd::new(io::stderr().as_fd(), PollFlags::POLLOUT)], PollTimeout::ZERO) == Ok(1)
}

#[cfg(not(unix))]
fn has_room_for(_: &[u8]) -> bool {
    false
}
