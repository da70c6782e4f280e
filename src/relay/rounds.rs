//! Lets a legacy client answer a modern upstream's `input_required`, by way of server requests.

use rmcp::ErrorData;
use rmcp::model::{InputRequiredResult, InputResponses};
use serde_json::json;

use crate::model::Client;
use crate::wire::verbatim;

pub(crate) const MAX_ROUNDS: usize = 10;

pub(crate) fn too_many_rounds() -> ErrorData {
    ErrorData::internal_error(
        format!("reeflex-mcp: the upstream still answered input_required after {MAX_ROUNDS} rounds"),
        None,
    )
}

pub(crate) async fn gather_input(
    client: &Client,
    asked: &InputRequiredResult,
) -> Result<Option<InputResponses>, ErrorData> {
    let asked = verbatim::fields_of(asked).unwrap_or_default();
    let Some(requests) = asked["inputRequests"].as_object() else { return Ok(None) };
    let mut answers = InputResponses::new();
    for (key, request) in requests {
        let params = request.get("params").cloned();
        let answer = client
            .ask(request["method"].as_str().unwrap_or_default(), params, None, &client.cancelled)
            .await
            .map_err(|error| {
                let cause = error.message.trim_start_matches("reeflex-mcp: ");
                ErrorData::invalid_request(
                    format!(
                        "reeflex-mcp: the upstream answered input_required, and this client gave no input: {cause}"
                    ),
                    None,
                )
            })?;
        answers.insert(key.clone(), json!(answer));
    }
    Ok(Some(answers))
}
