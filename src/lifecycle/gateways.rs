//! This user's gateways: those that are running, and those that a client would start.

use std::path::{Path, PathBuf};

use super::client_file::ClientFile;
use super::configs_in_use::{ConfigInUse, entries_in_use};
use super::places::Places;
use super::same_file::{each_once, is_same_file};
use crate::config::{CONFIG_FILE, Config, DatabaseUrl, state_folder};
use crate::registry::{Folder, Running};
use crate::support::error::Error;

pub(crate) struct Gateways {
    /// Every entry of a client that starts one, so a config may appear twice.
    pub entries: Vec<ConfigInUse>,
    /// Consoles and served cores too. Oldest first.
    pub processes: Vec<Running>,
    /// Why a running process may be missing from the list.
    pub unreadable: Vec<Error>,
}

impl Gateways {
    /// Looks in the usual state folder, and in any other that a config or a client's entry names. `flag` is `--config`.
    pub(crate) fn find(flag: Option<&Path>) -> Self {
        Self::find_by(flag, Folder::running_once_settled)
    }

    /// Without the moment's wait for a gateway whose files have just been removed.
    pub(crate) fn find_at_once(flag: Option<&Path>) -> Self {
        Self::find_by(flag, Folder::running)
    }

    fn find_by(flag: Option<&Path>, running_in: fn(&Folder) -> Vec<Result<Running, Error>>) -> Self {
        let entries = Places::here().map(|places| entries_in_use(&ClientFile::existing(&places), &places));
        let entries = entries.unwrap_or_default();
        let chosen = Config::named_path(flag).unwrap_or_else(|| CONFIG_FILE.into());
        let configs = entries.iter().map(|entry| &entry.path).chain([&chosen]);
        let of_configs = configs.filter_map(|config| state_folder::named_in(config));
        let of_entries = entries.iter().filter_map(|entry| entry.state_dir().ok());
        let candidates = state_folder::choose(None).into_iter().chain(of_configs).chain(of_entries);
        let mut folders = Vec::<Folder>::new();
        for folder in candidates.filter_map(|folder| Folder::within(&folder).ok()) {
            if folders.iter().all(|known| !is_same_file(&known.state_dir, &folder.state_dir)) {
                folders.push(folder);
            }
        }
        let (mut processes, mut unreadable) = (Vec::new(), Vec::new());
        for found in folders.iter().flat_map(running_in) {
            match found {
                Ok(process) => processes.push(process),
                Err(error) => unreadable.push(error),
            }
        }
        processes.sort_by_key(|process| process.record.started);
        Self { entries, processes, unreadable }
    }

    /// The running gateways of `config`, or else all that have a config file.
    pub(crate) fn running(&self, config: Option<&Path>) -> Vec<&Running> {
        let is_wanted = |own: &Path| config.is_none_or(|config| is_same_file(own, config));
        self.processes.iter().filter(|process| config_of(process).is_some_and(is_wanted)).collect()
    }

    /// A command opens the database that its own variables name, and would otherwise seem to speak for all.
    pub(crate) fn other_database_warning(&self) -> Option<String> {
        let ours = DatabaseUrl::place_from_env();
        let name =
            |place: &Option<String>| place.as_ref().map_or("SQLite".into(), |place| format!("PostgreSQL at {place}"));
        let mut records = self.processes.iter().map(|process| &process.record);
        let other = records.find(|record| record.decides() && record.database != ours)?;
        Some(format!(
            "process {} decides on {}, but this command uses {}; give both the same REEFLEX_DATABASE_URL",
            other.pid,
            name(&other.database),
            name(&ours)
        ))
    }

    pub(crate) fn entries_of(&self, config: &Path) -> Vec<&ConfigInUse> {
        self.entries.iter().filter(|entry| entry.is_at(config)).collect()
    }

    /// The files that clients name, each once. Some may not exist.
    pub(crate) fn configs_of_clients(&self) -> Vec<PathBuf> {
        each_once(self.entries.iter().map(|entry| entry.path.as_path()))
    }
}

pub(crate) fn config_of(process: &Running) -> Option<&Path> {
    process.record.gateway.as_ref()?.config.as_deref()
}
