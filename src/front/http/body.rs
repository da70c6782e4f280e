//! A request's body: read within the limits, or thrown away.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::response::Response;
use futures::StreamExt;
use http::StatusCode;
use http_body_util::BodyExt;
use tokio::time::timeout;

use super::response::rpc_error;
use crate::support::limits;
use crate::support::spawn::spawn;
use crate::wire::bridge::RequestId;
use crate::wire::{Collected, Collector, Message, RpcError, Sender, Unreadable};

const DISCARD_PATIENCE: Duration = Duration::from_secs(5);

/// The error is the response that refuses it.
pub(super) async fn read(mut body: Body) -> Result<Message, Box<Response>> {
    match timeout(limits::HTTP_PATIENCE, collect(&mut body)).await {
        Ok(Ok(whole)) => Message::read(whole, Sender::Client).await.map_err(|it| refusal(it.problem, it.outline.id)),
        Ok(Err(problem)) => {
            discard(body);
            Err(refusal(problem, None))
        }
        Err(_) => {
            let reason = format!("the body took over {} seconds", limits::HTTP_PATIENCE.as_secs());
            Err(rpc_error(StatusCode::REQUEST_TIMEOUT, None, RpcError::invalid_request(reason)).into())
        }
    }
}

async fn collect(body: &mut Body) -> Result<Collected, Unreadable> {
    if body.size_hint().lower() > limits::MESSAGE_BYTES as u64 {
        return Err(Unreadable::TooLong);
    }
    let mut message = Collector::for_client(limits::MESSAGE_BYTES);
    while let Some(frame) = message.await_more(body.frame()).await? {
        message.push(&frame.map_err(|_| Unreadable::NotJson)?.into_data().unwrap_or_default()).await?;
    }
    Ok(message.take())
}

fn refusal(problem: Unreadable, id: Option<RequestId>) -> Box<Response> {
    let status = match problem {
        Unreadable::TooLong => StatusCode::PAYLOAD_TOO_LARGE,
        Unreadable::NoRoom => StatusCode::SERVICE_UNAVAILABLE,
        Unreadable::Stalled => StatusCode::REQUEST_TIMEOUT,
        _ => StatusCode::BAD_REQUEST,
    };
    rpc_error(status, id, problem.into()).into()
}

/// Dropping a body that is still on its way closes the connection unannounced. That would cost the client
/// this answer, or cost a load balancer the next request that it sends there, whoever's that is.
pub(super) fn discard(body: Body) {
    if !body.is_end_stream() {
        let chunks = body.into_data_stream().take_while(|chunk| std::future::ready(chunk.is_ok()));
        spawn(timeout(DISCARD_PATIENCE, chunks.count()));
    }
}
