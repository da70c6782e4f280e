//! Opens stdin and stdout, so that where possible no thread has to wait on them.

use tokio::io::{AsyncRead, AsyncWrite};

pub(super) type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub(super) fn open() -> (Input, Output) {
    // Node gives its children sockets, and rmcp has a quick way only for pipes.
    #[cfg(unix)]
    if let Ok(sockets) = sockets() {
        return sockets;
    }
    let (input, output) = rmcp::transport::stdio_pipes();
    (Box::new(input), Box::new(output))
}

#[cfg(unix)]
fn sockets() -> std::io::Result<(Input, Output)> {
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::net::UnixStream;

    let as_socket = |stream: BorrowedFd| {
        let socket = UnixStream::from(stream.try_clone_to_owned()?);
        // Fails for anything but a Unix socket.
        socket.local_addr().map(|_| socket)
    };
    let polled = |socket: UnixStream| {
        socket.set_nonblocking(true)?;
        tokio::net::UnixStream::from_std(socket)
    };
    let (input, output) = (as_socket(std::io::stdin().as_fd())?, as_socket(std::io::stdout().as_fd())?);
    Ok((Box::new(polled(input)?), Box::new(polled(output)?)))
}
