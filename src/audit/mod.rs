//! Evidence: signed envelopes, the audit file, and what can be read from it.

mod log;
mod record;
mod signer;

pub(crate) use log::AuditLog;
pub(crate) use record::{Outcome, Record};
pub(crate) use signer::Signer;
