//! A running gateway's answers to `reload`, `enforce`, `status`, `login` and `logout`.

use std::sync::Arc;

use tokio::sync::mpsc::Receiver;

use crate::cli::shared::cores::CoreReport;
use crate::lifecycle::running::{FailedUpstream, ReloadAnswer};
use crate::registry::{Question, Request};
use crate::runtime::Runtime;
use crate::support::error::Result;
use crate::support::masking::masked;
use crate::support::spawn::spawn;

/// Never returns. Each request has a task of its own, since a reload may wait long for a new upstream.
pub(super) async fn answer_requests(requests: &mut Receiver<Request>, runtime: &Arc<Runtime>) {
    while let Some(request) = requests.recv().await {
        let runtime = runtime.clone();
        spawn(async move {
            match request.question {
                Question::Reload => request.answer(reload(&runtime).await).await,
                Question::Status => request.answer(Ok(core_report(&runtime).await)).await,
                Question::SignIns => {
                    runtime.follow_sign_ins().await;
                    request.answer(Ok(())).await;
                }
            }
        });
    }
    std::future::pending().await
}

async fn reload(runtime: &Runtime) -> Result<ReloadAnswer> {
    let report = runtime.reload().await?;
    let failed =
        report.failed.into_iter().map(|(name, error)| FailedUpstream { name, error: masked(&error).to_string() });
    Ok(ReloadAnswer {
        added: report.added,
        removed: report.removed,
        failed: failed.collect(),
        weakened: report.weakened,
    })
}

async fn core_report(runtime: &Runtime) -> CoreReport {
    let snapshot = runtime.snapshot();
    // Callers that authenticate have a session each.
    let session = snapshot.access.identify(None).await.ok().map(|caller| caller.agent.session_id.clone());
    CoreReport::take(&snapshot.config.core, &snapshot.config.local_core, snapshot.config.state_dir(), session).await
}
