//! An obligation that a program which embeds the gateway has added.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::BoxFuture;
use serde_json::Value;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::obligation::{Obligation, Setting, Stage};
use crate::decision::Envelope;
use crate::hook::{Case, Refusal};

const HANDLER_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) type Handler = Arc<dyn Fn(ObligedCall) -> BoxFuture<'static, Result<(), String>> + Send + Sync>;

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

pub(super) struct Handled {
    pub name: String,
    pub handler: Handler,
}

#[async_trait]
impl Obligation for Handled {
    fn name(&self) -> &str {
        &self.name
    }

    fn stage(&self) -> Stage {
        Stage::Act
    }

    /// In a task of its own, so that a handler that panics or hangs only blocks its call.
    async fn honour(&self, case: &Case, _: Setting<'_>) -> Result<(), Refusal> {
        let decision_id = case.decision.as_ref().and_then(|decision| decision.decision_id.clone());
        let (handler, call) = (self.handler.clone(), ObligedCall { envelope: case.envelope.clone(), decision_id });
        let running = AbortOnDropHandle::new(tokio::spawn(async move { handler(call).await }));
        let outcome = match timeout(HANDLER_TIMEOUT, running).await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(_)) => Err("its handler panicked".into()),
            Err(_) => Err(format!("its handler took over {} seconds", HANDLER_TIMEOUT.as_secs())),
        };
        outcome.map_err(|reason| Refusal::failed_obligation(&self.name, &reason))
    }
}
