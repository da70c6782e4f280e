//! An obligation that a program which embeds the gateway has added.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::BoxFuture;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::obligation::{Obligation, Setting, Stage};
use super::obliged_call::ObligedCall;
use crate::hook::{Case, Refusal};
use crate::support::spawn::spawn;

const HANDLER_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) type Handler = Arc<dyn Fn(ObligedCall) -> BoxFuture<'static, Result<(), String>> + Send + Sync>;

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
        let (handler, call) = (self.handler.clone(), ObligedCall::of(&case.envelope, decision_id));
        let running = AbortOnDropHandle::new(spawn(async move { handler(call).await }));
        let outcome = match timeout(HANDLER_TIMEOUT, running).await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(_)) => Err("its handler panicked".into()),
            Err(_) => Err(format!("its handler took over {} seconds", HANDLER_TIMEOUT.as_secs())),
        };
        outcome.map_err(|reason| Refusal::failed_obligation(&self.name, &reason))
    }
}
