//! Every answer other than a 200, with reeflex-core's status and error code.

use crate::decision::CoreError;

#[derive(Debug, Clone)]
pub(super) struct Refusal {
    pub status: u16,
    pub code: &'static str,
    pub reason: String,
}

impl Refusal {
    pub(super) fn new(status: u16, code: &'static str, reason: impl Into<String>) -> Self {
        Self { status, code, reason: reason.into() }
    }

    pub(super) fn invalid_envelope(reason: impl Into<String>) -> Self {
        Self::new(400, "invalid_envelope", reason)
    }

    pub(super) fn database(cause: impl std::fmt::Display) -> Self {
        Self::new(500, "internal_error", format!("the bundled core's database failed: {cause}"))
    }

    /// The core's own fault, not the caller's.
    pub(super) fn is_internal(&self) -> bool {
        self.status >= 500
    }
}

impl From<Refusal> for CoreError {
    fn from(refusal: Refusal) -> Self {
        if refusal.is_internal() {
            return Self::Unreachable(refusal.reason);
        }
        Self::Refused { status: refusal.status, detail: format!("{}: {}", refusal.code, refusal.reason) }
    }
}
