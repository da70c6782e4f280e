//! Opens stdin and stdout, so that where possible no thread has to wait on them.

use tokio::io::{AsyncRead, AsyncWrite};

pub(super) type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub(super) fn open() -> (Input, Output) {
    // Node gives its children sockets, and rmcp has a quick way only for pipes.
    #[cfg(unix)]
    if let Ok(sockets) = sockets::open() {
        return sockets;
    }
    let (input, output) = rmcp::transport::stdio_pipes();
    (Box::new(input), Box::new(output))
}

#[cfg(unix)]
mod sockets {
    use std::io;
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::net::UnixStream;

    use nix::fcntl::{FcntlArg, OFlag, fcntl};

    pub(super) fn open() -> io::Result<(super::Input, super::Output)> {
        let (input, output) = (as_socket(io::stdin().as_fd())?, as_socket(io::stdout().as_fd())?);
        let flags = Flags { stdin: fcntl(&input, FcntlArg::F_GETFL)?, stdout: fcntl(&output, FcntlArg::F_GETFL)? };
        let (input, output) = (polled(input)?, polled(output)?);
        // A task is dropped only with the runtime, when no write can follow and block.
        tokio::spawn(async move {
            let _restored_at_exit = flags;
            std::future::pending::<()>().await;
        });
        Ok((Box::new(input), Box::new(output)))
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
    struct Flags {
        stdin: i32,
        stdout: i32,
    }

    impl Drop for Flags {
        fn drop(&mut self) {
            let _ = fcntl(io::stdin(), FcntlArg::F_SETFL(OFlag::from_bits_retain(self.stdin)));
            let _ = fcntl(io::stdout(), FcntlArg::F_SETFL(OFlag::from_bits_retain(self.stdout)));
        }
    }
}
