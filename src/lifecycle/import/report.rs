//! What a plan does to each set of servers, for showing to the user.

use std::path::PathBuf;

#[derive(Debug, Clone)]
pub(crate) struct MovedServer {
    pub server: String,
    pub upstream: String,
    pub system: String,
    pub environment: String,
    /// Its upstream has `auth.login`.
    pub may_sign_in: bool,
}

/// An entry that now runs another program.
#[derive(Debug, Clone)]
pub(crate) struct Repair {
    pub entry: String,
    /// A clause that follows the entry's name.
    pub why: &'static str,
    pub program: PathBuf,
}

/// What happens to one set of servers.
#[derive(Debug, Clone, Default)]
pub(crate) struct ScopeReport {
    pub label: String,
    pub moved: Vec<MovedServer>,
    pub repaired: Vec<Repair>,
    /// Names, each with the reason.
    pub left: Vec<(String, String)>,
    /// The name of the gateway's entry and its YAML, when servers move.
    pub gateway: Option<(String, PathBuf)>,
    /// The client had no such entry before.
    pub adds_entry: bool,
    /// A new YAML names the bundled core because no other was found.
    pub falls_back_to_bundled_core: bool,
    pub warnings: Vec<String>,
}
