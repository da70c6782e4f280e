//! Reads the events of a response, and gives their messages to the switchboard.

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use reqwest::Response;
use sse_stream::Sse;

use crate::back::switchboard::{Remainder, Switchboard};
use crate::wire::bridge::RequestId;
use crate::wire::{EventReader, Message, Sender, StreamEvent, Unreadable};

pub(in crate::back) struct EventStream {
    response: Response,
    unread: Bytes,
    reader: EventReader,
}

pub(in crate::back) enum Interruption {
    Unreadable(Unreadable),
    Broken(reqwest::Error),
}

impl EventStream {
    pub(in crate::back) fn new(response: Response, reader: EventReader) -> Self {
        Self { response, unread: Bytes::new(), reader }
    }

    /// `None` at the end of the stream.
    pub(in crate::back) async fn next(&mut self) -> Result<Option<StreamEvent>, Interruption> {
        loop {
            let mut unread = &self.unread[..];
            let read = self.reader.next(&mut unread).await;
            self.unread = self.unread.slice_ref(unread);
            if let Some(event) = read.map_err(Interruption::Unreadable)? {
                return Ok(Some(event));
            }
            match self.reader.data().await_more(self.response.chunk()).await {
                Ok(Ok(Some(chunk))) => self.unread = chunk,
                Ok(Ok(None)) => return Ok(None),
                Ok(Err(error)) => return Err(Interruption::Broken(error.without_url())),
                Err(problem) => self.reader.drop_data(problem).await.map_err(Interruption::Unreadable)?,
            }
        }
    }
}

pub(in crate::back) fn is_event_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().to_ascii_lowercase().starts_with(b"text/event-stream"))
}

/// Returns the event's other fields, and what is left to do about a reply.
/// `origin` is the request that the stream answers.
pub(in crate::back) async fn sort_event(
    StreamEvent { head, data, dropped }: StreamEvent,
    board: &Switchboard,
    origin: Option<&RequestId>,
) -> (Sse, Option<Remainder>) {
    let is_message = head.event.as_deref().is_none_or(|kind| kind.is_empty() || kind == "message");
    if !is_message || dropped.is_none() && data.bytes.trim_ascii().is_empty() {
        return (head, None);
    }
    let read = match dropped {
        Some(garbled) => Err(garbled),
        None => Message::read(data, Sender::Upstream).await,
    };
    match read {
        Ok(message) => (head, board.sort(message, origin).await),
        Err(garbled) => {
            board.unreadable(garbled, origin).await;
            (head, None)
        }
    }
}
