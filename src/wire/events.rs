//! Splits a `text/event-stream` into events, in bounded memory.
//!
//! rmcp's parser ends the stream at an unknown field, a repeated one, or bytes that are not UTF-8. The HTML standard
//! has a reader carry on, and other MCP clients do.

use sse_stream::Sse;

use super::Unreadable;
use super::lines::BYTE_ORDER_MARK;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct StreamEvent {
    /// Every field but the data.
    pub head: Sse,
    pub data: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct EventReader {
    max_bytes: usize,
    line: Vec<u8>,
    /// The last line ended in CR, so an LF that comes next ends no other.
    after_return: bool,
    event: StreamEvent,
}

impl EventReader {
    pub(crate) fn new(max_bytes: usize) -> Self {
        Self { max_bytes, ..Self::default() }
    }

    /// The events that `chunk` completes.
    pub(crate) fn feed(&mut self, mut chunk: &[u8]) -> Result<Vec<StreamEvent>, Unreadable> {
        let mut events = Vec::new();
        while !chunk.is_empty() {
            if std::mem::take(&mut self.after_return) {
                chunk = chunk.strip_prefix(b"\n").unwrap_or(chunk);
            }
            let (text, rest) = chunk.split_at(memchr::memchr2(b'\r', b'\n', chunk).unwrap_or(chunk.len()));
            if self.event.data.len() + self.line.len() + text.len() > self.max_bytes {
                return Err(Unreadable::TooLong);
            }
            self.line.extend_from_slice(text);
            let Some((ending, rest)) = rest.split_first() else { break };
            (self.after_return, chunk) = (*ending == b'\r', rest);
            events.extend(self.end_line());
        }
        Ok(events)
    }

    fn end_line(&mut self) -> Option<StreamEvent> {
        let line = std::mem::take(&mut self.line);
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line);
        if line.is_empty() {
            self.event.data.pop();
            return Some(std::mem::take(&mut self.event)).filter(|event| *event != StreamEvent::default());
        }
        let (name, value) = memchr::memchr(b':', line).map_or((line, &[][..]), |at| (&line[..at], &line[at + 1..]));
        let value = value.strip_prefix(b" ").unwrap_or(value);
        let (StreamEvent { head, data }, text) = (&mut self.event, || String::from_utf8_lossy(value).into_owned());
        match name {
            b"data" => {
                data.reserve(value.len() + 1);
                data.extend_from_slice(value);
                data.push(b'\n');
            }
            b"event" => head.event = Some(text()),
            b"id" if !value.contains(&0) => head.id = Some(text()),
            b"retry" => head.retry = text().parse().ok().or(head.retry),
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_do_not_depend_on_line_endings_or_on_how_reads_are_split() {
        let lines = "\u{feff}id: 7\nretry: 50\nretry: soon\n\n: alive\n\nevent:a\nevent: b\nx: 1\ndata\ndata:  é\n\ndata: cut\n";
        let expected = [
            StreamEvent { head: Sse::default().id("7").retry(50), data: Vec::new() },
            StreamEvent { head: Sse::default().event("b"), data: "\n é".into() },
        ];
        for ending in ["\n", "\r\n", "\r"] {
            let stream = lines.replace('\n', ending);
            for piece_bytes in 1..=stream.len() {
                let mut reader = EventReader::new(16);
                let pieces = stream.as_bytes().chunks(piece_bytes);
                assert_eq!(Vec::from_iter(pieces.flat_map(|piece| reader.feed(piece).unwrap())), expected);
            }
        }
    }

    #[test]
    fn data_adds_up_to_the_limit_and_comments_do_not() {
        assert_eq!(EventReader::new(16).feed(&b": alive\n".repeat(100)), Ok(Vec::new()));
        assert_eq!(EventReader::new(16).feed(&b"data: x\n".repeat(100)), Err(Unreadable::TooLong));
    }
}
