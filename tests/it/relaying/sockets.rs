//! Clients built on Node give the gateway sockets, not pipes, as stdin and stdout.

use std::os::fd::OwnedFd;

use futures::future::join_all;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use serde_json::json;
use tokio::net::UnixStream;

use crate::support::{Client, Hello, Lab, Via, patiently};

/// Our end, and the gateway's.
fn socket_pair() -> (UnixStream, OwnedFd) {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair().unwrap();
    ours.set_nonblocking(true).unwrap();
    (UnixStream::from_std(ours).unwrap(), theirs.into())
}

#[tokio::test]
async fn messages_of_any_size_cross_sockets_and_the_end_of_input_ends_the_gateway() {
    let (lab, _upstream) = Lab::with_upstream(Via::Stdio).await;
    let ((input, stdin), (output, stdout)) = (socket_pair(), socket_pair());
    let shared = [&stdin, &stdout].map(|stream| stream.try_clone().unwrap());
    let mut gateway = lab.command(&[]).stdin(stdin).stdout(stdout).spawn().unwrap();
    let client = Client::over_stdio(input, output, Hello::default());
    client.shake_hands().await;

    let sent = [1, 1 << 20, 2, 1 << 19].map(|length| json!({"text": "a".repeat(length)}));
    let answers = join_all(sent.iter().map(|arguments| client.call("up__get_item", arguments.clone()))).await;
    assert!(answers.iter().map(|answer| answer.text()).eq(sent.map(|arguments| arguments.to_string())));

    client.close().await;
    assert!(patiently(gateway.wait()).await.unwrap().success());
    // As a wrapper script that goes on would find them.
    assert!(shared.iter().all(|stream| fcntl(stream, FcntlArg::F_GETFL).unwrap() & OFlag::O_NONBLOCK.bits() == 0));
}
