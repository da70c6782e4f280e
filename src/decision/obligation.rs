//! The obligations that the Reeflex specification names.

pub(crate) const AUDIT_FULL: &str = "audit:full";
pub(crate) const REDACT_PII: &str = "redact:pii";
pub(crate) const RATE_LIMIT: &str = "rate_limit";
pub(crate) const BUILT_IN: [&str; 3] = [AUDIT_FULL, REDACT_PII, RATE_LIMIT];
