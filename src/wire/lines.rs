//! Splits a byte stream into lines, in bounded memory.

use bytes::{Buf, Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::{Collected, Collector, Garbled, Outline, Unreadable};
use crate::support::offload::Effort;

const READ_BYTES: usize = 64 << 10;
/// PowerShell and .NET start a stream with one.
pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) struct LineReader<R> {
    input: R,
    /// What has been read, and is not yet part of a line.
    ahead: BytesMut,
    line: Collector,
    /// The line has been reported as dropped, and the rest of it is to be passed over.
    is_skipping: bool,
}

#[derive(PartialEq)]
enum Reached {
    MidLine,
    EndOfLine,
    EndOfInput,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub(crate) fn new(input: R, line: Collector) -> Self {
        Self { input, ahead: BytesMut::new(), line, is_skipping: false }
    }

    pub(crate) fn input(&self) -> &R {
        &self.input
    }

    /// The next line that is not blank, without its ending, or `None` at the end of input.
    /// The error is a line that there was no room for.
    pub(crate) async fn next(&mut self) -> Option<Result<Collected, Garbled>> {
        loop {
            let reached = match self.add_a_piece().await {
                Ok(Reached::MidLine) => continue,
                Ok(reached) => reached,
                Err(problem) => return Some(Err(Box::pin(self.drop_line(problem)).await)),
            };
            let line = trimmed(self.line.take());
            if line.is_some() || reached == Reached::EndOfInput {
                return line.map(Ok);
            }
        }
    }

    async fn add_a_piece(&mut self) -> Result<Reached, Unreadable> {
        if self.ahead.is_empty() && self.line.is_large_with_room_for(READ_BYTES) {
            return self.read_a_piece_in_place().await;
        }
        self.line.await_more(fill(&mut self.ahead, &mut self.input)).await?;
        if self.ahead.is_empty() {
            return Ok(Reached::EndOfInput);
        }
        let (piece, ends_line) = up_to_line_end(&self.ahead);
        if !self.is_skipping {
            self.line.push(piece).await?;
        }
        self.ahead.advance(piece.len() + usize::from(ends_line));
        self.is_skipping &= !ends_line;
        Ok(if ends_line { Reached::EndOfLine } else { Reached::MidLine })
    }

    /// Spares a long line a copy. Its ending, and all that follows that, is left in `ahead`.
    async fn read_a_piece_in_place(&mut self) -> Result<Reached, Unreadable> {
        let own_part = |read: &[u8]| {
            let (own, rest) = read.split_at(up_to_line_end(read).0.len());
            self.ahead.extend_from_slice(rest);
            own.len()
        };
        let read = self.line.read_from(&mut self.input, READ_BYTES, own_part).await?;
        Ok(if read == 0 { Reached::EndOfInput } else { Reached::MidLine })
    }

    /// Reads on only as far as it takes to find the id, which an answer needs.
    async fn drop_line(&mut self, problem: Unreadable) -> Garbled {
        let start = self.line.take();
        let mut outline = Effort::scanning(start.bytes.len()).spend(move || Outline::of(&start.bytes)).await;
        self.is_skipping = true;
        while self.is_skipping && !outline.is_enough() {
            fill(&mut self.ahead, &mut self.input).await;
            let (piece, ends_line) = up_to_line_end(&self.ahead);
            outline.feed(piece);
            self.is_skipping = !ends_line && !self.ahead.is_empty();
            self.ahead.advance(piece.len() + usize::from(ends_line));
        }
        Garbled { problem, outline, text: Bytes::new() }
    }
}

/// Leaves `ahead` empty only when the input has ended, or has failed.
async fn fill(ahead: &mut BytesMut, mut input: impl AsyncRead + Unpin) {
    if ahead.is_empty() {
        ahead.reserve(READ_BYTES);
        let _ = input.read_buf(ahead).await;
    }
}

fn up_to_line_end(bytes: &[u8]) -> (&[u8], bool) {
    memchr::memchr(b'\n', bytes).map_or((bytes, false), |end| (&bytes[..end], true))
}

fn trimmed(mut line: Collected) -> Option<Collected> {
    if line.bytes.starts_with(BYTE_ORDER_MARK) {
        line.bytes.drain(..BYTE_ORDER_MARK.len());
    }
    line.bytes.truncate(line.bytes.trim_ascii_end().len());
    Some(line).filter(|line| !line.bytes.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn lines_of(stream: &[u8], piece_bytes: usize, limit: usize) -> Vec<Option<Vec<u8>>> {
        let pieces = futures::stream::iter(stream.chunks(piece_bytes).map(std::io::Result::Ok));
        let mut reader = LineReader::new(tokio_util::io::StreamReader::new(pieces), Collector::for_upstream(limit));
        let mut lines = Vec::new();
        while let Some(line) = reader.next().await {
            lines.push(line.ok().map(|line| line.bytes));
        }
        lines
    }

    #[tokio::test]
    async fn long_lines_do_not_depend_on_how_reads_are_split() {
        let limit = 5 * READ_BYTES;
        let lengths = [2 * READ_BYTES, 3, limit, limit + 1, 1, 3 * READ_BYTES - 1, 2 * READ_BYTES + 7];
        let lines = lengths.map(|length| Vec::from_iter((b'a'..=b'z').cycle().take(length)));
        let expected = lines.clone().map(|line| Some(line).filter(|line| line.len() <= limit));
        for piece_bytes in [1000, READ_BYTES - 1, READ_BYTES, usize::MAX] {
            assert!(lines_of(&lines.join(&b'\n'), piece_bytes, limit).await == expected, "pieces of {piece_bytes}");
        }
    }

    #[tokio::test]
    async fn a_short_line_takes_little_room_however_it_arrives() {
        let line = lines_of(&[b'a'; 100], 30, usize::MAX).await.remove(0).unwrap();
        assert!(line.capacity() < 4096, "{}", line.capacity());
    }
}
