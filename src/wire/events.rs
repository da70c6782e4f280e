//! Splits a `text/event-stream` into events, in bounded memory.
//!
//! rmcp's parser ends the stream at an unknown field, a repeated one, or bytes that are not UTF-8. The HTML standard
//! has a reader carry on, and other MCP clients do.

use bytes::Bytes;
use sse_stream::Sse;

use super::lines::BYTE_ORDER_MARK;
use super::{Collected, Collector, Garbled, Outline, Unreadable};
use crate::support::limits;
use crate::support::offload::Effort;

/// Longer than any name that we know, with a byte order mark before it.
const NAME_BYTES: usize = 16;

pub(crate) struct StreamEvent {
    /// Every field but the data.
    pub head: Sse,
    pub data: Collected,
    /// Stands for data that was passed over.
    pub dropped: Option<Garbled>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Data,
    Event,
    Id,
    Retry,
    /// A comment, or a field that we do not know.
    Other,
}

/// How far into a line the reader is.
#[derive(Clone, Copy)]
enum LinePart {
    Name,
    /// Just behind the colon, where one space is dropped.
    ValueStart(Field),
    Value(Field),
}

pub(crate) struct EventReader {
    part: LinePart,
    /// The name so far, and then the value of any field but the data.
    word: Vec<u8>,
    /// The last line ended in CR, so an LF that comes next ends no other.
    after_return: bool,
    head: Sse,
    data: Collector,
    has_data: bool,
    passes_over_large_data: bool,
    /// Takes the rest of the data, once there is no room for it.
    dropped: Option<Garbled>,
}

impl EventReader {
    pub(crate) fn new(data: Collector) -> Self {
        Self {
            part: LinePart::Name,
            word: Vec::new(),
            after_return: false,
            head: Sse::default(),
            data,
            has_data: false,
            passes_over_large_data: false,
            dropped: None,
        }
    }

    /// For a stream that all calls share, where one message that has no room must not end the others.
    pub(crate) fn passing_over_large_data(self) -> Self {
        Self { passes_over_large_data: true, ..self }
    }

    /// Frees the data of the event that is being read. It is an error unless this reader passes over such data.
    pub(crate) async fn drop_data(&mut self, problem: Unreadable) -> Result<(), Unreadable> {
        if !self.passes_over_large_data {
            return Err(problem);
        }
        let start = self.data.take();
        let outline = Effort::scanning(start.bytes.len()).spend(move || Outline::of(&start.bytes)).await;
        self.dropped = Some(Garbled { problem, outline, text: Bytes::new() });
        Ok(())
    }

    async fn push_data(&mut self, piece: &[u8]) -> Result<(), Unreadable> {
        if self.dropped.is_none()
            && let Err(problem) = self.data.push(piece).await
        {
            self.drop_data(problem).await?;
        }
        if let Some(dropped) = &mut self.dropped {
            dropped.outline.feed(piece);
        }
        Ok(())
    }

    pub(crate) fn data(&self) -> &Collector {
        &self.data
    }

    /// Takes bytes from the front of `chunk`, until an event is complete or `chunk` is empty.
    pub(crate) async fn next(&mut self, chunk: &mut &[u8]) -> Result<Option<StreamEvent>, Unreadable> {
        while !chunk.is_empty() {
            if std::mem::take(&mut self.after_return) {
                *chunk = chunk.strip_prefix(b"\n").unwrap_or(chunk);
            }
            let (text, rest) = chunk.split_at(memchr::memchr2(b'\r', b'\n', chunk).unwrap_or(chunk.len()));
            self.continue_line(text).await?;
            *chunk = rest.get(1..).unwrap_or_default();
            let Some(ending) = rest.first() else { break };
            self.after_return = *ending == b'\r';
            if let Some(event) = self.end_line().await? {
                return Ok(Some(event));
            }
        }
        Ok(None)
    }

    async fn continue_line(&mut self, mut text: &[u8]) -> Result<(), Unreadable> {
        if let LinePart::Name = self.part {
            let colon = memchr::memchr(b':', text);
            let name = &text[..colon.unwrap_or(text.len())];
            self.word.extend(name.iter().take(NAME_BYTES.saturating_sub(self.word.len())));
            let Some(colon) = colon else { return Ok(()) };
            (self.part, text) = (LinePart::ValueStart(self.end_name().await?), &text[colon + 1..]);
        }
        if let (LinePart::ValueStart(field), [_, ..]) = (self.part, text) {
            (self.part, text) = (LinePart::Value(field), text.strip_prefix(b" ").unwrap_or(text));
        }
        match self.part {
            LinePart::Value(Field::Data) => self.push_data(text).await?,
            LinePart::Value(Field::Other) | LinePart::ValueStart(_) | LinePart::Name => {}
            LinePart::Value(_) if self.word.len() + text.len() > limits::SMALL_MESSAGE_BYTES => {
                return Err(Unreadable::TooLong);
            }
            LinePart::Value(_) => self.word.extend_from_slice(text),
        }
        Ok(())
    }

    fn name(&self) -> &[u8] {
        self.word.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.word)
    }

    async fn end_name(&mut self) -> Result<Field, Unreadable> {
        let field = match self.name() {
            b"data" => Field::Data,
            b"event" => Field::Event,
            b"id" => Field::Id,
            b"retry" => Field::Retry,
            _ => Field::Other,
        };
        self.word.clear();
        if field == Field::Data && std::mem::replace(&mut self.has_data, true) {
            self.push_data(b"\n").await?;
        }
        Ok(field)
    }

    async fn end_line(&mut self) -> Result<Option<StreamEvent>, Unreadable> {
        let field = match std::mem::replace(&mut self.part, LinePart::Name) {
            LinePart::Name if self.name().is_empty() => return Ok(self.end_event()),
            LinePart::Name => self.end_name().await?,
            LinePart::ValueStart(field) | LinePart::Value(field) => field,
        };
        let value = String::from_utf8_lossy(&self.word).into_owned();
        self.word.clear();
        match field {
            Field::Event => self.head.event = Some(value),
            Field::Id if !value.contains('\0') => self.head.id = Some(value),
            Field::Retry if value.bytes().all(|byte| byte.is_ascii_digit()) => {
                self.head.retry = value.parse().ok().or(self.head.retry);
            }
            _ => {}
        }
        Ok(None)
    }

    fn end_event(&mut self) -> Option<StreamEvent> {
        self.word.clear();
        self.has_data = false;
        let event =
            StreamEvent { head: std::mem::take(&mut self.head), data: self.data.take(), dropped: self.dropped.take() };
        Some(event)
            .filter(|event| event.head != Sse::default() || !event.data.bytes.is_empty() || event.dropped.is_some())
    }
}
