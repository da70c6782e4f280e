//! The stated limits. Past each one comes a quick refusal that names it.

use std::time::Duration;

pub(crate) const MESSAGE_BYTES: usize = 32 << 20;
pub(crate) const JSON_DEPTH: usize = 128;
pub(crate) const FILE_BYTES: u64 = 4 << 20;
pub(crate) const TOOLS_PER_UPSTREAM: usize = 10_000;
pub(crate) const CALLS_IN_FLIGHT: usize = 1024;
pub(crate) const HTTP_SESSIONS: usize = 10_000;
pub(crate) const SESSION_IDLE: Duration = Duration::from_secs(30 * 60);
/// For a request's head, for its body, and between requests. Load balancers drop idle connections sooner,
/// so they do not race our close.
pub(crate) const HTTP_PATIENCE: Duration = Duration::from_secs(120);
pub(crate) const SQL_BYTES: usize = 1 << 20;
