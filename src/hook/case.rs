//! One call on its way through the hook, and all that is known about it so far.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::model::{CallToolRequestParams, RequestMetaObject};
use tokio::task::JoinHandle;

use super::envelope;
use crate::classify::Class;
use crate::decision::{Agent, CoreError, Decision, Envelope, Mode};
use crate::model::{Mask, RoutedCall};

type Observation = JoinHandle<(Envelope, Result<Decision, CoreError>, Duration)>;

pub(crate) struct Case {
    pub class: Class,
    pub envelope: Envelope,
    pub(super) tool: Arc<str>,
    /// Moves into the permit.
    pub(super) params: Option<CallToolRequestParams>,
    /// The hold that the caller says this call is a retry of.
    pub(super) named_hold: Option<String>,
    pub(super) decision: Option<Decision>,
    /// In observe mode, the decision that is still on its way, or why none came.
    pub(super) observation: Option<Observation>,
    pub(super) core_error: Option<CoreError>,
    /// In observe mode, the guard that enforce would refuse it by.
    pub(super) would_refuse: Option<String>,
    pub(super) audit_in_full: bool,
    pub(super) mask: Option<Mask>,
    pub(super) dispatched_at: Option<Instant>,
    pub(super) core_time: Duration,
    pub(super) upstream_time: Duration,
}

impl Case {
    /// Classifies the call and describes it for core.
    pub(crate) fn open(call: RoutedCall, agent: &Agent, meta: &RequestMetaObject, mode: Mode) -> Self {
        let no_arguments = serde_json::Map::new();
        let arguments = call.params.arguments.as_ref().unwrap_or(&no_arguments);
        let class = call.classifier.classify(&call.params.name, arguments);
        let mode = if class.guards.observe_only { Mode::Observe } else { mode };
        Self {
            envelope: envelope::build(&call, arguments, &class, agent, mode, meta.get_traceparent()),
            class,
            tool: call.full_name,
            params: Some(call.params),
            named_hold: meta.get("hold_id").and_then(|id| id.as_str()).filter(|id| !id.is_empty()).map(str::to_owned),
            decision: None,
            observation: None,
            core_error: None,
            would_refuse: None,
            audit_in_full: false,
            mask: None,
            dispatched_at: None,
            core_time: Duration::ZERO,
            upstream_time: Duration::ZERO,
        }
    }

    /// Waits for the decision that runs beside an observed call.
    pub(super) async fn observed(&mut self) {
        let Some(observation) = &mut self.observation else { return };
        if let Ok((signed, decision, core_time)) = observation.await {
            (self.envelope, self.core_time) = (signed, core_time);
            match decision {
                Ok(decision) => self.decision = Some(decision),
                Err(error) => self.core_error = Some(error),
            }
        }
        self.observation = None;
    }
}
