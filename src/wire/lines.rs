//! Splits a byte stream into lines, in bounded memory.

use bytes::Bytes;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use super::{Collected, Collector, Garbled, Outline, Unreadable};
use crate::support::offload::Effort;

const READ_BYTES: usize = 64 << 10;
/// PowerShell and .NET start a stream with one.
pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) struct LineReader<R> {
    input: BufReader<R>,
    line: Collector,
    /// The line has been reported as dropped, and the rest of it is to be passed over.
    is_skipping: bool,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub(crate) fn new(input: R, line: Collector) -> Self {
        Self { input: BufReader::with_capacity(READ_BYTES, input), line, is_skipping: false }
    }

    pub(crate) fn input(&self) -> &R {
        self.input.get_ref()
    }

    /// The next line that is not blank, without its ending, or `None` at the end of input.
    /// The error is a line that there was no room for.
    pub(crate) async fn next(&mut self) -> Option<Result<Collected, Garbled>> {
        loop {
            let buffered = match self.line.await_more(self.input.fill_buf()).await {
                Ok(read) => read.unwrap_or_default(),
                Err(problem) => return Some(Err(self.drop_line(problem).await)),
            };
            let (piece, ends_line) = up_to_line_end(buffered);
            let (length, is_last) = (piece.len(), buffered.is_empty());
            if !self.is_skipping
                && let Err(problem) = self.line.push(piece).await
            {
                return Some(Err(self.drop_line(problem).await));
            }
            self.input.consume(length + usize::from(ends_line));
            self.is_skipping &= !ends_line;
            if ends_line || is_last {
                let line = trimmed(self.line.take());
                if line.is_some() || is_last {
                    return line.map(Ok);
                }
            }
        }
    }

    /// Reads on only as far as it takes to find the id, which an answer needs.
    async fn drop_line(&mut self, problem: Unreadable) -> Garbled {
        let start = self.line.take();
        let mut outline = Effort::scanning(start.bytes.len()).spend(move || Outline::of(&start.bytes)).await;
        self.is_skipping = true;
        while self.is_skipping && !outline.is_enough() {
            let buffered = self.input.fill_buf().await.unwrap_or_default();
            let (piece, ends_line) = up_to_line_end(buffered);
            outline.feed(piece);
            self.is_skipping = !ends_line && !buffered.is_empty();
            let length = piece.len();
            self.input.consume(length + usize::from(ends_line));
        }
        Garbled { problem, outline, text: Bytes::new() }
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
