//! A tool call, before and after it is routed.

use std::sync::Arc;

use super::arrival::ArrivalNumber;
use super::task::Task;
use crate::classify::Classifier;
use crate::config::UpstreamConfig;
use crate::decision::Envelope;
use crate::wire::{Fields, Json, Key};

/// All of a `tools/call` that is judged. Any other member of its params, apart from `_meta`, goes nowhere.
#[derive(Clone, Default)]
pub(crate) struct ToolCall {
    pub name: String,
    /// Names our own span for the time in the upstream, which is sent in place of the caller's.
    pub traceparent: Option<String>,
    /// An object.
    pub arguments: Option<Json>,
    /// An object of the client's answers, in a later leg of the call.
    pub input_responses: Option<Json>,
    /// A string that the upstream gave in the leg before.
    pub request_state: Option<Json>,
    /// An object to send in place of the client's own members of `_meta`, which an approver has not seen.
    pub approved_meta: Option<Json>,
    pub task: Option<TaskPart>,
    /// It stays the same however long the call waits, so that a stop knows what came before it.
    pub arrival: ArrivalNumber,
}

/// What a call has to do with a task.
#[derive(Clone)]
pub(crate) enum TaskPart {
    /// A legacy client asks for one, with this object of settings.
    Asked(Json),
    /// It is a `tasks/update`, which answers what this task has asked.
    Update(Arc<Task>),
}

impl ToolCall {
    /// The kinds of the members must have been checked.
    pub(crate) fn from_params(mut params: Fields, arrival: ArrivalNumber) -> Self {
        Self {
            name: params.text(Key::Name).unwrap_or_default().into_owned(),
            traceparent: None,
            arguments: params.remove(Key::Arguments),
            input_responses: params.remove(Key::InputResponses),
            request_state: params.remove(Key::RequestState),
            approved_meta: None,
            task: params.remove(Key::Task).map(TaskPart::Asked),
            arrival,
        }
    }

    /// A later leg whose state is the task's id, so that a hold on it covers no other task.
    pub(crate) fn updating(task: Arc<Task>, name: String, input_responses: Option<Json>) -> Self {
        let request_state = Some(Json::of(&task.id));
        Self { name, input_responses, request_state, task: Some(TaskPart::Update(task)), ..Self::default() }
    }

    pub(crate) fn updated_task(&self) -> Option<&Arc<Task>> {
        if let Some(TaskPart::Update(task)) = &self.task { Some(task) } else { None }
    }

    /// The method and the params to send.
    pub(crate) fn into_request(self) -> (&'static str, Fields) {
        let mut params = Fields::new();
        params.set(Key::InputResponses, self.input_responses);
        match self.task {
            Some(TaskPart::Update(task)) => return ("tasks/update", params.with(Key::TaskId, &task.id)),
            Some(TaskPart::Asked(settings)) => params.set(Key::Task, settings),
            None => {}
        }
        params.set(Key::Name, Json::of(&self.name));
        params.set(Key::Arguments, self.arguments);
        params.set(Key::RequestState, self.request_state);
        ("tools/call", params)
    }

    pub(crate) fn is_later_leg(&self) -> bool {
        self.input_responses.is_some() || self.request_state.is_some()
    }

    /// The bytes of its payloads.
    pub(crate) fn len(&self) -> usize {
        [&self.arguments, &self.input_responses, &self.request_state].into_iter().flatten().map(Json::len).sum()
    }
}

/// A tool call whose upstream is known.
pub(crate) struct RoutedCall {
    /// `<upstream>__<tool>`, never shortened.
    pub full_name: Arc<str>,
    pub upstream: Arc<UpstreamConfig>,
    pub classifier: Arc<Classifier>,
    /// Under the upstream's own name for the tool.
    pub call: ToolCall,
}

/// Where a call really goes.
pub(crate) struct Destination {
    pub digest: Arc<str>,
    pub description: Option<Arc<str>>,
}

impl Destination {
    pub(crate) fn bind(self, envelope: &mut Envelope) {
        (envelope.target.destination, envelope.context.destination) = (Some(self.digest), self.description);
    }
}
