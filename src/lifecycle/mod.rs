//! The logic of `setup`, `import`, `restore`, `add`, `remove`, `enforce` and `doctor`: putting the servers of MCP clients
//! behind the gateway, giving them back, and noticing those that go round it.
//!
//! `clients/` knows how each client differs, `edit/` changes a file's text without harming the rest of it, and
//! `import/` plans `setup` and `import`. `gateways` finds this user's gateways for every command. Nothing here prints.

mod add;
mod approvals;
mod client_file;
mod clients;
mod configs_in_use;
mod drift;
mod edit;
mod files;
mod gateway_config;
mod gateway_entry;
mod gateways;
mod import;
mod known_servers;
mod lost_program;
pub(crate) mod mapping_file;
mod mode;
mod names;
mod older_release;
mod own_program;
mod places;
mod recognition;
mod references;
mod remove;
mod restore;
mod role;
pub(crate) mod running;
mod same_file;
mod scope;
mod undo;

pub(crate) use add::{NewEndpoint, NewUpstream, add};
pub(crate) use approvals::{accept_chat, offers_chat};
pub(crate) use client_file::ClientFile;
pub(crate) use clients::flag_values as client_flag_values;
pub(crate) use configs_in_use::{ConfigInUse, all_configs_in_use, configs_in_use, entry_that_wraps};
pub(crate) use drift::{Drift, drift_lines};
#[cfg(any(test, fuzzing))]
pub use edit::check_edits;
pub(crate) use files::{absolute, real_path};
pub(crate) use gateway_config::name_mappings_dir;
pub(crate) use gateways::{Gateways, config_of};
pub(crate) use import::{ImportOptions, Plan, ScopeReport, WantedCore};
pub(crate) use known_servers::{SLOW_START, starts_slowly};
pub(crate) use mode::{check_loads, set_mode};
pub(crate) use own_program::{OwnProgram, kept_copy};
pub(crate) use places::Places;
pub(crate) use recognition::SystemChoice;
pub(crate) use remove::{Removal, has_upstream};
pub(crate) use restore::{Restored, companions, restore};
pub(crate) use same_file::{each_once, is_same_file};
