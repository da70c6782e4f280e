//! What a request leaves behind at the front: its span, and the audit record of a resource or a prompt.
//!
//! The hook records tool calls, and adds their decision and their upstream to the span.

use crate::audit::{Outcome, Reading};
use crate::decision::Verb;
use crate::hook::is_traceparent;
use crate::model::{Caller, Client};
use crate::runtime::Runtime;
use crate::support::masking::excerpt;
use crate::traces::Span;
use crate::wire::{Answer, Fields, Json, Key};

const MAX_SPAN_NAME_BYTES: usize = 128;
const MAX_RECORDED_BYTES: usize = 1024;

pub(super) struct Evidence {
    span: Option<Span>,
    /// The method, and the masked name or URI.
    reading: Option<(&'static str, String)>,
}

impl Evidence {
    /// `None` for the usual request, which leaves nothing here. A traced one goes on under our span, by its `meta`.
    pub(super) fn begin(runtime: &Runtime, method: &str, params: &Fields, meta: &mut Fields) -> Option<Box<Self>> {
        let reading = match method {
            "tools/call" => None,
            "prompts/get" => Some(("prompts/get", Key::Name)),
            "resources/read" => Some(("resources/read", Key::Uri)),
            _ => return None,
        };
        let reading = reading.filter(|_| runtime.snapshot().hook.journal.audit.is_some());
        let reading = reading
            .and_then(|(method, key)| Some((method, excerpt(&params.text(key)?, MAX_RECORDED_BYTES).into_owned())));
        let span = runtime.traces().map(|traces| {
            // A URI is as good as an argument, so it stays out of the span.
            let name = params.text(Key::Name).filter(|_| method != "resources/read");
            let name = name.as_deref().map(|name| excerpt(name, MAX_SPAN_NAME_BYTES));
            let title = name.as_ref().map_or_else(|| method.to_owned(), |name| format!("{method} {name}"));
            let mut span = traces.of_request(title, meta.text(Key::Traceparent).as_deref());
            span.set("mcp.method.name", method);
            span.set(if method == "tools/call" { "gen_ai.tool.name" } else { "gen_ai.prompt.name" }, name.as_deref());
            meta.set(Key::Traceparent, Json::of(&span.traceparent()));
            span
        });
        (span.is_some() || reading.is_some()).then(|| Box::new(Self { span, reading }))
    }

    pub(super) async fn end(self: Box<Self>, runtime: &Runtime, caller: &Caller, client: &Client, answer: &Answer) {
        if let Some((method, name)) = &self.reading {
            record(runtime, caller, client, (method, name), answer).await;
        }
        let Some(mut span) = self.span else { return };
        span.set("reeflex.agent.id", caller.agent.id.as_str());
        match answer {
            Err(error) => span.fail(&error.code.0.to_string()),
            Ok(result) if result.is_tool_error() => span.fail("tool_error"),
            Ok(_) => {}
        }
    }
}

async fn record(runtime: &Runtime, caller: &Caller, client: &Client, read: (&'static str, &str), answer: &Answer) {
    let (snapshot, upstream) = (runtime.snapshot(), client.relayed_to.lock().clone());
    let Some(audit) = &snapshot.hook.journal.audit else { return };
    // What an upstream says is never recorded, so only a refusal of our own has a detail.
    let (outcome, refusal) = match answer {
        Ok(result) if result.asks_for_input() => (Outcome::InputRequired, None),
        Ok(_) => (Outcome::Completed, None),
        Err(_) if client.cancelled.is_cancelled() => (Outcome::Cancelled, None),
        Err(_) if upstream.is_some() => (Outcome::UpstreamError, None),
        Err(error) => (Outcome::GuardRefused, error.details.text(Key::Message)),
    };
    let traceparent = client.meta.text(Key::Traceparent).filter(|text| is_traceparent(text));
    let reading = Reading {
        agent: &caller.agent,
        mode: snapshot.config.mode,
        method: read.0,
        tool: read.1,
        upstream: upstream.as_ref().map(|upstream| upstream.name.as_str()),
        environment: upstream.as_ref().map(|upstream| upstream.target.environment),
        verb: Verb::Read,
        traceparent: traceparent.as_deref(),
        outcome,
        detail: refusal.as_deref().map(|refusal| excerpt(refusal, MAX_RECORDED_BYTES)),
    };
    audit.append_reading(&reading).await;
}
