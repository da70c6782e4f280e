//! A second connection to an HTTP server that speaks both eras, so that each client meets it in its own.
//!
//! Such a server may list other tools in each era, and asks its questions in a different way.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::supervisor::{Serves, Supervision};
use crate::back::connection::greeting::may_speak_both_eras;
use crate::back::upstream::Upstream;
use crate::config::{Protocol, UpstreamConfig};

impl Upstream {
    /// Starts it, the first time that it is asked for. `None` if there can be none.
    pub(in crate::back) fn twin(&self, supervision: &Arc<Supervision>) -> Option<Arc<Self>> {
        if self.transport.is_process() || self.per_caller().is_some() || self.is_pinned.load(Ordering::Relaxed) {
            return None;
        }
        let may_have_one = self.config.protocol == Protocol::Auto
            && self.transport.carries_modern()
            && self.current().is_ok_and(|connection| may_speak_both_eras(&connection.info));
        let mut twin = self.twin.lock();
        if twin.is_none() && may_have_one {
            let config = Arc::new(UpstreamConfig { protocol: Protocol::Modern, ..UpstreamConfig::clone(&self.config) });
            let upstream =
                Self::new(config, self.transport.fork(None), self.audience.clone(), self.retired.child_token());
            *twin = Some(supervision.spawn(upstream, Serves::ModernClients));
        }
        twin.clone()
    }

    /// A server that has come back may be a newer one.
    pub(super) fn forget_failed_twin(&self) {
        self.twin.lock().take_if(|twin| !twin.is_starting() && twin.info().is_none()).inspect(|twin| twin.retire());
    }

    /// For when the sign-in that it was made with has changed.
    pub(super) fn retire_twin(&self) {
        self.twin.lock().take().inspect(|twin| twin.retire());
    }

    /// Whether it has been up, and is not known to be down.
    pub(in crate::back) fn is_in_service(&self) -> bool {
        let status = self.status.borrow();
        status.info.is_some() && !status.phase.is_down()
    }
}
