//! A request's body: read within the limits, or thrown away.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use futures::StreamExt;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::time::timeout;

use crate::support::limits;

const DISCARD_PATIENCE: Duration = Duration::from_secs(5);

pub(super) enum Unread {
    TooLong,
    TooSlow,
    CutOff,
}

pub(super) async fn read(mut body: Body) -> Result<Bytes, Unread> {
    if body.size_hint().lower() <= limits::MESSAGE_BYTES as u64 {
        match timeout(limits::HTTP_PATIENCE, Limited::new(&mut body, limits::MESSAGE_BYTES).collect()).await {
            Ok(Ok(whole)) => return Ok(whole.to_bytes()),
            Ok(Err(cause)) if cause.is::<LengthLimitError>() => {}
            Ok(Err(_)) => return Err(Unread::CutOff),
            Err(_) => return Err(Unread::TooSlow),
        }
    }
    discard(body);
    Err(Unread::TooLong)
}

/// Dropping a body that is still on its way closes the connection unannounced. That would cost the client
/// this answer, or cost a load balancer the next request that it sends there, whoever's that is.
pub(super) fn discard(body: Body) {
    if !body.is_end_stream() {
        let chunks = body.into_data_stream().take_while(|chunk| std::future::ready(chunk.is_ok()));
        tokio::spawn(timeout(DISCARD_PATIENCE, chunks.count()));
    }
}
