//! A config with all the files that it names, as they were at one moment.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::core::CoreSetup;
use super::mappings::EditedTools;
use super::{rules, settings, stillness};
use crate::config::mappings::{self, Mappings};
use crate::config::pins::Pins;
use crate::config::{Config, CoreConfig};
use crate::local_core::Settings;
use crate::runtime::open_core::bundled;
use crate::support::error::{Error, Result};
use crate::support::masking::masked;

/// The config that a reload is to apply.
pub(super) enum Wanted {
    InFile(PathBuf),
    Given(Box<Config>),
}

pub(in crate::runtime) struct Loaded {
    pub config: Config,
    pub pins: Pins,
    pub basis: Basis,
}

/// What a snapshot keeps of those files, for the next reload to compare.
pub(in crate::runtime) struct Basis {
    pub mappings: Mappings,
    pinned: BTreeSet<String>,
    core: Option<CoreSetup>,
}

impl Wanted {
    /// The file of `running` as it now is. One that was given as text stays, and only the files that it names are read.
    pub(super) fn again(running: &Config) -> Result<Self> {
        match (running.file(), &running.text) {
            (Some(path), _) => Ok(Self::InFile(path.to_owned())),
            (None, Some(_)) => Ok(Self::Given(Box::new(running.clone()))),
            (None, None) => Err(Error::new("there is no config file to reload")),
        }
    }

    /// Reads it once its files are still, and names the protections that it takes from `old`. It blocks.
    pub(super) fn read(&self, old: &Config, old_basis: &Basis) -> Result<(Loaded, Vec<String>)> {
        stillness::read_when_still(
            || self.files(),
            || {
                let new = Loaded::read(self.config()?)?;
                let weakened = new.takes_from(old, old_basis)?;
                Ok((new, weakened.iter().map(|line| masked(line).to_string()).collect()))
            },
        )
    }

    fn config(&self) -> Result<Config> {
        match self {
            Self::InFile(path) => Config::load(path),
            Self::Given(config) => Ok(Config::clone(config)),
        }
    }

    fn files(&self) -> Vec<PathBuf> {
        let mut files = match self {
            Self::InFile(path) => vec![path.clone()],
            Self::Given(_) => Vec::new(),
        };
        let Ok(config) = self.config() else { return files };
        let mapped = config.mappings_dir.as_deref().and_then(|folder| mappings::files_in(folder, config.file()).ok());
        files.extend(mapped.unwrap_or_default().into_values().chain(Pins::path(&config)));
        files.extend(core_settings(&config).iter().flatten().flat_map(CoreSetup::files));
        files
    }
}

impl Loaded {
    pub(in crate::runtime) fn read(config: Config) -> Result<Self> {
        let (mappings, pins) = (Mappings::load(&config)?, Pins::load(&config)?);
        let basis = Basis {
            mappings,
            pinned: pins.upstreams.keys().cloned().collect(),
            core: core_settings(&config)?.map(CoreSetup::read),
        };
        Ok(Self { config, pins, basis })
    }

    fn takes_from(&self, old: &Config, old_basis: &Basis) -> Result<Vec<String>> {
        let (new, basis) = (&self.config, &self.basis);
        let mut found = settings::weakened(old, new)?;
        found.extend(rules::weakened(&old.rulebook, &new.rulebook));
        let edited = EditedTools::between(&old_basis.mappings, &basis.mappings);
        for upstream in &new.upstreams {
            let (name, earlier) = (&upstream.name, old.upstreams.iter().find(|earlier| earlier.name == upstream.name));
            let mut own = Vec::new();
            if let Some(earlier) = earlier {
                let before = old_basis.mappings.settings_for(earlier).mapping;
                let after = basis.mappings.settings_for(upstream).mapping;
                own = edited.weakened(before.as_deref(), after.as_deref());
                let served = upstream.served_stops(after.as_deref());
                let lost = earlier.served_stops(before.as_deref()).into_iter().filter(|stop| !served.contains(stop));
                own.extend(lost.map(|stop| format!("its stop '{stop}' is hidden, or is no longer a stop")));
            }
            if !basis.pinned.contains(name) && old_basis.pinned.contains(name) {
                own.push("its tools are no longer pinned".into());
            } else if !basis.pinned.contains(name) && earlier.is_none() && !old_basis.pinned.is_empty() {
                // It may be a pinned one under a new name.
                own.push("it is new, and its tools are not pinned".into());
            }
            found.extend(own.into_iter().map(|line| format!("upstream '{name}': {line}")));
        }
        if let (Some(before), Some(after)) = (&old_basis.core, &basis.core) {
            found.extend(before.weakened_by(after));
        }
        Ok(found)
    }
}

fn core_settings(config: &Config) -> Result<Option<Settings>> {
    (config.core == CoreConfig::Local).then(|| bundled::settings(&config.local_core)).transpose()
}
