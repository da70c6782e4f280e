//! Starts a task without making the build longer.

use futures::future::BoxFuture;
use tokio::task::JoinHandle;

/// Use it in place of `tokio::spawn`, which is compiled again for each type of future, and once for each scheduler.
/// Only the large future of a client's request is worth a type of its own: see [`super::boxed`].
pub(crate) fn spawn<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
    tokio::spawn(Box::pin(work) as BoxFuture<'static, T>)
}
