//! An upstream's event stream, passed through the switchboard on its way to rmcp.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::stream::{BoxStream, StreamExt};
use rmcp::model::{JsonRpcMessage, RequestId};
use sse_stream::{Sse, SseStream};

use crate::back::switchboard::Switchboard;
use crate::limits;
use crate::wire::{self, Outline, Unreadable};

/// Room for an event's other fields, beside a message of the greatest length.
const FRAMING_BYTES: usize = 1024;

/// rmcp gets each event's id, to resume from, and of the data only what ends a request.
/// `origin` is the request that this stream answers.
pub(super) fn sorted_events(
    response: reqwest::Response,
    board: Arc<Switchboard>,
    origin: Option<RequestId>,
) -> BoxStream<'static, Result<Sse, sse_stream::Error>> {
    let sorter = Arc::new(Sorter { board, origin, unparsed_bytes: AtomicUsize::new(0) });
    let counter = sorter.clone();
    let chunks = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| io::Error::other(error.without_url()))?;
        counter.count(&chunk).map(|()| chunk)
    });
    SseStream::from_bytes_stream(chunks).map(move |event| event.map(|event| sorter.sort(event))).boxed()
}

struct Sorter {
    board: Arc<Switchboard>,
    origin: Option<RequestId>,
    /// Read since the last event ended.
    unparsed_bytes: AtomicUsize,
}

impl Sorter {
    fn count(&self, chunk: &[u8]) -> io::Result<()> {
        let earlier = self.unparsed_bytes.fetch_add(chunk.len(), Ordering::Relaxed);
        if earlier > limits::MESSAGE_BYTES + FRAMING_BYTES {
            self.unreadable(self.origin.as_ref(), &Unreadable::TooLong);
            return Err(io::Error::other(Unreadable::TooLong));
        }
        // Keep-alive comments make no event, and must not add up to the limit.
        if earlier == 0 && chunk.starts_with(b":") && chunk.ends_with(b"\n") {
            self.unparsed_bytes.store(0, Ordering::Relaxed);
        }
        Ok(())
    }

    fn sort(&self, mut event: Sse) -> Sse {
        self.unparsed_bytes.store(0, Ordering::Relaxed);
        let is_message = event.event.as_deref().is_none_or(|kind| kind.is_empty() || kind == "message");
        let Some(data) = event.data.take().filter(|data| is_message && !data.trim().is_empty()) else { return event };
        let message = if data.len() > limits::MESSAGE_BYTES {
            Err(Unreadable::TooLong)
        } else {
            wire::from_upstream(data.as_bytes())
        };
        match message {
            Ok(reply @ JsonRpcMessage::Response(_)) => {
                event.data = self.board.sort(reply, None).and_then(|receipt| serde_json::to_string(&receipt).ok());
            }
            Ok(JsonRpcMessage::Error(reply)) => {
                let reply = rmcp::model::ServerJsonRpcMessage::error(reply.error, reply.id.or(self.origin.clone()));
                event.data = serde_json::to_string(&reply).ok();
            }
            Ok(other) => {
                self.board.sort(other, self.origin.as_ref()).into_iter().for_each(|message| self.board.deliver(message))
            }
            Err(problem) => {
                let outline = Outline::of(data.as_bytes());
                self.unreadable(outline.id.as_ref().or(self.origin.as_ref()).filter(|_| outline.is_reply()), &problem);
            }
        }
        event
    }

    fn unreadable(&self, answered: Option<&RequestId>, problem: &Unreadable) {
        tracing::warn!("upstream '{}' sent a message that was dropped: {problem}", self.board.upstream.config.name);
        if answered.is_some() {
            self.board.garbled(answered, format!("its reply cannot be read: {problem}"));
        }
    }
}
