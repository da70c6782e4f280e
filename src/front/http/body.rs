//! A request's body: read within the limits, or thrown away.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::response::Response;
use futures::StreamExt;
use http::StatusCode;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout};

use super::response::rpc_error;
use crate::support::budget::FROM_CLIENTS;
use crate::support::limits;
use crate::wire::bridge::RequestId;
use crate::wire::{Collected, Collector, Message, RpcError, Sender, Unreadable};

const DISCARD_PATIENCE: Duration = Duration::from_secs(5);

enum Unread {
    Refused(Unreadable),
    TooSlow,
}

/// The error is the response that refuses it.
pub(super) async fn read(mut body: Body) -> Result<Message, Box<Response>> {
    match timeout(limits::HTTP_PATIENCE, collect(&mut body)).await.unwrap_or(Err(Unread::TooSlow)) {
        Ok(whole) => Message::read(whole, Sender::Client).await.map_err(|it| refusal(it.problem, it.outline.id)),
        Err(Unread::Refused(problem)) => {
            discard(body);
            Err(refusal(problem, None))
        }
        Err(Unread::TooSlow) => {
            let seconds = limits::HTTP_PATIENCE.as_secs();
            let reason = format!("the body took over {seconds} seconds, or stalled while other requests waited");
            Err(rpc_error(StatusCode::REQUEST_TIMEOUT, None, RpcError::invalid_request(reason)).into())
        }
    }
}

async fn collect(body: &mut Body) -> Result<Collected, Unread> {
    if body.size_hint().lower() > limits::MESSAGE_BYTES as u64 {
        return Err(Unread::Refused(Unreadable::TooLong));
    }
    let mut message = Collector::for_client(limits::MESSAGE_BYTES);
    loop {
        let is_charged = message.len() > limits::SMALL_MESSAGE_BYTES;
        let stalled = async {
            let waiting_since = Instant::now();
            FROM_CLIENTS.must_give_way(|| waiting_since).await;
        };
        let frame = tokio::select! {
            biased;
            frame = body.frame() => frame,
            () = stalled, if is_charged => return Err(Unread::TooSlow),
        };
        let Some(frame) = frame else { return Ok(message.take()) };
        let piece = frame.map_err(|_| Unread::Refused(Unreadable::NotJson))?.into_data().unwrap_or_default();
        message.push(&piece).await.map_err(Unread::Refused)?;
    }
}

fn refusal(problem: Unreadable, id: Option<RequestId>) -> Box<Response> {
    let status = match problem {
        Unreadable::TooLong => StatusCode::PAYLOAD_TOO_LARGE,
        Unreadable::NoRoom => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::BAD_REQUEST,
    };
    rpc_error(status, id, problem.into()).into()
}

/// Dropping a body that is still on its way closes the connection unannounced. That would cost the client
/// this answer, or cost a load balancer the next request that it sends there, whoever's that is.
pub(super) fn discard(body: Body) {
    if !body.is_end_stream() {
        let chunks = body.into_data_stream().take_while(|chunk| std::future::ready(chunk.is_ok()));
        tokio::spawn(timeout(DISCARD_PATIENCE, chunks.count()));
    }
}
