//! What must be done before an allowed call runs. What cannot be done blocks the call.

pub(super) mod rate_limit;
mod redact;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use indexmap::IndexSet;
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use super::{Case, Hook, Refusal};
use crate::decision::obligation::{AUDIT_FULL, BUILT_IN, RATE_LIMIT, REDACT_PII};
use crate::decision::{Envelope, Mode, Verdict};
use crate::hook::obligations::redact::redact_result;
use crate::support::error::{Error, Result};

const HANDLER_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) type Handler = Arc<dyn Fn(ObligedCall) -> BoxFuture<'static, Result<(), String>> + Send + Sync>;

/// The obligations that a program has added, by exact name.
#[derive(Default)]
pub(crate) struct Handlers(HashMap<String, Handler>);

impl Handlers {
    pub(crate) fn new(named: Vec<(String, Handler)>) -> Result<Self> {
        let mut handlers = HashMap::new();
        for (name, handler) in named {
            if BUILT_IN.contains(&name.as_str()) || handlers.insert(name.clone(), handler).is_some() {
                return Err(Error::new(format!("the obligation '{name}' already has a handler")));
            }
        }
        Ok(Self(handlers))
    }
}

/// An allowed call, as an obligation handler sees it just before it runs.
#[derive(Debug, Clone)]
pub struct ObligedCall {
    envelope: Envelope,
    decision_id: Option<String>,
}

impl ObligedCall {
    /// The upstream's name in the config.
    pub fn upstream(&self) -> &str {
        &self.envelope.params.upstream
    }

    /// The upstream's own name for the tool.
    pub fn tool(&self) -> &str {
        &self.envelope.params.tool_name
    }

    /// The copy of the arguments that core saw: secrets masked, and shortened past 32 KiB.
    pub fn arguments(&self) -> &Value {
        &self.envelope.params.arguments
    }

    /// The identity that the call's budgets belong to.
    pub fn session_id(&self) -> &str {
        &self.envelope.agent.session_id
    }

    /// The id of the decision that allowed the call, unless core is too old to give one.
    pub fn decision_id(&self) -> Option<&str> {
        self.decision_id.as_deref()
    }
}

impl Hook {
    /// Whatever may refuse goes before whatever leaves a trace.
    pub(super) async fn honour(&self, obligations: Vec<String>, case: &mut Case) -> Result<(), Refusal> {
        if obligations.is_empty() {
            return Ok(());
        }
        let obligations: IndexSet<_> = obligations.iter().map(String::as_str).collect();
        let handlers = &self.memory.handlers.0;
        if let Some(unknown) =
            obligations.iter().find(|name| !BUILT_IN.contains(name) && !handlers.contains_key(**name))
        {
            return Err(Refusal::unsupported_obligation(unknown));
        }
        case.audit_in_full = obligations.contains(AUDIT_FULL);
        if obligations.contains(RATE_LIMIT) {
            self.limit_rate(case)?;
        }
        for (name, handler) in obligations.iter().filter_map(|name| handlers.get_key_value(*name)) {
            run_handler(handler, case).await.map_err(|reason| Refusal::failed_obligation(name, &reason))?;
        }
        if obligations.contains(REDACT_PII) {
            case.mask = Some(redact_result);
        }
        if case.audit_in_full {
            self.journal
                .record_in_full(case)
                .await
                .map_err(|error| Refusal::failed_obligation(AUDIT_FULL, &error.to_string()))?;
        }
        Ok(())
    }

    /// Notes an observed call that enforce would refuse for want of a rate, which no report could tell later.
    pub(super) fn foresee_obligations(&self, case: &mut Case) {
        let allowed = case.decision.as_ref().filter(|decision| decision.verdict == Verdict::Allow);
        let needs_rate = allowed.is_some_and(|decision| decision.obligations.iter().any(|name| name == RATE_LIMIT));
        if needs_rate && self.rate_limit_per_minute.is_none() && case.envelope.context.mode == Mode::Observe {
            case.would_refuse.get_or_insert_with(|| RATE_LIMIT.into());
        }
    }

    fn limit_rate(&self, case: &Case) -> Result<(), Refusal> {
        let Some(per_minute) = self.rate_limit_per_minute else {
            return Err(Refusal::failed_obligation(
                RATE_LIMIT,
                "the config does not set obligations.rate_limit.per_minute",
            ));
        };
        self.memory
            .rates
            .admit(&case.envelope.agent.session_id, per_minute)
            .map_err(|wait| Refusal::over_rate(per_minute, wait))
    }
}

/// In a task of its own, so that a handler that panics or hangs only blocks its call.
async fn run_handler(handler: &Handler, case: &Case) -> Result<(), String> {
    let decision_id = case.decision.as_ref().and_then(|decision| decision.decision_id.clone());
    let (handler, call) = (handler.clone(), ObligedCall { envelope: case.envelope.clone(), decision_id });
    match tokio::time::timeout(
        HANDLER_TIMEOUT,
        AbortOnDropHandle::new(tokio::spawn(async move { handler(call).await })),
    )
    .await
    {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => Err("its handler panicked".into()),
        Err(_) => Err(format!("its handler took over {} seconds", HANDLER_TIMEOUT.as_secs())),
    }
}
