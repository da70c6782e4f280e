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
            let (ends_line, is_last) = match self.add_a_piece().await {
                Ok(reached) => reached,
                Err(problem) => return Some(Err(Box::pin(self.drop_line(problem)).await)),
            };
            if ends_line || is_last {
                let line = trimmed(self.line.take());
                if line.is_some() || is_last {
                    return line.map(Ok);
                }
            }
        }
    }

    /// Returns whether the line has ended, and whether the input has.
    async fn add_a_piece(&mut self) -> Result<(bool, bool), Unreadable> {
        // The rest of a line that has begun is read into its place.
        while self.ahead.is_empty() && self.line.len() > 0 {
            let own_part = |read: &[u8]| {
                let (own, rest) = read.split_at(up_to_line_end(read).0.len());
                self.ahead.extend_from_slice(rest);
                own.len()
            };
            if self.line.read_from(&mut self.input, READ_BYTES, own_part).await? == 0 {
                break;
            }
        }
        self.line.await_more(fill(&mut self.ahead, &mut self.input)).await?;
        let (piece, ends_line) = up_to_line_end(&self.ahead);
        if !self.is_skipping {
            self.line.push(piece).await?;
        }
        let is_last = self.ahead.is_empty();
        self.ahead.advance(piece.len() + usize::from(ends_line));
        self.is_skipping &= !ends_line;
        Ok((ends_line, is_last))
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
