//! What several commands share: flags, printing and signals.

pub(super) mod audit_files;
pub(super) mod class_text;
pub(super) mod client_flags;
pub(super) mod client_variables;
pub(super) mod config_flag;
pub(super) mod core_warnings;
pub(super) mod cores;
pub(super) mod import_plan;
pub(super) mod name_warnings;
pub(super) mod notices;
pub(super) mod output;
pub(super) mod prompt;
pub(super) mod reload_flags;
pub(super) mod reloading;
pub(super) mod resolver_tokens;
pub(super) mod sign_ins;
pub(super) mod signals;
pub(super) mod strict;
pub(super) mod tool_warnings;
pub(super) mod upstream_choice;
