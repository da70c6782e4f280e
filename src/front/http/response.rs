//! Writes a request's messages as an HTTP response: one JSON body, or an event stream.
//!
//! Whatever is large or still to come is handed to the connection a piece at a time, by a task that keeps the rest.
//! When other calls need the memory, that task can move the rest to a file or let go of it, which the connection
//! would never do.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use http::header::{CACHE_CONTROL, CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::DropGuard;

use super::spool::{PIECE_BYTES, Spool};
use crate::support::budget::FROM_UPSTREAMS;
use crate::support::limits;
use crate::support::spawn::spawn;
use crate::wire::bridge::RequestId;
use crate::wire::{Encoded, Message, OutboxReader, RpcError};

pub(super) const EVENT_STREAM: &str = "text/event-stream";
pub(super) const JSON: &str = "application/json";
/// A quick answer leaves in one write with its headers. A slow one lets them go ahead.
const FIRST_MESSAGE_PATIENCE: Duration = Duration::from_millis(100);
/// A client that reads a message this fast is not worth a file.
const SPOOL_PATIENCE: Duration = Duration::from_millis(50);
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Events,
    Json,
}

impl Format {
    /// What goes before and after a message.
    fn framing(self) -> [&'static [u8]; 2] {
        if self == Self::Events { [b"data: ", b"\n\n"] } else { [b"", b""] }
    }

    fn response(self, status: StatusCode, body: Body) -> Response {
        let mut response = Response::new(body);
        *response.status_mut() = status;
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(if self == Self::Events { EVENT_STREAM } else { JSON }));
        if self == Self::Events {
            headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
            headers
                .insert(const { http::HeaderName::from_static("x-accel-buffering") }, HeaderValue::from_static("no"));
        }
        response
    }
}

/// A request that is being answered.
pub(super) struct Underway {
    /// What comes before the answer.
    pub earlier: OutboxReader,
    /// Gives nothing if the request was cancelled.
    pub answer: JoinHandle<Option<(StatusCode, Encoded)>>,
    /// Cancels a request that has no session when its client hangs up, which is that client's only way to do so.
    /// In a session it only ends a wait for an approval.
    pub _on_hang_up: DropGuard,
}

impl Underway {
    /// An answer that nothing comes before is sent in the `preferred` format. Any other needs an event stream.
    pub(super) async fn respond(mut self, preferred: Format) -> Response {
        let (first, answer) = tokio::select! {
            biased;
            Some(first) = self.earlier.next() => (Some(first), None),
            answer = &mut self.answer => (self.earlier.try_next(), Some(answer.ok().flatten())),
            () = sleep(FIRST_MESSAGE_PATIENCE), if preferred == Format::Events => (None, None),
        };
        match (first, answer) {
            (None, Some(Some((status, answer)))) => whole(status, answer, preferred),
            (None, Some(None)) if preferred == Format::Json => StatusCode::ACCEPTED.into_response(),
            (first, known) => stream(Format::Events, StatusCode::OK, async move |pieces: Pieces| {
                let Self { mut earlier, answer, _on_hang_up } = self;
                if let Some(first) = first {
                    pieces.send(first, Format::Events).await?;
                }
                let answer = async { if let Some(answer) = known { answer } else { answer.await.ok().flatten() } };
                let answer = pieces.relay_until(&mut earlier, answer).await?;
                while let Some(message) = earlier.try_next() {
                    pieces.send(message, Format::Events).await?;
                }
                pieces.send(answer?.1, Format::Events).await
            }),
        }
    }
}

/// A session's GET stream. It lasts until its outbox is closed, or until `end`.
pub(super) fn announcements(mut messages: OutboxReader, end: impl Future<Output = ()> + Send + 'static) -> Response {
    stream(Format::Events, StatusCode::OK, async move |pieces: Pieces| {
        tokio::select! {
            _ = pieces.relay_all(&mut messages) => None,
            () = end => None,
        }
    })
}

pub(super) fn rpc_error(status: StatusCode, id: Option<RequestId>, error: RpcError) -> Response {
    whole(status, Message::Reply { id, answer: Err(error) }.encode(), Format::Json)
}

/// A response of one message.
pub(super) fn whole(status: StatusCode, message: Encoded, format: Format) -> Response {
    let [before, after] = format.framing();
    let length = before.len() + message.len() + after.len();
    if length <= PIECE_BYTES {
        let mut body = Vec::with_capacity(length);
        [before].into_iter().chain(message.chunks()).chain([after]).for_each(|part| body.extend_from_slice(part));
        return format.response(status, body.into());
    }
    let mut response = stream(format, status, async move |pieces: Pieces| pieces.send(message, format).await);
    response.headers_mut().insert(CONTENT_LENGTH, length.into());
    response
}

