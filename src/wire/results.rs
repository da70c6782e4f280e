//! What kind of result a message holds: an error of the tool, a request for input, or a task.

use std::borrow::Cow;

use super::{Fields, JsonRef, Key, Kind};

impl Fields {
    pub(crate) fn has_result_type(&self, name: &str) -> bool {
        self.view(Key::ResultType).is_some_and(|kind| kind.is_text(name))
    }

    pub(crate) fn is_tool_error(&self) -> bool {
        self.view(Key::IsError).and_then(JsonRef::as_bool) == Some(true)
    }

    /// Whether this result is the first leg of a call that goes on once the client has answered.
    pub(crate) fn asks_for_input(&self) -> bool {
        self.has_result_type("input_required")
    }

    /// It must say what the client is to answer, or what it is to send back.
    pub(crate) fn is_valid_request_for_input(&self) -> bool {
        (self.has(Key::InputRequests) || self.has(Key::RequestState))
            && self.may_have_a(Key::InputRequests, Kind::Object)
            && self.may_have_a(Key::RequestState, Kind::String)
    }

    /// If this result of a call is a task in the place of an outcome, the task's id.
    pub(crate) fn created_task(&self) -> Option<Cow<'_, str>> {
        match self.has_result_type("task") {
            true => self.text(Key::TaskId),
            false => self.view(Key::Task).filter(|_| !self.has(Key::Content))?.get("taskId")?.as_text(),
        }
    }
}
