//! The governed call, from top to bottom.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse};

use crate::hook::{Case, Refusal};
use crate::model::{Caller, Client};
use crate::runtime::Runtime;

pub(crate) async fn call_tool(
    runtime: &Runtime,
    caller: &Caller,
    client: &Arc<Client>,
    params: CallToolRequestParams,
) -> Result<CallToolResponse, ErrorData> {
    // One version of the config serves the whole call, whatever is reloaded meanwhile.
    let snapshot = runtime.snapshot();
    let (hook, mode) = (&snapshot.hook, snapshot.config.mode);
    let turn_away = |refusal| Ok(hook.turn_away(refusal, &params.name, &caller.agent, mode));
    let _slot = match runtime.admit() {
        Ok(slot) => slot,
        Err(refusal) => return turn_away(refusal),
    };

    // Route. A tool that cannot run is refused here, so that it spends no budget or approval.
    let route = match snapshot.upstreams.route(&params.name, &caller.tools).await {
        Ok(route) => route,
        Err(reason) => return turn_away(Refusal::unroutable(&params.name, reason)),
    };

    // Govern: classify, apply the guards, ask core, honour its obligations.
    let mut case = Case::open(route.routed(params), &caller.agent, &client.meta, mode);
    let ruling = hook.govern(&mut case, &client.cancelled).await;

    // Dispatch. Nothing runs without a permit, and a permit is spent once.
    let ending = match ruling {
        Ok(permit) => Ok(route.dispatch(permit, client).await),
        Err(refusal) => Err(refusal),
    };

    // Finish: redact, add the ids, log and record.
    hook.finish(case, ending).await
}
