//! The signed record of every call: how it is written, and what can be read from it.
//!
//! A call gives its `record` to the `log`, which puts it in a `queue` for the `writer`'s thread to sign and append to
//! the `file`. Commands read an `archive` of such files to `search` it, `verify` it, or make a `report`.

mod archive;
mod body;
mod file;
mod format;
mod lines;
mod log;
mod outcome;
mod queue;
mod record;
mod recorded_call;
mod report;
mod rotation;
mod search;
mod signer;
mod unfinished;
mod verify;
mod writer;

pub(crate) use archive::{Archive, Place};
pub(crate) use file::check_can_append;
pub(crate) use format::is_bookkeeping;
pub(crate) use log::AuditLog;
pub(crate) use outcome::{Outcome, UNROUTED};
pub(crate) use record::{Reading, Record};
pub(crate) use recorded_call::{RecordedCall, Stop};
pub(crate) use report::{Limits, Report, Tally};
pub(crate) use rotation::Rotation;
pub(crate) use search::{Found, NamePattern, Query, Search};
pub(crate) use signer::{PublicKey, Signer};
pub(crate) use unfinished::{HasRecord, Unfinished};
pub(crate) use verify::{Remark, Strictness, Verification, Verifier};

#[cfg(test)]
mod tests;
