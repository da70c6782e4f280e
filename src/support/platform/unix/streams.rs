//! Pipes, and this process's standard streams.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use crate::support::spawn::spawn;

/// Blocks until `file` has room, or for `patience`.
pub(crate) fn wait_until_writable(file: &File, patience: Duration) {
    let patience = PollTimeout::try_from(patience).unwrap_or(PollTimeout::MAX);
    let _ = poll(&mut [PollFd::new(file.as_fd(), PollFlags::POLLOUT)], patience);
}

/// Lets a large message pass in fewer steps. Linux counts the room against the user, so widen only a pipe that needs it.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux can resize a pipe"))]
pub(crate) fn widen_pipe(pipe: &impl AsFd) {
    #[cfg(target_os = "linux")]
    let _ = fcntl(pipe, FcntlArg::F_SETPIPE_SZ(1 << 20));
}

/// A copy of stdout or stderr, if `path` names one, itself or through links.
///
/// Opening the path would fail for a socket and for another user's pipe, and would write a file at its own offset.
pub(crate) fn standard_output_named(path: &Path) -> Option<io::Result<File>> {
    const MAX_LINKS: usize = 8;
    let names = std::iter::successors(Some(path.to_owned()), |link| Some(link.parent()?.join(link.read_link().ok()?)));
    let copy = names.take(MAX_LINKS).find_map(|name| match name.to_str()? {
        "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1" => Some(io::stdout().as_fd().try_clone_to_owned()),
        "/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2" => Some(io::stderr().as_fd().try_clone_to_owned()),
        _ => None,
    });
    copy.map(|copy| copy.map(File::from))
}

/// Stdin and stdout, if both are Unix sockets.
pub(crate) fn standard_sockets() -> io::Result<(tokio::net::UnixStream, tokio::net::UnixStream)> {
    let (input, output) = (as_socket(io::stdin().as_fd())?, as_socket(io::stdout().as_fd())?);
    let flags = StreamFlags { stdin: fcntl(&input, FcntlArg::F_GETFL)?, stdout: fcntl(&output, FcntlArg::F_GETFL)? };
    let sockets = (polled(input)?, polled(output)?);
    // A task is dropped only with the runtime, when no write can follow and block.
    spawn(async move {
        let _restored_at_exit = flags;
        std::future::pending::<()>().await;
    });
    Ok(sockets)
}

fn as_socket(stream: BorrowedFd) -> io::Result<UnixStream> {
    let socket = UnixStream::from(stream.try_clone_to_owned()?);
    // Fails for anything but a Unix socket.
    socket.local_addr().map(|_| socket)
}

fn polled(socket: UnixStream) -> io::Result<tokio::net::UnixStream> {
    socket.set_nonblocking(true)?;
    tokio::net::UnixStream::from_std(socket)
}

/// Put back when dropped, because a wrapper script shares them and may go on using the streams.
struct StreamFlags {
    stdin: i32,
    stdout: i32,
}

impl Drop for StreamFlags {
    fn drop(&mut self) {
        let _ = fcntl(io::stdin(), FcntlArg::F_SETFL(OFlag::from_bits_retain(self.stdin)));
        let _ = fcntl(io::stdout(), FcntlArg::F_SETFL(OFlag::from_bits_retain(self.stdout)));
    }
}
