//! The upstream as a child process: each connection comes from one run of `bridge.rs`.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, LazyLock};

use sha2::{Digest, Sha256};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::{Output, State};

/// Not a Cargo target: a binary would be installed, and `cargo test NAME` builds no example.
pub(super) static BRIDGE: LazyLock<String> = LazyLock::new(|| {
    let version = hex::encode(&Sha256::digest(include_str!("bridge.rs"))[..8]);
    let path = format!("{}/bridge-{version}", env!("CARGO_TARGET_TMPDIR"));
    if !Path::new(&path).exists() {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/support/upstream/bridge.rs");
        let compiled = Command::new("rustc").args(["--edition=2024", source, "--out-dir"]).arg(folder.path()).status();
        assert!(compiled.unwrap().success());
        std::fs::rename(folder.path().join("bridge"), &path).unwrap();
    }
    path
});

pub(super) async fn serve(listener: TcpListener, state: Arc<State>) {
    let mut children = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        children.spawn(serve_child(socket, state.clone()));
    }
}

async fn serve_child(socket: TcpStream, state: Arc<State>) {
    socket.set_nodelay(true).unwrap();
    let (input, mut output) = socket.into_split();
    let (outlet, mut outgoing) = mpsc::unbounded_channel();
    state.outlets.lock().push(outlet.clone());
    let read = async {
        let mut lines = BufReader::new(input).lines();
        let Ok(Some(process)) = lines.next_line().await else { return };
        state.processes.push(serde_json::from_str(&process).unwrap());
        while let Ok(Some(line)) = lines.next_line().await {
            state.lines.push(line.clone());
            state.take(
                serde_json::from_str(&line).unwrap_or_else(|_| serde_json::json!({"not_json": line})),
                outlet.clone(),
            );
        }
    };
    let write = async {
        while let Some(next) = outgoing.recv().await {
            let bytes = match next {
                Output::Message(message) => [&message[..], b"\n"].concat(),
                Output::Fragment(bytes) => bytes,
                Output::Stderr(line) => format!("\0stderr {line}\n").into(),
                Output::Break(code) => format!("\0exit {code}\n").into(),
            };
            // What the child has passed on must still be read, and recorded.
            let _ = output.write_all(&bytes).await;
        }
    };
    tokio::select! {
        () = read => {}
        () = write => {}
    }
}
