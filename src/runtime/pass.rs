//! The steps of `gateway.rs` that need the running gateway, and what one pass through it gives.

use std::sync::Arc;

use super::{Runtime, Snapshot};
use crate::back::{Need, PlaceInOrder, Route, Ticket, Urgency};
use crate::hook::{Case, Refusal};
use crate::model::{Caller, Client, ToolCall};
use crate::support::error::Result;
use crate::support::neighbours::CONSOLE_PORT;
use crate::wire::Answer;

pub(crate) struct Pass {
    pub answer: Answer,
    /// Set if the answer is that a person has yet to decide.
    pub hold_id: Option<String>,
    /// Set if a stop would cancel the call.
    pub ticket: Option<Ticket>,
}

impl Runtime {
    /// If the call is a stop, cancels the changes that came before it.
    pub(crate) fn apply_if_stop(&self, call: &ToolCall, caller: &Caller) -> (Option<PlaceInOrder>, Urgency) {
        let stop = self.snapshot().upstreams.apply_if_stop(call, &caller.tools);
        let urgency = if stop.is_some() { Urgency::Stop } else { Urgency::Ordinary };
        (stop, urgency)
    }

    /// With the snapshot in which the tool was looked for. One that cannot run is refused here, before core is asked, so
    /// that it spends no budget or approval.
    pub(crate) async fn route(
        &self,
        tool: &str,
        caller: &Caller,
        client: &Client,
        urgency: Urgency,
    ) -> (Arc<Snapshot>, Result<Route, Refusal>) {
        loop {
            let snapshot = self.snapshot();
            let upstreams = snapshot.upstreams.for_call(caller, client, Need::Tool(tool), urgency).await;
            match upstreams.route(tool, &caller.tools, client).await {
                // A reload may have replaced the upstream that the call was waiting for.
                Err(_) if !Arc::ptr_eq(&snapshot, &self.snapshot()) => {}
                route => return (snapshot, route.map_err(|reason| Refusal::unroutable(tool, reason))),
            }
        }
    }

    /// Notifies those whom `approvals.notify` names, if the call has just raised a hold.
    pub(crate) fn announce_hold(&self, snapshot: &Snapshot, case: &Case) {
        let console_port = self.presence.get().and_then(|presence| presence.console_port()).unwrap_or(CONSOLE_PORT);
        snapshot.notifier.tell(|| case.raised_hold(snapshot.hook.judge.core().now()), console_port);
    }
}

impl Snapshot {
    pub(crate) async fn turn_away(&self, refusal: Refusal, call: &ToolCall, caller: &Caller) -> Pass {
        let answer = self.hook.turn_away(refusal, call, &caller.agent, self.config.mode).await;
        Pass { answer, hold_id: None, ticket: None }
    }
}
