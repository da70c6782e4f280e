//! Writes messages to a pipe: whole, in order, and even if the sender stops waiting.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use serde::Serialize;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use crate::support::limits;

/// How much may wait for a peer that has stopped reading.
const BACKLOG_BYTES: usize = 8 * limits::MESSAGE_BYTES;

/// Gives the bytes to write in place of a message's own, if they differ.
type Rewrite = fn(&[u8]) -> Option<Vec<u8>>;

type Output = Pin<Box<dyn AsyncWrite + Send>>;

struct Queued {
    line: Bytes,
    written: oneshot::Sender<()>,
    _room: OwnedSemaphorePermit,
}

/// Dropping it closes the pipe, once all that was sent has been written.
pub(crate) struct LineWriter {
    /// Shared with the task that works through the queue.
    output: Arc<Mutex<Output>>,
    queue: mpsc::UnboundedSender<Queued>,
    room: Arc<Semaphore>,
    rewrite: Rewrite,
}

impl LineWriter {
    pub(crate) fn new(output: impl AsyncWrite + Send + 'static, rewrite: Rewrite) -> Self {
        let output = Arc::new(Mutex::<Output>::new(Box::pin(output)));
        let (queue, mut queued) = mpsc::unbounded_channel::<Queued>();
        let shared = output.clone();
        tokio::spawn(async move {
            while let Some(next) = queued.recv().await {
                let mut output = shared.lock().await;
                output.write_all(&next.line).await?;
                output.flush().await?;
                let _ = next.written.send(());
            }
            io::Result::Ok(())
        });
        Self { output, queue, room: Arc::new(Semaphore::new(BACKLOG_BYTES)), rewrite }
    }

    /// Writes or queues the message now. The future only reports whether it was written.
    pub(crate) fn send<T: Serialize>(&mut self, message: &T) -> impl Future<Output = io::Result<()>> + Send + use<T> {
        let mut line = Vec::with_capacity(512);
        let queued = serde_json::to_writer(&mut line, message).map_err(io::Error::from).and_then(|()| {
            let mut line = (self.rewrite)(&line).unwrap_or(line);
            line.push(b'\n');
            self.write_at_once(line).map(|rest| self.enqueue(rest)).transpose()
        });
        async {
            match queued? {
                Some(receipt) => receipt.await.map_err(|_| io::ErrorKind::BrokenPipe.into()),
                None => Ok(()),
            }
        }
    }

    /// Writes what the pipe takes without waiting, unless earlier lines are queued.
    /// Returns what is left for the task, which also finishes a flush and meets any error.
    fn write_at_once(&mut self, line: Vec<u8>) -> Option<Bytes> {
        let is_next = self.room.available_permits() == BACKLOG_BYTES && !self.queue.is_closed();
        let Some(mut output) = self.output.try_lock().ok().filter(|_| is_next) else { return Some(line.into()) };
        let context = &mut Context::from_waker(Waker::noop());
        let Poll::Ready(Ok(written)) = output.as_mut().poll_write(context, &line) else { return Some(line.into()) };
        let is_done = written == line.len() && matches!(output.as_mut().poll_flush(context), Poll::Ready(Ok(())));
        (!is_done).then(|| Bytes::from(line).slice(written..))
    }

    /// Waits until all that was sent has been written, or the reader has gone.
    pub(crate) async fn flush(&self) {
        if let Ok(receipt) = self.enqueue(Bytes::new()) {
            let _ = receipt.await;
        }
    }

    /// Waits until a write has found that the reader has gone.
    pub(crate) async fn broken(&self) {
        self.queue.closed().await;
    }

    fn enqueue(&self, line: Bytes) -> io::Result<oneshot::Receiver<()>> {
        let room = self.room.clone().try_acquire_many_owned(line.len().try_into().unwrap_or(u32::MAX));
        let room = room.map_err(|_| io::Error::other("it has stopped reading its input"))?;
        let (written, receipt) = oneshot::channel();
        self.queue.send(Queued { line, written, _room: room }).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(receipt)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tokio::io::AsyncReadExt;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn lines_arrive_whole_and_in_order_however_little_the_pipe_takes(
            messages in prop::collection::vec(("[a-z]{0,40}", 0..3usize), 0..12),
            pipe_bytes in 1..100usize,
        ) {
            let received = tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
                let (output, mut input) = tokio::io::duplex(pipe_bytes);
                let reading = tokio::spawn(async move {
                    let mut text = String::new();
                    input.read_to_string(&mut text).await.map(|_| text)
                });
                let mut writer = LineWriter::new(output, |_| None);
                for (message, turns) in &messages {
                    drop(writer.send(message));
                    for _ in 0..*turns {
                        tokio::task::yield_now().await;
                    }
                }
                drop(writer);
                reading.await.unwrap().unwrap()
            });
            prop_assert_eq!(received, messages.iter().map(|(message, _)| format!("{message:?}\n")).collect::<String>());
        }
    }
}
