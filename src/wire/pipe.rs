//! Writes messages to a pipe: whole, in order, and even if the sender stops waiting.

use std::io;
use std::sync::Arc;

use serde::Serialize;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use crate::limits;

/// How much may wait for a peer that has stopped reading.
const BACKLOG_BYTES: usize = 8 * limits::MESSAGE_BYTES;

struct Queued {
    line: Vec<u8>,
    written: oneshot::Sender<()>,
    _room: OwnedSemaphorePermit,
}

/// Dropping it closes the pipe, once all that was sent has been written.
pub(crate) struct LineWriter {
    queue: mpsc::UnboundedSender<Queued>,
    room: Arc<Semaphore>,
}

impl LineWriter {
    pub(crate) fn new(mut output: impl AsyncWrite + Unpin + Send + 'static) -> Self {
        let (queue, mut queued) = mpsc::unbounded_channel::<Queued>();
        tokio::spawn(async move {
            while let Some(next) = queued.recv().await {
                output.write_all(&next.line).await?;
                output.flush().await?;
                let _ = next.written.send(());
            }
            io::Result::Ok(())
        });
        Self { queue, room: Arc::new(Semaphore::new(BACKLOG_BYTES)) }
    }

    /// Queues the message now. The future only reports whether it was written.
    pub(crate) fn send<T: Serialize>(&self, message: &T) -> impl Future<Output = io::Result<()>> + Send + use<T> {
        let queued = self.enqueue(message);
        async { queued?.await.map_err(|_| io::ErrorKind::BrokenPipe.into()) }
    }

    pub(crate) fn enqueue(&self, message: &impl Serialize) -> io::Result<oneshot::Receiver<()>> {
        let mut line = Vec::with_capacity(512);
        serde_json::to_writer(&mut line, message)?;
        line.push(b'\n');
        let room = self.room.clone().try_acquire_many_owned(line.len().try_into().unwrap_or(u32::MAX));
        let room = room.map_err(|_| io::Error::other("it has stopped reading its input"))?;
        let (written, receipt) = oneshot::channel();
        self.queue.send(Queued { line, written, _room: room }).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(receipt)
    }
}
