//! Turns the end of a call into the answer to its client.

use rmcp::ErrorData;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock, JsonObject, MetaObject};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Case, Ending, Refusal};
use crate::audit::Outcome;
use crate::model::{Failure, Mask};
use crate::wire::convert;

/// For the record, which holds nothing that the upstream said.
pub(super) fn outcome_of(ending: &Ending) -> (Outcome, Option<String>) {
    let outcome = match ending {
        Err(refusal) => return (refusal.outcome, Some(refusal.detail.clone()).filter(|detail| !detail.is_empty())),
        Ok(Ok(CallToolResponse::Complete(result))) if result.is_error == Some(true) => Outcome::ToolError,
        Ok(Ok(CallToolResponse::InputRequired(_))) => Outcome::InputRequired,
        Ok(Ok(_)) => Outcome::Completed,
        Ok(Err(Failure::Answered(_) | Failure::Unavailable(_) | Failure::SessionExpired)) => Outcome::UpstreamError,
        Ok(Err(Failure::OutcomeUnknown(_))) => Outcome::Unknown,
        Ok(Err(Failure::TimedOut(_))) => Outcome::TimedOut,
        Ok(Err(Failure::Cancelled)) => Outcome::Cancelled,
    };
    (outcome, None)
}

pub(super) fn answer(ending: Ending, case: &Case) -> Result<CallToolResponse, ErrorData> {
    let answered = match ending {
        Err(refusal) => Ok(refused(refusal, case)),
        Ok(Err(Failure::Answered(error))) => Err(error),
        Ok(Err(failure)) => Ok(failed(&failure.to_string())),
        Ok(Ok(response)) => Ok(response),
    };
    let mut response = match case.mask.filter(|_| case.dispatched_at.is_some()) {
        Some(mask) => redacted(answered, mask)
            .unwrap_or_else(|_| Ok(failed("the call ran, but its result could not be redacted, so it is withheld"))),
        None => answered,
    }?;
    match &mut response {
        CallToolResponse::Complete(result) => add_ids(result.meta.get_or_insert_default(), case),
        CallToolResponse::InputRequired(result) => add_ids(result.meta.get_or_insert_default(), case),
        _ => {}
    }
    Ok(response)
}

/// Many clients show only the text, so it carries the ids too.
fn refused(mut refusal: Refusal, case: &Case) -> CallToolResponse {
    if let Some(decision_id) = case.decision.as_ref().and_then(|decision| decision.decision_id.as_ref()) {
        if !refusal.text.contains(decision_id) {
            refusal.text += &format!(" decision_id={decision_id}");
        }
    } else {
        refusal.text += &format!(" gateway_correlation_id={}", case.envelope.meta.nonce);
    }
    refusal.into_result().into()
}

fn failed(text: &str) -> CallToolResponse {
    CallToolResult::error(vec![ContentBlock::text(format!("reeflex-mcp: {text}"))]).into()
}

fn add_ids(meta: &mut MetaObject, case: &Case) {
    meta.insert("gateway_correlation_id".into(), case.envelope.meta.nonce.clone().into());
    let (own, parent) = case.decision.as_ref().map(|it| (&it.decision_id, &it.parent_decision_id)).unzip();
    for (key, id) in [("decision_id", own), ("parent_decision_id", parent)] {
        match id.and_then(Option::as_deref) {
            Some(id) => meta.0.insert(key.to_owned(), id.into()),
            // An upstream's own must not pass for core's.
            None => meta.0.shift_remove(key),
        };
    }
}

fn redacted(
    answered: Result<CallToolResponse, ErrorData>,
    mask: Mask,
) -> serde_json::Result<Result<CallToolResponse, ErrorData>> {
    fn apply<T: Serialize + DeserializeOwned>(mask: Mask, message: &T) -> serde_json::Result<T> {
        let mut fields: JsonObject = convert(message)?;
        mask(&mut fields);
        convert(&fields)
    }

    Ok(match answered {
        Ok(CallToolResponse::Complete(result)) => Ok(apply(mask, &result)?.into()),
        Ok(CallToolResponse::InputRequired(result)) => Ok(apply(mask, &result)?.into()),
        Ok(_) => return Err(serde::de::Error::custom("an unknown kind of result")),
        Err(error) => Err(apply(mask, &error)?),
    })
}
