//! What an operator can choose about the bundled core.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::policy::Budgets;
use crate::config::{Charging, DatabaseUrl};
use crate::decision::Profile;
use crate::support::error::Result;

/// The database's name in the state folder.
pub(crate) const SQLITE_FILE: &str = "core.db";

#[derive(Debug, Clone)]
pub(crate) struct Settings {
    /// Or why there is none, which matters only once the database is needed.
    pub state_dir: Result<PathBuf>,
    /// The PostgreSQL that takes the place of the file in `state_dir`. A bad URL too matters only once it is needed.
    pub database: Result<Option<DatabaseUrl>>,
    /// Replaces the base policy.
    pub policy_dir: Option<PathBuf>,
    /// For calls that ask for no profile, or for one that this core does not honour.
    pub budgets: Budgets,
    /// The profile whose `allow` rules and budgets count.
    pub profile: Option<Profile>,
    pub profile_budgets: Budgets,
    pub charge: Option<Charging>,
    pub window_seconds: u32,
    pub hold_ttl_seconds: u32,
    /// Freezes this process, whatever the database says.
    pub frozen: bool,
    /// The principal types that may resolve holds, by a rule's short name or `default`.
    pub resolver_types: BTreeMap<String, Vec<String>>,
}
