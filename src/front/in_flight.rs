//! One client's requests that await their answers.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::model::Client;
use crate::wire::Outbox;
use crate::wire::bridge::RequestId;

#[derive(Default)]
pub(super) struct InFlight(Mutex<HashMap<RequestId, Arc<Client>>>);

impl InFlight {
    /// Fails if the id is taken.
    pub(super) fn enter(&self, id: &RequestId, client: &Arc<Client>) -> bool {
        Arc::ptr_eq(self.0.lock().entry(id.clone()).or_insert_with(|| client.clone()), client)
    }

    /// Returns whether the client still wants the answer.
    pub(super) fn leave(&self, id: &RequestId, client: &Arc<Client>) -> bool {
        let mut requests = self.0.lock();
        // After a cancellation the id may belong to a later request.
        requests.get(id).is_some_and(|entered| Arc::ptr_eq(entered, client)) && requests.remove(id).is_some()
    }

    /// The client wants no answer, and may use the id again.
    pub(super) fn cancel(&self, id: &RequestId, reason: Option<&str>) {
        let cancelled = self.0.lock().remove(id);
        cancelled.inspect(|client| client.cancel(reason));
    }

    /// For a session that is ending. Each request is still told how it ended.
    pub(super) fn cancel_all(&self) {
        self.0.lock().values().for_each(|client| client.cancel(None));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    /// The outbox of any request whose client is reading it.
    pub(super) fn any_outbox(&self) -> Option<Outbox> {
        self.0.lock().values().map(|client| &client.outbox).find(|outbox| outbox.is_open()).cloned()
    }
}
