//! Connections to core are used again, are closed when idle, and never carry one envelope twice.

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::AbortOnDropHandle;

use crate::support::{Lab, Record, Upstream, Via};

/// An argument that makes [`RawCore`] close the connection in place of an answer.
const HANG_UP: &str = "hang-up";

/// A core that shows its sockets, and would keep each open for ever.
#[derive(Clone, Default)]
struct RawCore {
    opened: Record<()>,
    closed: Record<()>,
    envelopes: Record<String>,
}

impl RawCore {
    async fn accept(self, listener: TcpListener) {
        while let Ok((socket, _)) = listener.accept().await {
            self.opened.push(());
            let core = self.clone();
            tokio::spawn(async move {
                let mut socket = BufReader::new(socket);
                while core.answer(&mut socket).await.is_some() {}
                core.closed.push(());
            });
        }
    }

    async fn answer(&self, socket: &mut BufReader<TcpStream>) -> Option<()> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            socket.read_line(&mut head).await.ok().filter(|read| *read > 0)?;
        }
        let mut answer = r#"{"items": [], "count": 0, "next_cursor": null}"#;
        if let Some(length) = head.lines().find_map(|line| line.strip_prefix("content-length: ")) {
            let mut envelope = String::new();
            socket.take(length.parse().unwrap()).read_to_string(&mut envelope).await.unwrap();
            self.envelopes.push(envelope.clone());
            answer = Some(r#"{"decision": "allow"}"#).filter(|_| !envelope.contains(HANG_UP))?;
        }
        let response = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{answer}", answer.len());
        socket.write_all(response.as_bytes()).await.ok()
    }
}

async fn lab_with_raw_core() -> (Lab, Upstream, RawCore, AbortOnDropHandle<()>) {
    let ((mut lab, upstream), core) = (Lab::with_upstream(Via::Http).await, RawCore::default());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    lab.config["core"] = format!("http://{}", listener.local_addr().unwrap()).into();
    (lab, upstream, core.clone(), AbortOnDropHandle::new(tokio::spawn(core.accept(listener))))
}

#[tokio::test]
async fn calls_share_connections_which_an_idle_gateway_closes() {
    let (lab, _upstream, core, _serving) = lab_with_raw_core().await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for round in 1..=2 {
        for _ in 0..20 {
            client.call("up__get_item", json!({})).await.ran();
        }
        let opened = core.opened.all().len();
        assert!(opened < 20 * round, "{opened} connections");
        core.closed.nth(opened - 1, |()| true).await;
    }
}

#[tokio::test]
async fn an_envelope_is_not_sent_again_when_core_hangs_up_on_it() {
    let (lab, upstream, core, _serving) = lab_with_raw_core().await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({})).await.ran();
    client.call("up__get_item", json!({"id": HANG_UP})).await.refused("failing closed");
    assert_eq!((core.envelopes.all().len(), upstream.calls().len()), (2, 1));
    client.call("up__get_item", json!({})).await.ran();
}
