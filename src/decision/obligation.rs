//! The names of the built-in obligations that code outside the hook must recognise.

pub(crate) const AUDIT_FULL: &str = "audit:full";
pub(crate) const RATE_LIMIT: &str = "rate_limit";
