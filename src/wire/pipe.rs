//! Writes messages to a pipe: whole, in order, and even if the sender stops waiting.

use std::io;
use std::sync::Arc;

use serde::Serialize;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use crate::limits;

/// How much may wait for a peer that has stopped reading.
const BACKLOG_BYTES: usize = 8 * limits::MESSAGE_BYTES;

/// Gives the bytes to write in place of a message's own, if they differ.
type Rewrite = fn(&[u8]) -> Option<Vec<u8>>;

struct Queued {
    line: Vec<u8>,
    written: oneshot::Sender<()>,
    _room: OwnedSemaphorePermit,
}

/// Dropping it closes the pipe, once all that was sent has been written.
pub(crate) struct LineWriter {
    queue: mpsc::UnboundedSender<Queued>,
    room: Arc<Semaphore>,
    rewrite: Rewrite,
}

impl LineWriter {
    pub(crate) fn new(mut output: impl AsyncWrite + Unpin + Send + 'static, rewrite: Rewrite) -> Self {
        let (queue, mut queued) = mpsc::unbounded_channel::<Queued>();
        tokio::spawn(async move {
            while let Some(next) = queued.recv().await {
                output.write_all(&next.line).await?;
                output.flush().await?;
                let _ = next.written.send(());
            }
            io::Result::Ok(())
        });
        Self { queue, room: Arc::new(Semaphore::new(BACKLOG_BYTES)), rewrite }
    }

    /// Queues the message now. The future only reports whether it was written.
    pub(crate) fn send<T: Serialize>(&self, message: &T) -> impl Future<Output = io::Result<()>> + Send + use<T> {
        let mut line = Vec::with_capacity(512);
        let queued = serde_json::to_writer(&mut line, message).map_err(io::Error::from).and_then(|()| {
            let mut line = (self.rewrite)(&line).unwrap_or(line);
            line.push(b'\n');
            self.enqueue(line)
        });
        async { queued?.await.map_err(|_| io::ErrorKind::BrokenPipe.into()) }
    }

    /// Waits until all that was sent has been written, or the reader has gone.
    pub(crate) async fn flush(&self) {
        if let Ok(receipt) = self.enqueue(Vec::new()) {
            let _ = receipt.await;
        }
    }

    /// Waits until a write has found that the reader has gone.
    pub(crate) async fn broken(&self) {
        self.queue.closed().await;
    }

    fn enqueue(&self, line: Vec<u8>) -> io::Result<oneshot::Receiver<()>> {
        let room = self.room.clone().try_acquire_many_owned(line.len().try_into().unwrap_or(u32::MAX));
        let room = room.map_err(|_| io::Error::other("it has stopped reading its input"))?;
        let (written, receipt) = oneshot::channel();
        self.queue.send(Queued { line, written, _room: room }).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(receipt)
    }
}
