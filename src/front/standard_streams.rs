//! Opens stdin and stdout, so that where possible no thread has to wait on them.

use tokio::io::{AsyncRead, AsyncWrite};

use crate::support::platform;

pub(super) type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub(super) fn open() -> (Input, Output) {
    // Node gives its children sockets, and rmcp has a quick way only for pipes.
    if let Ok((input, output)) = platform::standard_sockets() {
        return (Box::new(input), Box::new(output));
    }
    let (input, output) = rmcp::transport::stdio_pipes();
    (Box::new(input), Box::new(output))
}
