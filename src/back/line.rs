//! The way to a request in flight, for all that comes before its answer.

use std::sync::Arc;

use rmcp::model::JsonObject;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use crate::model::{Client, Mask};
use crate::support::limits;

/// How much may wait for a client that has stopped reading.
const BACKLOG_BYTES: usize = limits::MESSAGE_BYTES;
/// About what a parsed notification takes, beyond its text.
const OVERHEAD_BYTES: usize = 512;

pub(super) enum Notice {
    Progress(JsonObject),
    Log(JsonObject),
    ElicitationComplete(JsonObject),
    /// The upstream has put a question to the client, or has had its answer.
    Asking(bool),
    /// The answer came, but could not be read.
    Garbled(String),
}

impl Notice {
    /// Nothing for those that steer the call, so that they are never dropped.
    fn weight(&self) -> usize {
        match self {
            Self::Progress(params) | Self::Log(params) | Self::ElicitationComplete(params) => {
                (serde_json::to_vec(params).map_or(0, |text| text.len()) + OVERHEAD_BYTES).min(BACKLOG_BYTES)
            }
            Self::Asking(_) | Self::Garbled(_) => 0,
        }
    }
}

/// Each notice comes with its place in the backlog.
type Queued = Box<(Notice, OwnedSemaphorePermit)>;

/// It rides on the request to the transport, where the request's id is first known.
#[derive(Clone)]
pub(super) struct Line {
    pub client: Option<Arc<Client>>,
    pub mask: Option<Mask>,
    notices: mpsc::UnboundedSender<Queued>,
    room: Arc<Semaphore>,
}

pub(super) struct Notices(mpsc::UnboundedReceiver<Queued>);

impl Line {
    pub(super) fn open(client: Option<Arc<Client>>, mask: Option<Mask>) -> (Self, Notices) {
        let (notices, received) = mpsc::unbounded_channel();
        (Self { client, mask, notices, room: Arc::new(Semaphore::new(BACKLOG_BYTES)) }, Notices(received))
    }

    pub(super) fn is_open(&self) -> bool {
        !self.notices.is_closed()
    }

    /// Drops the notice if the call has ended, or its client is hopelessly far behind.
    pub(super) fn tell(&self, notice: Notice) {
        if let Ok(place) = self.room.clone().try_acquire_many_owned(notice.weight() as u32) {
            let _ = self.notices.send(Box::new((notice, place)));
        }
    }
}

impl Notices {
    pub(super) async fn next(&mut self) -> Option<Notice> {
        self.0.recv().await.map(|queued| queued.0)
    }

    pub(super) fn next_waiting(&mut self) -> Option<Notice> {
        self.0.try_recv().ok().map(|queued| queued.0)
    }
}

/// The calls that may have caused a message. All belong to one client.
#[derive(Clone, Default)]
pub(super) struct Causes(pub Vec<Line>);

impl Causes {
    /// The call to answer through: one that masks, if any does.
    pub(super) fn principal(&self) -> Option<&Line> {
        self.0.iter().filter(|line| line.is_open()).max_by_key(|line| line.mask.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_backlog_drops_progress_but_not_the_end_of_the_call() {
        let (line, mut notices) = Line::open(None, None);
        let large =
            || Notice::Progress(JsonObject::from_iter([("message".into(), "x".repeat(BACKLOG_BYTES / 3).into())]));
        (0..3).for_each(|_| line.tell(large()));
        line.tell(Notice::Garbled(String::new()));
        let waiting: Vec<_> = std::iter::from_fn(|| notices.next_waiting()).collect();
        assert!(matches!(waiting[..], [Notice::Progress(_), Notice::Progress(_), Notice::Garbled(_)]));
        line.tell(large());
        assert!(notices.next_waiting().is_some());
    }
}
