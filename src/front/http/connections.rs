//! Accepts connections: as many as there are descriptors for, and none that idles for ever.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use axum::routing::get;
use axum::serve::Listener;
use futures::FutureExt;
use futures::future::BoxFuture;
use http::StatusCode;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower_service::Service;

use super::rejection::Rejection;
use super::{probes, tls};
use crate::runtime::{Certificate, Runtime};
use crate::support::{limits, platform};

/// For upstreams, core and files, which clients must not crowd out.
const OWN_DESCRIPTORS: usize = limits::CALLS_IN_FLIGHT + 256;
/// A stream and a connection for each session, and one for each call.
pub(super) const WANTED_CONNECTIONS: usize = 2 * limits::HTTP_SESSIONS + limits::CALLS_IN_FLIGHT;
/// Connections past the limit, which last just long enough to be told so.
const SPARE_CONNECTIONS: usize = 32;
const SPARE_PATIENCE: Duration = Duration::from_secs(1);
/// With the usual 128, a burst of clients waits a second to send its handshakes again.
const ACCEPT_BACKLOG: u32 = 4096;

/// Answers one request.
pub(super) type Handler = Arc<dyn Fn(Request) -> BoxFuture<'static, Response> + Send + Sync>;

pub(super) fn handler_of(router: Router) -> Handler {
    Arc::new(move |request| router.clone().call(request).map(|Ok(response)| response).boxed())
}

/// Listens on the first address that works.
pub(super) fn listen(addresses: &[SocketAddr]) -> io::Result<TcpListener> {
    let listen_on = |address: &SocketAddr| {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        platform::allow_quick_rebind(&socket)?;
        socket.bind(*address)?;
        socket.listen(ACCEPT_BACKLOG)
    };
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in addresses {
        outcome = outcome.or_else(|_| listen_on(address));
    }
    outcome
}

/// How many connections there are descriptors for, once the process has asked for all that it wants.
pub(super) fn limit() -> usize {
    let descriptors = platform::raise_descriptor_limit(WANTED_CONNECTIONS + OWN_DESCRIPTORS);
    descriptors - OWN_DESCRIPTORS.min(descriptors / 2)
}

/// Serves until `closing` fires and every response has left.
pub(super) async fn serve(mut listener: TcpListener, handler: Handler, runtime: &Runtime, closing: &CancellationToken) {
    let limit = limit();
    let (places, connections) = (Arc::new(Semaphore::new(limit + SPARE_CONNECTIONS)), TaskTracker::new());
    let refuser = handler_of(refuser(limit));
    let due = super::draining::listener_is_due(&listener, runtime);
    let accept = async {
        while let Ok(place) = places.clone().acquire_owned().await {
            let (stream, _) = Listener::accept(&mut listener).await;
            // Nagle's algorithm would add 40 ms to each streamed reply.
            let _ = stream.set_nodelay(true);
            let is_spare = places.available_permits() < SPARE_CONNECTIONS;
            let (handler, closing) = (if is_spare { &refuser } else { &handler }.clone(), closing.child_token());
            let tls = runtime.snapshot().certificate.clone();
            connections.spawn(async move {
                let served = serve_one(stream, tls, handler, !is_spare, &closing);
                if is_spare {
                    drop(timeout(SPARE_PATIENCE, served).await)
                } else {
                    served.await
                }
                drop(place);
            });
        }
    };
    closing.run_until_cancelled(futures::future::select(pin!(accept), pin!(due))).await;
    drop(listener);
    tracing::info!("no longer listening");
    connections.close();
    connections.wait().await;
}

pub(super) async fn serve_one(
    stream: TcpStream,
    certificate: Option<Arc<Certificate>>,
    handler: Handler,
    keep_alive: bool,
    closing: &CancellationToken,
) {
    match certificate {
        // Boxed, so that a plain connection does not carry the state of TLS.
        Some(certificate) => Box::pin(serve_tls(stream, certificate, handler, keep_alive, closing)).await,
        None => serve_connection(stream, handler, keep_alive, closing).await,
    }
}

async fn serve_tls(
    stream: TcpStream,
    certificate: Arc<Certificate>,
    handler: Handler,
    keep_alive: bool,
    closing: &CancellationToken,
) {
    let settings = certificate.settings().await;
    if let Some(stream) = closing.run_until_cancelled(tls::accept(stream, settings)).await.flatten() {
        serve_connection(stream, handler, keep_alive, closing).await;
    }
}

async fn serve_connection(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    handler: Handler,
    keep_alive: bool,
    closing: &CancellationToken,
) {
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(limits::HTTP_STALL));
    let mut settings = http1::Builder::new();
    settings.timer(TokioTimer::new()).header_read_timeout(limits::HTTP_PATIENCE).keep_alive(keep_alive);
    let service = service_fn(|request: Request<Incoming>| handler(request.map(Body::new)).map(Ok::<_, Infallible>));
    let mut connection = pin!(settings.serve_connection(TokioIo::new(Box::pin(stream)), service));
    if closing.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

/// A full gateway is still alive, so that it is not restarted with its calls in flight.
fn refuser(limit: usize) -> Router {
    Router::new().route("/healthz", get(probes::health)).fallback(async move || {
        let reason = format!("the limit of {limit} connections is reached; `ulimit -n` sets it");
        tracing::warn!("refused a request: {reason}");
        Rejection::new(StatusCode::SERVICE_UNAVAILABLE, "too_many_connections", reason)
    })
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::time::{Instant, sleep};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_client_that_takes_nothing_of_its_response_is_cut_off() {
        let router = Router::new().route("/", get(async || "x".repeat(100_000)));
        let ((mut client, server), began) = (tokio::io::duplex(4096), Instant::now());
        client.write_all(b"GET / HTTP/1.1\r\nhost: localhost\r\n\r\n").await.unwrap();
        serve_connection(server, handler_of(router), true, &CancellationToken::new()).await;
        assert_eq!(began.elapsed().as_secs(), limits::HTTP_STALL.as_secs());
    }

    #[tokio::test(start_paused = true)]
    async fn a_silent_connection_is_closed_but_a_slow_answer_is_awaited() {
        let slow = limits::HTTP_PATIENCE * 3;
        let router = Router::new().route("/slow", get(async move || sleep(slow).await));
        for (sent, answer, busy_for) in [
            ("", "", Duration::ZERO),
            ("GET /slow HT", "", Duration::ZERO),
            ("GET /slow HTTP/1.1\r\nhost: localhost\r\n\r\n", "HTTP/1.1 200", slow),
        ] {
            let ((mut client, server), began) = (tokio::io::duplex(4096), Instant::now());
            client.write_all(sent.as_bytes()).await.unwrap();
            serve_connection(server, handler_of(router.clone()), true, &CancellationToken::new()).await;
            let mut received = String::new();
            client.read_to_string(&mut received).await.unwrap();
            assert!(received.starts_with(answer), "{received}");
            assert_eq!(began.elapsed().as_secs(), (busy_for + limits::HTTP_PATIENCE).as_secs());
        }
    }
}
