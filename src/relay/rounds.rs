//! Lets a legacy client answer a modern upstream's `input_required`, by way of server requests.

use crate::model::Client;
use crate::support::budget::FROM_CLIENTS;
use crate::support::limits::ROUNDS;
use crate::support::offload::Effort;
use crate::wire::{Fields, Json, JsonRef, JsonWriter, Key, RpcError};

const MAX_QUESTIONS_A_ROUND: usize = 1000;

pub(crate) fn too_many_rounds() -> RpcError {
    RpcError::internal(format_args!("the upstream still answered input_required after {ROUNDS} rounds"))
}

/// One member of `inputRequests`.
struct InputRequest {
    key: Json,
    method: String,
    params: Fields,
}

/// The `inputResponses` for the next leg, if `asked` has any requests.
pub(crate) async fn gather_input(client: &Client, asked: &Fields) -> Result<Option<Json>, RpcError> {
    let Some(requests) = asked.get(Key::InputRequests).cloned() else { return Ok(None) };
    let requests = Effort::scanning(3 * requests.len()).spend(move || input_requests(&requests)).await;
    if requests.len() > MAX_QUESTIONS_A_ROUND {
        return Err(RpcError::internal(format_args!(
            "the upstream asked over {MAX_QUESTIONS_A_ROUND} questions at once"
        )));
    }
    let mut answers = Vec::new();
    for InputRequest { key, method, params } in requests {
        let answer = client.ask(&method, params, &client.cancelled, async |_| {}).await.map_err(|error| {
            let cause = error.message();
            let cause = cause.trim_start_matches("reeflex-mcp: ");
            RpcError::invalid_request(format!(
                "the upstream answered input_required, and this client gave no input: {cause}"
            ))
        })?;
        answers.push((key, answer));
    }
    let mut out = JsonWriter::default();
    out.object(|out| answers.iter().for_each(|(key, answer)| out.same_key(key.view()).value(answer.to_json().view())));
    Ok(Some(out.finish_within(&FROM_CLIENTS)))
}

fn input_requests(requests: &Json) -> Vec<InputRequest> {
    let read = |(key, request): (JsonRef<'_>, JsonRef<'_>)| InputRequest {
        key: key.into(),
        method: request.get("method").and_then(JsonRef::as_text).unwrap_or_default().into_owned(),
        params: request.get("params").and_then(|params| Fields::of(&requests.part(params))).unwrap_or_default(),
    };
    requests.view().members().take(MAX_QUESTIONS_A_ROUND + 1).map(read).collect()
}
