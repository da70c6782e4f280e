//! Why a client cancelled its latest requests, for their upstreams to hear.

use std::collections::VecDeque;

use parking_lot::Mutex;
use rmcp::model::RequestId;

use crate::support::text::clip;

/// A reason is needed only for a moment, and every session may keep this much.
const KEPT: usize = 16;
const REASON_BYTES: usize = 512;

#[derive(Default)]
pub(crate) struct CancelReasons(Mutex<VecDeque<(RequestId, String)>>);

impl CancelReasons {
    pub(crate) fn note(&self, request: RequestId, reason: &str) {
        if matches!(&request, RequestId::String(id) if id.len() > REASON_BYTES) {
            return;
        }
        let mut reasons = self.0.lock();
        reasons.push_front((request, clip(reason, REASON_BYTES).to_owned()));
        reasons.truncate(KEPT);
    }

    pub(crate) fn of(&self, request: &RequestId) -> Option<String> {
        self.0.lock().iter().find(|(id, _)| id == request).map(|(_, reason)| reason.clone())
    }
}
