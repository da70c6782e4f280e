//! Turns the end of a call into the answer to its client.

pub(super) mod stamp;
pub(super) mod tool_error;

use self::stamp::Stamp;
use self::tool_error::{tool_error, withheld_result};
use super::case::Case;
use super::ending::Ending;
use super::refusal::Refusal;
use crate::audit::Outcome;
use crate::model::{Failure, Mask};
use crate::wire::bridge::ErrorCode;
use crate::wire::{Answer, Fields, Json, Key, RpcError};

pub(super) async fn answer(ending: Ending, outcome: Outcome, case: &Case) -> Answer {
    let stamp = Stamp::new(outcome, case.deciding_rule(), ending.ran());
    let is_ours = !matches!(ending, Ending::Answered(_));
    let mut result = match ending {
        Ending::Refused(refusal) => refused(refusal, case),
        Ending::Answered(result) => match (result.created_task().map(String::from), &case.task_view) {
            (Some(id), Some(view)) => view.message(&id, result).await,
            _ => masked(result, case.mask).await,
        },
        Ending::Failed(Failure::Answered(RpcError { code, details })) => {
            let details = Mask::over(case.mask, details).await;
            return Err(stamp.on_error(RpcError { code, details }).await);
        }
        // The reason may quote what the upstream printed.
        Ending::Failed(failure) => masked(tool_error(&failure.for_a_call()), case.mask).await,
    };
    add_ids(result.meta_mut(), case);
    let result = stamp.on_result(result);
    if is_ours && case.has_task_part { Err(as_error(&result)) } else { Ok(result) }
}

/// A client that awaits a task, or the receipt for an update, cannot read a tool's result in its place.
pub(super) fn as_error(result: &Fields) -> RpcError {
    let text = result.view(Key::Content).and_then(|content| content.items().next()?.get("text")?.as_text());
    let mut error = RpcError::standard(ErrorCode::INTERNAL_ERROR, &text.unwrap_or_default());
    error.details.set(Key::Data, result.meta().to_json());
    error
}

async fn masked(result: Fields, mask: Option<Mask>) -> Fields {
    let Some(mask) = mask else { return result };
    mask.over_result(result).await.unwrap_or_else(withheld_result)
}

/// Many clients show only the text, so it carries the ids too.
fn refused(mut refusal: Refusal, case: &Case) -> Fields {
    if let Some(decision_id) = case.decision.as_ref().and_then(|decision| decision.decision_id.as_ref()) {
        if !refusal.text.contains(decision_id) {
            refusal.text += &format!(" decision_id={decision_id}");
        }
    } else {
        refusal.text += &format!(" gateway_correlation_id={}", case.envelope.meta.nonce);
    }
    refusal.into_result()
}

/// An id that core did not give is removed, so that an upstream's own cannot pass for it.
fn add_ids(meta: &mut Fields, case: &Case) {
    let decision = case.decision.as_ref();
    meta.set(Key::CorrelationId, Json::of(&case.envelope.meta.nonce));
    meta.set(Key::DecisionId, decision.and_then(|decision| decision.decision_id.as_ref()).map(Json::of));
    meta.set(Key::ParentDecisionId, decision.and_then(|decision| decision.parent_decision_id.as_ref()).map(Json::of));
}
