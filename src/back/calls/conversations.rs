//! Lets a modern client answer a legacy upstream's questions.
//!
//! The upstream asks in the middle of a call, which a modern client cannot be. So the call is made for a legacy stand-in.
//! When a question comes, the client gets `input_required`, and the call stays open here until its next leg.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use crate::model::{Client, Failure};
use crate::support::limits;
use crate::support::secret::random_hex;
use crate::support::spawn::spawn;
use crate::wire::bridge::RequestId;
use crate::wire::{Fields, Json, JsonWriter, Key, Message, Outbox, OutboxReader, RpcError};

const OUR_STATE: &str = "reeflex-mcp:question:";
/// The key of the question among the `inputRequests`.
const QUESTION: &str = "question";
/// As long as a later leg is expected.
const PATIENCE: Duration = Duration::from_secs(600);

/// The calls that wait for their next leg, by the state that it must bring.
#[derive(Default)]
pub(in crate::back) struct Conversations(Mutex<HashMap<String, Paused>>);

struct Paused {
    conversation: Conversation,
    question: RequestId,
    _expiry: AbortOnDropHandle<()>,
}

/// Dropping it cancels the call.
struct Conversation {
    stand_in: Arc<Client>,
    heard: OutboxReader,
    call: AbortOnDropHandle<Result<Fields, Failure>>,
}

/// The state in a leg that answers such a question.
pub(super) fn our_state(request_state: Option<&Json>) -> Option<String> {
    request_state?.view().as_text().filter(|state| state.starts_with(OUR_STATE)).map(String::from)
}

impl Conversations {
    pub(super) async fn begin<F>(
        self: &Arc<Self>,
        client: &Client,
        call: impl FnOnce(Arc<Client>) -> F,
    ) -> Result<Fields, Failure>
    where
        F: Future<Output = Result<Fields, Failure>> + Send + 'static,
    {
        let (outbox, heard) = Outbox::open();
        let stand_in = Arc::new(client.legacy_stand_in(outbox));
        let call = AbortOnDropHandle::new(spawn(call(stand_in.clone())));
        self.go_on(Conversation { stand_in, heard, call }, client).await
    }

    /// `state` is `None` unless the hook knows the leg for the one that was asked for, by this caller in this call.
    pub(super) async fn resume(
        self: &Arc<Self>,
        state: Option<&str>,
        answers: Option<Json>,
        client: &Client,
    ) -> Result<Fields, Failure> {
        let paused = state.and_then(|state| self.0.lock().remove(state));
        let Paused { conversation, question, .. } =
            paused.ok_or_else(|| Failure::OutcomeUnknown("the call that asked this is no longer open here".into()))?;
        let answer = answers.and_then(|answers| Fields::of(&answers.part(answers.view().get(QUESTION)?)));
        let answer = answer.ok_or_else(|| RpcError::internal("the client gave no answer"));
        conversation.stand_in.questions.answer(&question, answer);
        self.go_on(conversation, client).await
    }

    async fn go_on(self: &Arc<Self>, mut conversation: Conversation, client: &Client) -> Result<Fields, Failure> {
        loop {
            let Conversation { stand_in, heard, call } = &mut conversation;
            let message = tokio::select! {
                biased;
                () = client.cancelled.cancelled(), if !stand_in.cancelled.is_cancelled() => {
                    stand_in.cancel(client.cancel_reason.get().map(String::as_str));
                    continue;
                }
                Some(message) = heard.next() => message,
                answer = call => return answer.unwrap_or(Err(Failure::Cancelled)),
            };
            match Message::decode(message).await {
                Some(Message::Request { id, .. }) if self.0.lock().len() >= limits::CALLS_IN_FLIGHT => {
                    stand_in.questions.answer(&id, Err(RpcError::internal("too many questions await an answer")));
                }
                Some(Message::Request { id, method, params }) => {
                    return Ok(input_required(&method, params, &self.pause(conversation, id)));
                }
                Some(Message::Notification { method, params }) => match &*method {
                    "notifications/progress" => client.report_progress(params),
                    "notifications/message" if client.wants_log(&params) => client.notify(&method, params),
                    _ => {}
                },
                _ => {}
            }
        }
    }

    fn pause(self: &Arc<Self>, conversation: Conversation, question: RequestId) -> String {
        let state = [OUR_STATE, &random_hex()].concat();
        let (table, expired) = (Arc::downgrade(self), state.clone());
        let _expiry = AbortOnDropHandle::new(spawn(async move {
            tokio::time::sleep(PATIENCE).await;
            table.upgrade().inspect(|table| drop(table.0.lock().remove(&expired)));
        }));
        self.0.lock().insert(state.clone(), Paused { conversation, question, _expiry });
        state
    }
}

fn input_required(method: &str, mut params: Fields, state: &str) -> Fields {
    params.remove(Key::ElicitationId);
    params.meta_mut().remove(Key::MetaProgressToken);
    let mut requests = JsonWriter::with_capacity(params.len() + 64);
    requests.object(|requests| {
        requests.key(QUESTION).object(|request| {
            request.key("method").text(method);
            request.key("params").value(params.to_json().view());
        });
    });
    let mut result = Fields::new().with(Key::ResultType, "input_required").with(Key::RequestState, state);
    result.set(Key::InputRequests, requests.finish());
    result
}
