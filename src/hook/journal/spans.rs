//! The two spans under a traced call: the decision, and the time in the upstream.

use crate::audit::Outcome;
use crate::hook::Case;
use crate::traces::Traces;

pub(super) fn begin_decision(traces: &Traces, case: &mut Case) {
    case.decision_span = Some(traces.of_step("decision".into(), case.envelope.context.traceparent.as_deref()));
}

pub(super) fn begin_upstream(traces: &Traces, case: &mut Case) {
    let params = &case.envelope.params;
    let mut span =
        traces.of_step(format!("upstream {}", params.upstream), case.envelope.context.traceparent.as_deref());
    span.set("mcp.method.name", "tools/call");
    span.set("gen_ai.tool.name", params.tool_name.as_str());
    span.set("reeflex.upstream", params.upstream.as_str());
    if let Some(call) = &mut case.call {
        call.traceparent = Some(span.traceparent());
    }
    case.upstream_span = Some(span);
}

/// Core's reason is left out, because a policy may quote arguments in it.
pub(super) fn end(case: &mut Case, verdict: &str, rule: &str, outcome: Outcome) {
    if let Some(mut span) = case.decision_span.take() {
        let decision = case.decision.as_ref();
        let hold_id = decision.and_then(|it| it.hold_id.as_deref()).or(case.envelope.approval.hold_id.as_deref());
        span.set("reeflex.mode", case.envelope.context.mode.as_str());
        span.set("reeflex.verb", case.class.verb.as_str());
        span.set("reeflex.environment", case.envelope.standing().1.as_str());
        span.set("reeflex.verdict", verdict);
        span.set("reeflex.rule", rule);
        span.set("reeflex.outcome", outcome.as_str());
        span.set("reeflex.decision_id", decision.and_then(|it| it.decision_id.as_deref()));
        span.set("reeflex.hold_id", hold_id);
        span.set("reeflex.correlation_id", case.envelope.meta.nonce.as_str());
        if verdict == "error" {
            span.fail(Outcome::CoreUnavailable.as_str());
        }
        span.end_after(case.core_time);
    }
    if let Some(mut span) = case.upstream_span.take() {
        use Outcome::{Cancelled, TimedOut, ToolError, Unknown, UpstreamError};
        if matches!(outcome, ToolError | UpstreamError | TimedOut | Unknown | Cancelled) {
            span.fail(outcome.as_str());
        }
        span.end_after(case.upstream_time);
    }
}
