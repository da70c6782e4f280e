//! Moves work that grows with a payload off the thread that serves every client.

use std::time::Duration;

use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinError;

/// Work this short is done on the spot, since handing it over would cost a good part of it.
const ON_THE_SPOT: Duration = Duration::from_millis(1);
const BRIEF: Duration = Duration::from_millis(50);

/// Two lanes, so that brief work never queues behind long work. They are narrow, because work takes memory too.
static BRIEF_LANE: Semaphore = Semaphore::const_new(4);
static LONG_LANE: Semaphore = Semaphore::const_new(2);

/// About how long some work takes at worst.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Effort(Duration);

impl Effort {
    /// Tens of milliseconds, whatever the payload.
    pub(crate) const BRIEF: Self = Self(BRIEF);

    /// One pass over the bytes.
    pub(crate) fn scanning(bytes: usize) -> Self {
        Self::at(4, bytes)
    }

    /// Looking at every value, as sorting, matching and masking do.
    pub(crate) fn walking(bytes: usize) -> Self {
        Self::at(100, bytes)
    }

    /// Building a syntax tree.
    pub(crate) fn parsing(bytes: usize) -> Self {
        Self::at(1000, bytes)
    }

    fn at(nanoseconds_a_byte: u64, bytes: usize) -> Self {
        Self(Duration::from_nanos(nanoseconds_a_byte.saturating_mul(bytes as u64)))
    }

    pub(crate) async fn spend<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> T {
        if self.0 <= ON_THE_SPOT {
            return work();
        }
        let (give, outcome) = oneshot::channel();
        self.on_another_thread(Box::new(move || drop(give.send(work())))).await;
        match outcome.await {
            Ok(outcome) => outcome,
            // The runtime is shutting down, and is about to drop the caller too.
            Err(_) => std::future::pending().await,
        }
    }

    /// Not generic, so that tokio's task is compiled once for all kinds of work.
    async fn on_another_thread(self, work: Box<dyn FnOnce() + Send>) {
        let place = if self.0 <= BRIEF { &BRIEF_LANE } else { &LONG_LANE }.acquire().await;
        let done = tokio::task::spawn_blocking(move || {
            let _place = place;
            work();
        });
        if let Err(Ok(panic)) = done.await.map_err(JoinError::try_into_panic) {
            std::panic::resume_unwind(panic);
        }
    }
}
