//! Pipes, and this process's standard streams.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

pub(crate) fn wait_until_writable(_: &File, patience: Duration) {
    std::thread::sleep(patience);
}

/// A pipe keeps the size that it was made with.
pub(crate) fn widen_pipe<P>(_: &P) {}

/// No path names them here.
pub(crate) fn standard_output_named(_: &Path) -> Option<io::Result<File>> {
    None
}

/// Clients give their children pipes here.
pub(crate) fn standard_sockets() -> io::Result<(tokio::io::Empty, tokio::io::Sink)> {
    Err(io::ErrorKind::Unsupported.into())
}
