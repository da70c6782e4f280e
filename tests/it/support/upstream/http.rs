//! The upstream over streamable HTTP. Every answer is an event stream.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State as Shared};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use http::request::Parts;
use http::{Method, StatusCode};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use super::{Output, State};

pub(super) async fn serve(listener: TcpListener, state: Arc<State>) {
    let router = Router::new().fallback(handle).layer(DefaultBodyLimit::disable()).with_state(state);
    axum::serve(listener.tap_io(|socket| _ = socket.set_nodelay(true)), router).await.unwrap();
}

async fn handle(Shared(state): Shared<Arc<State>>, head: Parts, body: Bytes) -> Response {
    let response = respond(&state, &head, &body);
    state.http_requests.push(head);
    response
}

fn respond(state: &Arc<State>, head: &Parts, body: &[u8]) -> Response {
    if head.headers.get("mcp-session-id").is_some_and(|id| !state.sessions.lock().iter().any(|known| id == known)) {
        return StatusCode::NOT_FOUND.into_response();
    }
    let (outlet, outgoing) = mpsc::unbounded_channel();
    if head.method == Method::GET {
        state.outlets.lock().push(outlet);
        return events(outgoing);
    }
    let Ok(message) = serde_json::from_slice::<Value>(body) else { return StatusCode::NO_CONTENT.into_response() };
    let mut response = message
        .get("method")
        .and(message.get("id"))
        .map_or_else(|| StatusCode::ACCEPTED.into_response(), |_| events(outgoing));
    if message["method"] == "initialize" {
        let session = format!("session-{}", state.last_id.fetch_add(1, Ordering::Relaxed));
        response.headers_mut().insert("mcp-session-id", session.parse().unwrap());
        state.sessions.lock().push(session);
    }
    state.take(message, outlet);
    response
}

/// Ends when the test lets go of the exchange.
fn events(mut outgoing: mpsc::UnboundedReceiver<Output>) -> Response {
    let chunks = futures::stream::poll_fn(move |context| {
        outgoing.poll_recv(context).map(|next| {
            next.map(|next| match next {
                Output::Message(message) => Ok([b"data: ", &message[..], b"\n\n"].concat()),
                Output::Fragment(bytes) => Ok(bytes),
                Output::Stderr(_) => Ok(Vec::new()),
                Output::Break(_) => Err(std::io::Error::other("cut off")),
            })
        })
    });
    ([("content-type", "text/event-stream")], Body::from_stream(chunks)).into_response()
}
