//! An upstream's event stream, passed through the switchboard on its way to rmcp.

use std::sync::Arc;

use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use rmcp::model::{JsonRpcMessage, RequestId};
use sse_stream::Sse;

use crate::back::switchboard::Switchboard;
use crate::support::limits;
use crate::wire::{self, EventReader, Outline, StreamEvent, Unreadable};

/// Room for an event's other fields, beside a message of the greatest length.
const FRAMING_BYTES: usize = 1024;

/// rmcp gets each event's id, to resume from, and of the data only what ends a request.
/// `origin` is the request that this stream answers.
pub(super) fn sorted_events(
    response: reqwest::Response,
    board: Arc<Switchboard>,
    origin: Option<RequestId>,
) -> BoxStream<'static, Result<Sse, sse_stream::Error>> {
    let sorter = Sorter { board, origin };
    let mut reader = EventReader::new(limits::MESSAGE_BYTES + FRAMING_BYTES);
    let batches = response.bytes_stream().map(move |chunk| -> Result<_, sse_stream::Error> {
        let chunk = chunk.map_err(|error| sse_stream::Error::Body(error.without_url().into()))?;
        let events = reader.feed(&chunk).map_err(|problem| {
            sorter.unreadable(sorter.origin.as_ref(), &problem);
            sse_stream::Error::Body(problem.into())
        })?;
        Ok(stream::iter(Vec::from_iter(events.into_iter().map(|event| Ok(sorter.sort(event))))))
    });
    batches.try_flatten().boxed()
}

struct Sorter {
    board: Arc<Switchboard>,
    origin: Option<RequestId>,
}

impl Sorter {
    fn sort(&self, StreamEvent { head: mut event, data }: StreamEvent) -> Sse {
        let is_message = event.event.as_deref().is_none_or(|kind| kind.is_empty() || kind == "message");
        if !is_message || data.trim_ascii().is_empty() {
            return event;
        }
        let message =
            if data.len() > limits::MESSAGE_BYTES { Err(Unreadable::TooLong) } else { wire::from_upstream(&data) };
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
                let outline = Outline::of(&data);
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
