//! An upstream's event stream, passed through the switchboard on its way to rmcp.

use std::sync::Arc;

use bytes::Bytes;
use futures::stream::{self, BoxStream, StreamExt};
use sse_stream::{Error, Sse};

use crate::back::switchboard::Switchboard;
use crate::support::limits;
use crate::wire::bridge::RequestId;
use crate::wire::{Collector, EventReader, Message, Sender, StreamEvent};

/// rmcp gets each event's id, to resume from, and of the data only the frame that ends a request.
/// `origin` is the request that this stream answers.
pub(super) fn sorted_events(
    response: reqwest::Response,
    board: Arc<Switchboard>,
    origin: Option<RequestId>,
) -> BoxStream<'static, Result<Sse, Error>> {
    let reader = EventReader::new(Collector::for_upstream(limits::MESSAGE_BYTES));
    let events = Events { response, unread: Bytes::new(), reader, board, origin };
    stream::try_unfold(events, async |mut events| Ok(events.next().await?.map(|event| (event, events)))).boxed()
}

struct Events {
    response: reqwest::Response,
    unread: Bytes,
    reader: EventReader,
    board: Arc<Switchboard>,
    origin: Option<RequestId>,
}

impl Events {
    async fn next(&mut self) -> Result<Option<Sse>, Error> {
        loop {
            let mut unread = &self.unread[..];
            let read = self.reader.next(&mut unread).await;
            self.unread = self.unread.slice_ref(unread);
            let problem = match read {
                Ok(Some(event)) => return Ok(Some(sort(event, &self.board, self.origin.as_ref()).await)),
                Ok(None) => match self.reader.data().await_more(self.response.chunk()).await {
                    Ok(Ok(Some(chunk))) => {
                        self.unread = chunk;
                        continue;
                    }
                    Ok(Ok(None)) => return Ok(None),
                    Ok(Err(error)) => return Err(Error::Body(error.without_url().into())),
                    Err(problem) => problem,
                },
                Err(problem) => problem,
            };
            tracing::warn!("upstream '{}' sent a message that was dropped: {problem}", self.board.upstream);
            if self.origin.is_some() {
                self.board.fail(self.origin.as_ref(), format!("its reply cannot be read: {problem}")).await;
            }
            return Err(Error::Body(problem.into()));
        }
    }
}

async fn sort(StreamEvent { mut head, data }: StreamEvent, board: &Switchboard, origin: Option<&RequestId>) -> Sse {
    let is_message = head.event.as_deref().is_none_or(|kind| kind.is_empty() || kind == "message");
    if is_message && !data.bytes.trim_ascii().is_empty() {
        match Message::read(data, Sender::Upstream).await {
            Ok(message) => {
                head.data = board.sort(message, origin).await.and_then(|frame| serde_json::to_string(&frame).ok());
            }
            Err(garbled) => board.unreadable(garbled, origin).await,
        }
    }
    head
}
