//! What can stand between two parties: a cable that gets pulled, and a proxy that tampers.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use http::request::Parts;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::service::web::{Server, serve};
use crate::support::http_client;

const OUTAGE: Duration = Duration::from_millis(50);

/// Makes a server seem to restart, while the test keeps its port.
pub struct Cable {
    pub url: String,
    pulled: Arc<Notify>,
    _task: AbortOnDropHandle<()>,
}

impl Cable {
    pub async fn to(url: &str) -> Self {
        let (listener, pulled) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::new(Notify::new()));
        let (target, signal) = (url.replace("http://", ""), pulled.clone());
        let url = format!("http://{}", listener.local_addr().unwrap());
        let task = tokio::spawn(async move {
            loop {
                let mut connections = JoinSet::new();
                let connect = async {
                    while let Ok((near, _)) = listener.accept().await {
                        while connections.try_join_next().is_some() {}
                        connections.spawn(carry(near, target.clone()));
                    }
                };
                tokio::select! {
                    () = connect => {}
                    () = signal.notified() => {}
                }
                drop(connections);
                let _ = tokio::time::timeout(OUTAGE, async { while listener.accept().await.is_ok() {} }).await;
            }
        });
        Self { url, pulled, _task: AbortOnDropHandle::new(task) }
    }

    /// Cuts every connection, and for a moment each new one.
    pub fn pull(&self) {
        self.pulled.notify_one();
    }
}

async fn carry(mut near: TcpStream, target: String) -> std::io::Result<(u64, u64)> {
    let mut far = TcpStream::connect(target).await?;
    near.set_nodelay(true)?;
    far.set_nodelay(true)?;
    tokio::io::copy_bidirectional(&mut near, &mut far).await
}

/// Seen from the far side, a gateway behind this is a broken one.
pub struct Tampering {
    /// The bodies to send in place of one. The last one's response goes back.
    pub request: fn(&str) -> Vec<String>,
    pub response: fn(&str) -> String,
}

impl Tampering {
    pub const NONE: Self = Self { request: |body| vec![body.into()], response: str::to_owned };

    pub async fn before(self, url: &str) -> Server {
        let (Self { request, response }, url, client) = (self, url.to_owned(), http_client());
        let forward = async move |mut head: Parts, body: String| {
            head.headers.remove("content-length");
            let mut last = None;
            for body in request(&body) {
                let sent = client.request(head.method.clone(), format!("{url}{}", head.uri));
                last = sent.headers(head.headers.clone()).body(body).send().await.ok();
            }
            let answer = last.ok_or(http::StatusCode::BAD_GATEWAY)?;
            let (status, mut headers) = (answer.status(), answer.headers().clone());
            headers.remove("content-length");
            headers.remove("transfer-encoding");
            let alter = move |chunk: Bytes| response(&String::from_utf8_lossy(&chunk));
            let body = Body::from_stream(futures::TryStreamExt::map_ok(answer.bytes_stream(), alter));
            Ok::<_, http::StatusCode>((status, headers, body))
        };
        serve(Router::new().fallback(forward)).await
    }
}
