//! Translates a legacy server's error that asks the user to visit some pages first.
//!
//! The modern revision forbids that error. A modern client gets `input_required` in its place, and then tries again.

use serde_json::{Map, Value, json};

use crate::hook::Stamp;
use crate::model::Client;
use crate::support::limits;
use crate::wire::bridge::ErrorCode;
use crate::wire::{Answer, Fields, Json, JsonRef, Key, RpcError};

pub(super) const REQUIRED: ErrorCode = ErrorCode(-32042);
const OUR_STATE: &str = "reeflex-mcp:visit";
const METHODS_THAT_MAY_ASK: [&str; 3] = ["tools/call", "prompts/get", "resources/read"];

pub(super) fn as_input_required(error: RpcError, method: &str, client: &Client) -> Answer {
    let data = error.details.get(Key::Data).filter(|data| data.len() <= limits::SMALL_MESSAGE_BYTES);
    let asked = data.and_then(|data| data.view().get("elicitations")).into_iter().flat_map(JsonRef::items);
    let requests = Map::from_iter(asked.filter_map(request).enumerate().map(|(at, it)| (format!("visit_{at}"), it)));
    if requests.is_empty() || !METHODS_THAT_MAY_ASK.contains(&method) {
        return Err(RpcError { code: ErrorCode::INTERNAL_ERROR, ..error });
    }
    let stamp = data.and_then(|data| data.view().get(Key::Reeflex.as_str())).filter(|_| method == "tools/call");
    let stamp = stamp.map(Json::from);
    if !client.opens_urls() {
        let urls = Vec::from_iter(requests.values().filter_map(|request| request["params"]["url"].as_str()));
        let message = format!("{} Open {}, then try again.", error.message(), urls.join(" and "));
        let unable = RpcError::missing_capability(&message, &json!({"elicitation": {"url": {}}}));
        return Err(Stamp::carry_to_error(stamp.as_ref(), unable));
    }
    let mut result = Fields::new().with(Key::ResultType, "input_required");
    result.meta_mut().set(Key::Reeflex, stamp);
    Ok(result.with(Key::InputRequests, &requests).with(Key::RequestState, OUR_STATE))
}

fn request(elicitation: JsonRef<'_>) -> Option<Value> {
    let text = |key| elicitation.get(key).and_then(JsonRef::as_text);
    let params = json!({"mode": "url", "url": text("url")?, "message": text("message").unwrap_or_default()});
    Some(json!({"method": "elicitation/create", "params": params}))
}

/// Takes the answers out of a retry, since the server never asked for them. It fails if a visit was declined.
pub(super) fn take_answers(params: &mut Fields) -> Result<(), RpcError> {
    if !params.view(Key::RequestState).is_some_and(|state| state.is_text(OUR_STATE)) {
        return Ok(());
    }
    params.remove(Key::RequestState);
    let answers = params.remove(Key::InputResponses);
    let is_accepted = |answer: JsonRef<'_>| answer.get("action").is_some_and(|action| action.is_text("accept"));
    match answers.iter().flat_map(|answers| answers.view().members()).all(|(_, answer)| is_accepted(answer)) {
        true => Ok(()),
        false => Err(RpcError::invalid_request("the user did not open the page that the server requires first")),
    }
}
