//! Splits a byte stream into lines, in bounded memory.

use bytes::{Buf, Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::Outline;

const READ_BYTES: usize = 64 << 10;
/// PowerShell and .NET start a stream with one.
pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) enum Line {
    /// Not blank, and without its line ending.
    Whole(Bytes),
    /// Longer than the limit, and dropped.
    TooLong(Outline),
}

pub(crate) struct LineReader<R> {
    input: R,
    max_bytes: usize,
    buffer: BytesMut,
    /// How much of the buffer is known to hold no line break.
    searched: usize,
    overflow: Overflow,
    ended: bool,
}

enum Overflow {
    None,
    /// Passing over a long line, in search of its id.
    Outlining(Outline),
    /// Passing over the rest of a line that has been reported.
    Reported,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub(crate) fn new(input: R, max_bytes: usize) -> Self {
        Self { input, max_bytes, buffer: BytesMut::new(), searched: 0, overflow: Overflow::None, ended: false }
    }

    /// The next line, or `None` at the end of input. Cancelling it loses nothing.
    pub(crate) async fn next(&mut self) -> Option<Line> {
        loop {
            let line_break = memchr::memchr(b'\n', &self.buffer[self.searched..]).map(|at| self.searched + at);
            if line_break.is_none() && self.ended {
                return None;
            }
            if let Some(line) = self.take(line_break) {
                return Some(line);
            }
            if line_break.is_none() {
                self.fill().await;
            }
        }
    }

    async fn fill(&mut self) {
        self.searched = self.buffer.len();
        if self.buffer.capacity() - self.buffer.len() < READ_BYTES / 8 {
            self.buffer.reserve(READ_BYTES);
        }
        if !matches!(self.input.read_buf(&mut self.buffer).await, Ok(1..)) {
            self.ended = true;
            self.buffer.extend_from_slice(b"\n");
        }
    }

    /// Consumes the buffer up to `line_break`, or all of it while a line is too long.
    fn take(&mut self, line_break: Option<usize>) -> Option<Line> {
        let length = line_break.unwrap_or(self.buffer.len());
        if length > self.max_bytes && matches!(self.overflow, Overflow::None) {
            self.overflow = Overflow::Outlining(Outline::default());
        }
        if line_break.is_none() && matches!(self.overflow, Overflow::None) {
            return None;
        }
        let piece = self.buffer.split_to(length).freeze();
        self.buffer.advance(usize::from(line_break.is_some()));
        self.searched = 0;
        let afterwards = if line_break.is_some() { Overflow::None } else { Overflow::Reported };
        match std::mem::replace(&mut self.overflow, afterwards) {
            Overflow::None => Some(piece.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&piece).trim_ascii_end())
                .filter(|text| !text.is_empty())
                .map(|text| Line::Whole(piece.slice_ref(text))),
            Overflow::Reported => None,
            Overflow::Outlining(mut outline) => {
                outline.feed(&piece);
                if line_break.is_some() || outline.id.is_some() && (outline.has_method || outline.is_reply()) {
                    return Some(Line::TooLong(outline));
                }
                self.overflow = Overflow::Outlining(outline);
                None
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tokio::io::AsyncWriteExt;

    use super::*;

    /// Each line as its bytes, or `None` if it was too long.
    fn read_in_pieces(input: &[u8], piece_bytes: usize, max_bytes: usize) -> Vec<Option<Vec<u8>>> {
        let (mut writer, reader) = tokio::io::duplex(piece_bytes);
        let write = async move { writer.write_all(input).await.unwrap() };
        let read = async {
            let mut reader = LineReader::new(reader, max_bytes);
            let mut lines = Vec::new();
            while let Some(line) = reader.next().await {
                lines.push(if let Line::Whole(bytes) = line { Some(bytes.to_vec()) } else { None });
            }
            lines
        };
        futures::executor::block_on(futures::future::join(write, read)).1
    }

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn lines_do_not_depend_on_how_reads_are_split(
            input in r#"(\{"jsonrpc":"2.0",|"id":7,|é|😀|\r\n|\n|\{|\}|"|\\|[a-z ]{0,9}){0,30}"#,
            piece_bytes in 1..40usize,
        ) {
            let lines = input.split('\n').map(str::as_bytes).filter(|line| line.len() > 24 || !line.trim_ascii_end().is_empty());
            let expected: Vec<_> = lines.map(|line| (line.len() <= 24).then(|| line.trim_ascii_end().to_vec())).collect();
            prop_assert_eq!(read_in_pieces(input.as_bytes(), piece_bytes, 24), expected);
        }
    }
}
