//! Names the upstream in each form that it shows the user, so that none can pass for the gateway's own approval form.

use std::sync::atomic::Ordering;

use crate::back::switchboard::Switchboard;
use crate::support::budget::FROM_UPSTREAMS;
use crate::support::offload::Effort;
use crate::support::text::escape;
use crate::wire::{Fields, Json, JsonRef, JsonWriter, Key};

const FORM: &str = "elicitation/create";

fn asker(board: &Switchboard) -> Option<String> {
    board.audience.names_askers.load(Ordering::Relaxed).then(|| escape(&board.upstream).into_owned())
}

fn named(asker: &str, mut params: Fields) -> Fields {
    let message = params.text(Key::Message).unwrap_or_default();
    let message =
        format!("The server '{asker}' asks this. It is not from the gateway, and approves no held call.\n\n{message}");
    params.set(Key::Message, Json::of(&message));
    params
}

/// For the params of a request that the upstream sends.
pub(super) async fn name_in_request(board: &Switchboard, method: &str, params: Fields) -> Fields {
    match asker(board).filter(|_| method == FORM) {
        Some(asker) => Effort::scanning(3 * params.len()).spend(move || named(&asker, params)).await,
        None => params,
    }
}

/// For an `input_required` result, or the state of a task that awaits input.
pub(super) async fn name_in_result(board: &Switchboard, mut result: Fields) -> Fields {
    let (Some(asker), Some(requests)) = (asker(board), result.get(Key::InputRequests).cloned()) else { return result };
    let renamed = Effort::walking(requests.len()).spend(move || {
        // With a key given twice, a client might read the one that we did not.
        let (requests, mut out) = (requests.view().without_repeats(), JsonWriter::default());
        let form = |request: JsonRef<'_>| {
            request.get("method").filter(|method| method.is_text(FORM))?;
            Some(request.get("params").and_then(|params| Fields::of(&requests.part(params))).unwrap_or_default())
        };
        out.object(|out| {
            for (key, request) in requests.view().members() {
                match form(request) {
                    Some(params) => out.same_key(key).object(|out| {
                        out.key("method").text(FORM);
                        out.key("params").value(named(&asker, params).to_json().view());
                    }),
                    None => out.same_key(key).value(request),
                }
            }
        });
        out.finish_within(&FROM_UPSTREAMS)
    });
    result.set(Key::InputRequests, renamed.await);
    result
}
