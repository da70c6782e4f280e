//! The requests that we have put to one client, and that it has not answered yet.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use crate::wire::bridge::{RequestId, as_we_sent_it};
use crate::wire::{Answer, Fields, JsonRef, Key, RpcError};

/// A client's reports of progress past this many are dropped, while the upstream takes none.
const PROGRESS_BACKLOG: usize = 64;

/// It numbers the questions. A question's id is its progress token too.
#[derive(Default)]
pub(crate) struct OpenQuestions(Mutex<Table>);

#[derive(Default)]
struct Table {
    asked: i64,
    waiting: HashMap<RequestId, (oneshot::Sender<Answer>, mpsc::Sender<Fields>)>,
    is_closed: bool,
}

/// Dropping it forgets the question.
pub(super) struct Question<'a> {
    table: &'a OpenQuestions,
    pub id: RequestId,
    pub answer: oneshot::Receiver<Answer>,
    pub progress: mpsc::Receiver<Fields>,
}

impl OpenQuestions {
    pub(super) fn open(&self) -> Result<Question<'_>, RpcError> {
        let ((answered, answer), (progressed, progress)) = (oneshot::channel(), mpsc::channel(PROGRESS_BACKLOG));
        let mut table = self.0.lock();
        if table.is_closed {
            return Err(input_closed());
        }
        let id = RequestId::Number(table.asked);
        table.asked += 1;
        table.waiting.insert(id.clone(), (answered, progressed));
        Ok(Question { table: self, id, answer, progress })
    }

    pub(crate) fn answer(&self, id: &RequestId, answer: Answer) {
        if let Some((asker, _)) = self.0.lock().waiting.remove(&as_we_sent_it(id.clone())) {
            let _ = asker.send(answer);
        }
    }

    pub(crate) fn report_progress(&self, params: Fields) {
        let Some(token) = params.view(Key::ProgressToken).and_then(JsonRef::as_id) else { return };
        if let Some((_, asker)) = self.0.lock().waiting.get(&token) {
            let _ = asker.try_send(params);
        }
    }

    /// For a client that will send nothing more. Every question fails, now and later.
    pub(crate) fn close(&self) {
        let mut table = self.0.lock();
        table.is_closed = true;
        for (_, (asker, _)) in table.waiting.drain() {
            let _ = asker.send(Err(input_closed()));
        }
    }
}

impl Drop for Question<'_> {
    fn drop(&mut self) {
        self.table.0.lock().waiting.remove(&self.id);
    }
}

fn input_closed() -> RpcError {
    RpcError::internal("the client has closed its input")
}