fn stream<F>(format: Format, status: StatusCode, write: impl FnOnce(Pieces) -> F) -> Response
where
    F: Future<Output = Option<()>> + Send + 'static,
{
    let (pieces, mut taken) = mpsc::channel(1);
    spawn(write(Pieces(pieces)));
    let body =
        futures::stream::poll_fn(move |context| taken.poll_recv(context).map(|piece| piece.map(Ok::<_, Infallible>)));
    format.response(status, Body::from_stream(body))
}

/// The way to the connection. Each method gives `None` when the client has gone, or has been given up.
struct Pieces(mpsc::Sender<Bytes>);

impl Pieces {
    async fn relay_all(&self, messages: &mut OutboxReader) -> Option<()> {
        loop {
            tokio::select! {
                biased;
                message = messages.next() => self.send(message?, Format::Events).await?,
                alive = self.keep_alive() => alive?,
            }
        }
    }

    /// Sends what arrives until `end` is ready, and gives its outcome. No message is cut short for it.
    async fn relay_until<T>(&self, messages: &mut OutboxReader, end: impl Future<Output = T>) -> Option<T> {
        let mut end = std::pin::pin!(end);
        loop {
            tokio::select! {
                biased;
                Some(message) = messages.next() => self.send(message, Format::Events).await?,
                outcome = &mut end => return Some(outcome),
                alive = self.keep_alive() => alive?,
            }
        }
    }

    /// Sends a comment after a while, so that proxies do not take the stream for dead.
    async fn keep_alive(&self) -> Option<()> {
        tokio::select! {
            () = self.0.closed() => None,
            () = sleep(KEEP_ALIVE_INTERVAL) => self.hand_over(b":\n\n".into()).await,
        }
    }

    /// The pieces are copies, so that the connection never keeps the whole message alive.
    async fn send(&self, message: Encoded, format: Format) -> Option<()> {
        let [before, after] = format.framing();
        let parts = Vec::from_iter([before].into_iter().chain(message.chunks()).chain([after]));
        let (length, spool_after) = (before.len() + message.len() + after.len(), Instant::now() + SPOOL_PATIENCE);
        let mut may_spool = message.len() > limits::SMALL_MESSAGE_BYTES;
        for from in (0..length).step_by(PIECE_BYTES) {
            if may_spool && self.keeps_others_waiting(spool_after).await {
                match Spool::write(&parts, from).await {
                    Ok(spool) => {
                        drop(parts);
                        drop(message);
                        return self.send_spooled(spool).await;
                    }
                    Err(error) => tracing::warn!("a slow client's response cannot go to a temporary file: {error}"),
                }
                may_spool = false;
            }
            self.hand_over(piece_of(&parts, from, PIECE_BYTES.min(length - from))).await?;
        }
        Some(())
    }

    /// Waits until the connection can take a piece, unless others want the memory first, and it is `after` by then.
    async fn keeps_others_waiting(&self, after: Instant) -> bool {
        let memory_is_wanted = async {
            sleep_until(after).await;
            FROM_UPSTREAMS.wanted().await;
        };
        tokio::select! {
            biased;
            _ = self.0.reserve() => false,
            () = memory_is_wanted => true,
        }
    }

    async fn send_spooled(&self, mut spool: Spool) -> Option<()> {
        while let Some(piece) = spool.read().await.ok()? {
            timeout(limits::HTTP_STALL, self.0.send(piece.into())).await.ok()?.ok()?;
        }
        Some(())
    }

    async fn hand_over(&self, piece: Vec<u8>) -> Option<()> {
        let offered_at = Instant::now();
        tokio::select! {
            biased;
            taken = self.0.send(piece.into()) => taken.ok(),
            () = FROM_UPSTREAMS.must_give_way(|| offered_at) => {
                tracing::warn!("a response was cut off: its client has stopped reading, and other calls need the memory");
                None
            }
        }
    }
}

/// A copy of `length` bytes at the offset `from`, as if the parts were joined.
fn piece_of(parts: &[&[u8]], mut from: usize, length: usize) -> Vec<u8> {
    let mut piece = Vec::with_capacity(length);
    for part in parts {
        let rest = part.get(from..).unwrap_or_default();
        piece.extend_from_slice(&rest[..rest.len().min(length - piece.len())]);
        from = from.saturating_sub(part.len());
    }
    piece
}
