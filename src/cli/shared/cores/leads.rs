//! Where each of this user's gateways would ask, by its config file, its client's entry, or its running process.

use std::path::{Path, PathBuf};

use crate::cli::shared::config_flag::{ConfigFlag, warn_of_own_core};
use crate::config::{ConfigFile, LocalCoreSection, state_folder};
use crate::lifecycle::{Gateways, config_of, each_once, is_same_file};
use crate::support::error::{Error, Result};
use crate::support::secret::Secret;

/// Where one gateway, running or not, would ask.
#[derive(Clone)]
pub(super) struct Lead {
    /// `local`, or a URL.
    pub location: String,
    pub local: LocalCoreSection,
    pub state_dir: Result<PathBuf>,
    pub config: Option<PathBuf>,
    /// From its client's entry.
    pub token: Option<Secret>,
    pub is_chosen: bool,
}

/// Never empty, and the chosen config's come first. The error of a file that cannot be read goes to `unreadable`.
pub(super) fn find(flag: &ConfigFlag, gateways: &Gateways, unreadable: &mut Vec<Error>) -> Vec<Lead> {
    let (chosen, is_named) = (flag.named_or_here(), flag.named().is_some());
    let of_clients = gateways.entries.iter().map(|entry| entry.path.as_path()).filter(|path| path.exists());
    let others = of_clients.chain(gateways.processes.iter().filter_map(config_of)).filter(|_| !is_named);
    let mut leads = Vec::new();
    for path in each_once(chosen.as_deref().into_iter().chain(others)) {
        let mut as_written = Lead { is_chosen: chosen.as_ref() == Some(&path), ..Lead::bundled(Some(&path)) };
        match ConfigFile::read(&path) {
            Ok(file) => (as_written.location, as_written.local) = (file.core_location().into(), file.core_settings()),
            Err(error) => unreadable.push(error),
        }
        let entries = gateways.entries_of(&path);
        entries.iter().copied().filter(|entry| entry.core_is_overridden).for_each(warn_of_own_core);
        leads.extend(entries.iter().map(|entry| Lead {
            state_dir: entry.state_dir(),
            token: entry.variable("REEFLEX_CORE_TOKEN").filter(|_| !entry.core_is_overridden).map(Secret::new),
            ..as_written.clone()
        }));
        leads.extend(entries.is_empty().then_some(as_written));
    }
    // What a running gateway really asks may differ from what its file says by now.
    for process in &gateways.processes {
        let is_wanted = !is_named
            || config_of(process).zip(chosen.as_deref()).is_some_and(|(own, chosen)| is_same_file(own, chosen));
        if let Some(gateway) = process.record.gateway.as_ref().filter(|_| is_wanted) {
            let (location, state_dir) = (gateway.core.clone(), Ok(process.folder.state_dir.clone()));
            leads.push(Lead { location, state_dir, ..Lead::bundled(config_of(process)) });
        }
    }
    leads.extend(leads.is_empty().then(|| Lead::bundled(None)));
    leads
}

impl Lead {
    fn bundled(config: Option<&Path>) -> Self {
        Self {
            location: "local".into(),
            local: LocalCoreSection::default(),
            state_dir: state_folder::of_file(config),
            config: config.map(Path::to_owned),
            token: None,
            is_chosen: false,
        }
    }
}
