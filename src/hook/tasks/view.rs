//! Rewrites what an upstream says about a task for its owner: masked as the call's obligations demand, and under our id.

use std::sync::Arc;

use serde_json::json;

use super::key::TaskKey;
use crate::audit::Outcome;
use crate::decision::Agent;
use crate::hook::reply::stamp::{Ran, Stamp};
use crate::hook::reply::tool_error::withheld_result;
use crate::model::{Mask, Task, TaskTerms};
use crate::support::offload::Effort;
use crate::wire::{Fields, Json, JsonRef, Key, RpcError};

/// For the task that one allowed call has made, or may yet make.
pub(crate) struct TaskView {
    pub(in crate::hook) key: TaskKey,
    pub(in crate::hook) owner: Agent,
    pub(in crate::hook) terms: TaskTerms,
    pub mask: Option<Mask>,
}

impl TaskView {
    /// A task's state, or any other message about it. `id` is the upstream's own.
    pub(crate) async fn message(self: &Arc<Self>, id: &str, message: Fields) -> Fields {
        let (view, signed_id) = (self.clone(), self.signed_id(id));
        Effort::walking(message.len()).spend(move || view.with_parts(&signed_id, message)).await
    }

    /// The outcome of the call, when it comes on its own.
    pub(crate) async fn outcome(self: &Arc<Self>, id: &str, result: Fields) -> Fields {
        let (view, signed_id) = (self.clone(), self.signed_id(id));
        let mut result = Effort::walking(result.len()).spend(move || view.tool_result(result)).await;
        relate(&mut result, &signed_id);
        result
    }

    /// An error in the place of the task's state or outcome.
    pub(crate) async fn error(&self, RpcError { code, details }: RpcError) -> RpcError {
        let details = Mask::over(self.mask, details).await;
        self.stamp(Outcome::UpstreamError, Ran::Unknown).on_error(RpcError { code, details }).await
    }

    fn stamp(&self, outcome: Outcome, ran: Ran) -> Stamp<'_> {
        Stamp::new(outcome, self.terms.rule.as_deref(), ran)
    }

    fn signed_id(&self, id: &str) -> String {
        self.key.signed_id(&Task { id: id.to_owned(), terms: self.terms.clone() }, &self.owner)
    }

    /// A legacy task comes wrapped when it is new, and a modern one holds its outcome or its error when it is done.
    fn with_parts(&self, signed_id: &str, mut message: Fields) -> Fields {
        let mut part = |key| message.remove(key).map(|part| Fields::of(&part).unwrap_or_default());
        let (wrapped, outcome) = (part(Key::Task), part(Key::Result));
        let mut shown = self.renamed(signed_id, message);
        shown.set(Key::Task, wrapped.map(|task| self.renamed(signed_id, task).to_json()));
        shown.set(Key::Result, outcome.map(|outcome| self.tool_result(outcome).to_json()));
        if let Some(error) = shown.get(Key::Error).and_then(Fields::of) {
            shown.set(Key::Error, self.stamp(Outcome::UpstreamError, Ran::Unknown).on_error_members(error).to_json());
        }
        shown
    }

    /// The id goes in after the masking, which could take a part of it for a number.
    fn renamed(&self, signed_id: &str, message: Fields) -> Fields {
        let (is_a_state, is_related) = (message.has(Key::TaskId), message.meta().has(Key::RelatedTask));
        let mut shown = match self.mask {
            Some(mask) => (mask.other)(&message),
            None => message,
        };
        if is_related {
            relate(&mut shown, signed_id);
        }
        if is_a_state {
            shown.set(Key::TaskId, Json::of(signed_id));
            // It is required, and null means no limit.
            if self.terms.is_modern {
                shown.set_if_absent(Key::TtlMs, || JsonRef::NULL.into());
            }
        }
        without_our_ids(shown)
    }

    fn tool_result(&self, result: Fields) -> Fields {
        let stamp = self.stamp(if result.is_tool_error() { Outcome::ToolError } else { Outcome::Completed }, Ran::Yes);
        stamp.on_result(without_our_ids(match self.mask {
            Some(mask) => (mask.result)(&result).unwrap_or_else(withheld_result),
            None => result,
        }))
    }
}

fn relate(message: &mut Fields, signed_id: &str) {
    message.meta_mut().set(Key::RelatedTask, Json::of(&json!({"taskId": signed_id})));
}

/// An upstream's own must not pass for them.
fn without_our_ids(mut message: Fields) -> Fields {
    for key in [Key::CorrelationId, Key::DecisionId, Key::ParentDecisionId, Key::Reeflex] {
        message.meta_mut().remove(key);
    }
    message
}
