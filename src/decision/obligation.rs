//! The obligations for which a report has advice of its own.

pub(crate) const AUDIT_FULL: &str = "audit:full";
pub(crate) const RATE_LIMIT: &str = "rate_limit";
