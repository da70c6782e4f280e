//! Finds the YAML files that clients start gateways with, so that a command needs no `--config`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::client_file::ClientFile;
use super::files::{Files, real_path};
use super::gateway_config;
use super::gateway_entry::GatewayEntry;
use super::places::Places;
use super::references::Expander;
use super::role::Role;
use super::same_file::is_same_file;
use super::scope::{Level, Scope};
use crate::config::{DEFAULT_CORE_URL, state_folder};
use crate::decision::Mode;
use crate::registry::Folder;
use crate::support::error::Result;
use crate::support::text::is_variable_name;

/// A YAML that a client starts a gateway with.
#[derive(Debug)]
pub(crate) struct ConfigInUse {
    pub path: PathBuf,
    /// The client, and its file.
    pub client: String,
    /// The entry's `REEFLEX_CORE_URL` sends the gateway to a core that the YAML does not name.
    pub core_is_overridden: bool,
    /// The entry's `env`, as the client would expand it here, less what only the client can fill in.
    pub env: Vec<(String, String)>,
}

impl ConfigInUse {
    pub(crate) fn is_at(&self, path: &Path) -> bool {
        is_same_file(&self.path, path)
    }

    /// A variable that the entry sets, unless it is blank.
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.env.iter().find(|(set, _)| set == name).map(|(_, value)| value.trim()).filter(|value| !value.is_empty())
    }

    /// The state folder of the gateway that the entry starts.
    pub(crate) fn state_dir(&self) -> Result<PathBuf> {
        match self.variable("REEFLEX_MCP_STATE_DIR") {
            Some(folder) => Folder::within(Path::new(folder)).map(|folder| folder.state_dir),
            None => state_folder::of_file(Some(&self.path)),
        }
    }

    /// The mode that the entry sets, whatever its file says.
    pub(crate) fn mode_override(&self) -> Option<Mode> {
        self.variable("REEFLEX_MODE")?.parse().ok()
    }
}

/// The YAML files that any of this user's clients names, each once.
pub(crate) fn all_configs_in_use() -> Vec<ConfigInUse> {
    Places::here().map(|places| configs_in_use(&ClientFile::existing(&places), &places)).unwrap_or_default()
}

/// The YAML files that the gateway entries of `chosen` name, each once.
pub(crate) fn configs_in_use(chosen: &[ClientFile], places: &Places) -> Vec<ConfigInUse> {
    let (mut entries, mut seen) = (entries_in_use(chosen, places), HashSet::new());
    entries.retain(|entry| seen.insert(real_path(&entry.path)));
    entries
}

/// One for each gateway entry of `chosen` that names a YAML. Entries that share a file may differ in their variables.
pub(super) fn entries_in_use(chosen: &[ClientFile], places: &Places) -> Vec<ConfigInUse> {
    let (mut found, mut files) = (Vec::<ConfigInUse>::new(), Files::default());
    let scopes: Vec<_> =
        chosen.iter().flat_map(|file| Scope::all_in(file, places, &mut files).unwrap_or_default()).collect();
    for scope in scopes.iter().filter(|scope| scope.level != Level::OtherProject) {
        for gateway in GatewayEntry::all_in(scope, places) {
            let Some(path) = gateway.config.clone() else { continue };
            let core = gateway_config::settings(&path, &mut files).ok().flatten().and_then(|settings| settings.core);
            let core_is_overridden = gateway.asks_another_core(core.as_deref().unwrap_or(DEFAULT_CORE_URL));
            let expander = Expander { scope, places };
            let env = gateway
                .passed_variables()
                .env
                .into_iter()
                .filter(|(name, _)| is_variable_name(name))
                .map(|(name, value)| (name, expander.now(&value)))
                .filter(|(_, value)| !value.is_empty() && !value.contains("${"));
            found.push(ConfigInUse { path, client: scope.label(), core_is_overridden, env: env.collect() });
        }
    }
    found
}

/// The client's entry that runs `command` under `wrap` with this process's variables, if only one name fits.
pub(crate) fn entry_that_wraps(command: &[String]) -> Option<String> {
    let places = Places::here().ok()?;
    let mut found = Vec::new();
    for scope in Scope::everywhere(&places, &mut Files::default()) {
        let expander = Expander { scope: &scope, places: &places };
        let is_ours = |(name, value): (&String, &serde_json::Value)| {
            value.as_str().is_none_or(|value| std::env::var(name).is_ok_and(|ours| ours == expander.now(value)))
        };
        for server in scope.servers.iter().filter(|server| server.role == Role::Wrapped) {
            let launch = scope.file.client.launch(&server.entry);
            if launch.args().ends_with(command) && launch.env().as_object().into_iter().flatten().all(is_ours) {
                found.push((server.name.clone(), scope.label()));
            }
        }
    }
    let (name, client) = found.first().filter(|(first, _)| found.iter().all(|(name, _)| name == first))?;
    Some(format!("the entry '{name}' of {client}"))
}
