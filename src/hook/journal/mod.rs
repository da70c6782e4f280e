//! Leaves each call's evidence: one log line, the metrics, its spans, and its audit records.

mod spans;

use std::fmt;
use std::sync::Arc;

use super::Case;
use crate::audit::{AuditLog, Outcome, Record};
use crate::decision::{Agent, Mode, Verb};
use crate::support::error::Result;
use crate::support::masking::excerpt;
use crate::support::metrics::Metrics;
use crate::traces::Traces;

pub(crate) struct Journal {
    pub audit: Option<Arc<AuditLog>>,
    pub metrics: Arc<Metrics>,
    pub traces: Option<Arc<Traces>>,
    /// `audit.arguments`.
    pub keeps_arguments: bool,
}

fn record<'a>(case: &'a Case, outcome: Outcome, detail: Option<&'a str>) -> Record<'a> {
    Record {
        envelope: &case.envelope,
        full_name: &case.tool,
        decision: case.decision.as_ref(),
        outcome,
        detail,
        would_refuse: case.would_refuse.as_deref(),
        exempt_under: case.exempt_under,
        is_decided_in_chat: case.is_decided_in_chat,
        facts: case.facts,
        causes: &case.causes,
        workspace: &case.workspace.roots,
        with_arguments: case.audit_in_full,
        core_time: case.core_time,
        upstream_time: case.upstream_time,
    }
}

fn decision_id(case: &Case) -> &str {
    case.decision.as_ref().and_then(|decision| decision.decision_id.as_deref()).unwrap_or("none")
}

fn deciding_rule(case: &Case) -> &str {
    case.deciding_rule().unwrap_or("none")
}

impl Journal {
    /// The call is about to be decided.
    pub(super) fn open(&self, case: &mut Case) {
        if let Some(traces) = &self.traces {
            spans::begin_decision(traces, case);
        }
    }

    /// The call is about to be sent. A change is recorded first, so that it leaves a trace even if we are killed.
    pub(super) async fn dispatching(&self, case: &mut Case) {
        // `audit:full` has written this record already.
        if let Some(audit) = self.audit.as_ref().filter(|_| case.class.verb != Verb::Read && !case.audit_in_full) {
            let record = Record { with_arguments: self.keeps_arguments, ..record(case, Outcome::Dispatching, None) };
            audit.append(&record).await;
        }
        if let Some(traces) = &self.traces {
            spans::begin_upstream(traces, case);
        }
    }

    /// `audit:full`: on disk before the tool runs, or in the log if there is no audit file.
    pub(super) async fn record_in_full(&self, case: &Case) -> Result<()> {
        let (tool, decision_id) = (&case.tool, decision_id(case));
        match &self.audit {
            Some(audit) => {
                audit.append_durably(&record(case, Outcome::Dispatching, None)).await?;
                tracing::info!("OBLIGATION 'audit:full' honored for '{tool}' decision_id={decision_id}");
            }
            None => {
                let record = record(case, Outcome::Dispatching, None).to_json();
                tracing::info!(
                    "OBLIGATION 'audit:full' honored for '{tool}' decision_id={decision_id} record={record}"
                );
            }
        }
        Ok(())
    }

    /// Waits 100 ms at most, for the audit file.
    pub(super) async fn close(&self, case: &mut Case, outcome: Outcome, detail: Option<&str>) {
        let core_error = case.core_error.as_ref().map(ToString::to_string);
        let detail = detail.or(core_error.as_deref());
        let verdict = match (&case.decision, outcome) {
            // Core words "still held" as a deny.
            (_, Outcome::Held) => "require_approval",
            (Some(decision), _) => decision.verdict.as_str(),
            (None, Outcome::GuardRefused | Outcome::Denied | Outcome::Cancelled) => "refused",
            (None, _) => "error",
        };
        log(case, verdict, outcome, detail);
        if self.traces.is_some() {
            let rule = deciding_rule(case).to_owned();
            spans::end(case, verdict, &rule, outcome);
        }
        let asked_core = Some(case.core_time).filter(|time| !time.is_zero());
        self.metrics.count_call(
            &case.envelope.params.upstream,
            verdict,
            asked_core,
            case.dispatched_at.map(|_| case.upstream_time),
        );
        if let Some(audit) = &self.audit {
            let with_arguments = self.keeps_arguments || case.audit_in_full;
            audit.append(&Record { with_arguments, ..record(case, outcome, detail) }).await;
        }
    }

    /// For a call that has no envelope, and so no class.
    pub(super) async fn turned_away(&self, agent: &Agent, mode: Mode, tool: &str, outcome: &'static str, detail: &str) {
        let tool = &*excerpt(tool, 256);
        tracing::info!(tool, verdict = "refused", "refused '{tool}' before any decision: {detail}");
        self.metrics.count_unrouted();
        if let Some(audit) = &self.audit {
            audit.append_unrouted(agent, mode, tool, outcome, detail).await;
        }
    }
}

fn log(case: &Case, verdict: &str, outcome: Outcome, detail: Option<&str>) {
    let (tool, tier, verb, mode) =
        (&*case.tool, case.class.source.as_str(), case.class.verb.as_str(), case.envelope.context.mode);
    let (decision_id, rule, outcome) = (decision_id(case), deciding_rule(case), outcome.as_str());
    let (lead, action) = match mode {
        Mode::Observe if case.decision.is_some() => ("observe: would-", " -- forwarding"),
        _ => ("verdict=", ""),
    };
    let detail = fmt::from_fn(|line| detail.map_or(Ok(()), |detail| write!(line, " ({detail})")));
    tracing::info!(
        tool,
        upstream = case.envelope.params.upstream,
        tier,
        verb,
        mode = mode.as_str(),
        verdict,
        rule,
        decision_id,
        outcome,
        session_id = case.envelope.agent.session_id,
        traceparent = case.envelope.context.traceparent,
        "classified '{tool}' via '{tier}' -> verb='{verb}' {lead}{verdict} decision_id={decision_id} rule={rule}{action} outcome={outcome}{detail}"
    );
    if let Some(error) = &case.core_error {
        tracing::warn!("observe mode -- reeflex-core unreachable/error, so '{tool}' was forwarded undecided: {error}");
    }
    if let Some(decision) =
        case.decision.as_ref().filter(|decision| mode == Mode::Observe && !decision.obligations.is_empty())
    {
        tracing::info!("observe mode -- would-honor obligation(s) for '{tool}': {}", decision.obligations.join(", "));
    }
}
