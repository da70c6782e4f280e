//! Gets core's verdict on a call: signs its envelope, and sends it as a new call or as the retry of a hold.

use std::sync::Arc;
use std::time::Duration;

use super::driver::{Clearance, Driver};
use super::rejections::BINDS_WITHIN;
use super::tracker::HoldTracker;
use crate::audit::Signer;
use crate::decision::{Addition, Core, CoreError, Decision, Envelope};
use crate::hook::obligations::{Obligations, Setting};
use crate::hook::{Case, Refusal};
use crate::support::spawn::spawn;

pub(crate) struct Judge {
    tracker: Arc<HoldTracker>,
    signer: Arc<Signer>,
}

impl Judge {
    /// `earlier` had a core on the same holds.
    pub(crate) fn new(core: Arc<dyn Core>, timeout: Duration, signer: Arc<Signer>, earlier: Option<&Self>) -> Self {
        Self { tracker: Arc::new(HoldTracker::new(core, timeout, earlier.map(|earlier| &*earlier.tracker))), signer }
    }

    pub(crate) fn with_signer(&self, signer: Arc<Signer>) -> Self {
        Self { tracker: self.tracker.clone(), signer }
    }

    pub(crate) fn core(&self) -> &Arc<dyn Core> {
        &self.tracker.core
    }

    /// Bounds a wait behind other calls, each of which may be waiting for core.
    pub(in crate::hook) async fn queued<T>(&self, wait: impl Future<Output = T>) -> Result<T, Refusal> {
        self.tracker.queued(wait).await.map_err(|error| Refusal::core_failed(&error))
    }

    /// Learns, in the background, of the holds that earlier processes raised.
    pub(crate) fn start_learning_holds(&self) {
        let tracker = self.tracker.clone();
        spawn(async move {
            tracker.scanner.fill().await;
            tracker.rejections.learn_older_than(BINDS_WITHIN).await
        });
    }

    /// One decision, with no regard to holds.
    pub(crate) async fn ask(&self, envelope: &mut Envelope) -> Result<Decision, CoreError> {
        self.tracker.ask(envelope, &self.signer).await
    }

    /// The verdict in enforce mode: on the call as a retry if a hold covers it, and otherwise as a new call.
    pub(in crate::hook) async fn rule(
        &self,
        case: &mut Case,
        obligations: &Obligations,
        setting: Setting<'_>,
    ) -> Clearance {
        // A core that cannot count would let the call run on one approval, so no hold is raised there.
        if let Some((ruling, people)) = case.envelope.needs_several_approvers() {
            let capabilities = self.core().capabilities().await.map_err(|error| Refusal::core_failed(&error))?;
            if !capabilities.has(Addition::Approvers) {
                return Err(Refusal::approvers_not_counted(ruling, people));
            }
        }
        Driver::new(&self.tracker, &self.signer, obligations, setting, case).run().await
    }
}
