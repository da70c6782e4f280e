//! Lets a legacy client answer a modern upstream's `input_required`, by way of server requests.

use rmcp::ErrorData;
use rmcp::model::{InputRequiredResult, InputResponses};
use serde_json::{Value, json};

use crate::model::Client;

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
    let Some(requests) = &asked.input_requests else { return Ok(None) };
    let mut answers = InputResponses::new();
    for (key, request) in requests {
        let mut request = json!(request);
        let params = request.get_mut("params").map(Value::take);
        let answer = client
            .ask(request["method"].as_str().unwrap_or_default(), params, &client.cancelled)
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
