//! The governed call, from top to bottom.

use std::sync::Arc;

use crate::back::{PlaceInOrder, Ticket};
use crate::hook::{Case, Ending, Resumption};
use crate::model::{Caller, Client, ToolCall};
use crate::runtime::{Pass, Runtime};

/// One pass through the gateway. `waiting` makes another when the call's hold has been decided.
pub(crate) async fn call_tool(
    runtime: &Runtime,
    caller: &Caller,
    client: &Arc<Client>,
    call: ToolCall,
    resumption: Resumption,
) -> Pass {
    // Admit. A stop takes effect here, before it has waited for anything, and has slots of its own.
    let (stop, urgency) = runtime.apply_if_stop(&call, caller);
    if let Resumption::Refused(refusal) = resumption {
        return runtime.snapshot().turn_away(refusal, &call, caller).await;
    }
    let _slot = match runtime.admit_call(caller, urgency) {
        Ok(slot) => slot,
        Err(refusal) => return runtime.snapshot().turn_away(refusal, &call, caller).await,
    };

    // Route. From here one snapshot of the config serves the call, whatever is reloaded meanwhile.
    let (snapshot, route) = match runtime.route(&call.name, caller, client, urgency).await {
        (snapshot, Ok(route)) => (snapshot, route),
        (snapshot, Err(refusal)) => return snapshot.turn_away(refusal, &call, caller).await,
    };
    let place = route.place(&call, snapshot.config.mode);
    let spare = (route.may_report_a_change() && !matches!(resumption, Resumption::Repeated)).then(|| call.clone());

    // Assess: classify the call, and match the rules.
    let scene = runtime.scene(&snapshot, caller, client, urgency).await;
    let mut case = Case::open(route.routed(call), &caller.agent, client, scene).await;
    let place = place.filter(|place| place.is_needed_for(case.class.verb));
    let ticket = place.as_ref().map(PlaceInOrder::ticket);
    case.bind_to(route.destination()).await;
    let note = case.resume(resumption);

    // Govern: apply the guards, ask core, honour its obligations. Only the permit from that can run the call, once.
    let ending = match snapshot.hook.govern(&mut case, &client.cancelled, Ticket::overtaken(ticket.as_ref())).await {
        Ok(permit) => route.dispatch(permit, client, ticket.as_ref()).await,
        Err(refusal) => Ending::Refused(refusal.noting(note)),
    };
    drop((place, stop));

    // Finish: tell people of a hold, then redact, add the ids, log and record.
    let hold_id = ending.hold_id().inspect(|_| runtime.announce_hold(&snapshot, &case));
    let spare = spare.filter(|_| ending.is_of_a_changed_tool());
    let answer = snapshot.hook.finish(case, ending).await;
    match spare {
        // It did not run, and the tool as it now is needs a decision of its own.
        Some(call) => Box::pin(call_tool(runtime, caller, client, call, Resumption::Repeated)).await,
        None => Pass { answer, hold_id, ticket },
    }
}
