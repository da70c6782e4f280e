//! `--config`, for the commands that work beside a gateway.

use std::path::PathBuf;

use super::notices::warn;
use crate::config::{CONFIG_FILE, Config, ConfigFile, environment, state_folder};
use crate::lifecycle::{self, ConfigInUse};
use crate::support::error::{Error, Result};
use crate::support::text::shell_path;

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct ConfigFlag {
    /// The gateway's config file [default: REEFLEX_MCP_CONFIG, ./reeflex-mcp.yaml, or the one that setup wrote]
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<PathBuf>,
}

impl ConfigFlag {
    /// The file that was named, or else one that exists in a usual place, or that a client starts a gateway with.
    pub(crate) fn find(&self) -> Result<Option<PathBuf>> {
        let mut in_use = lifecycle::all_configs_in_use();
        in_use.retain(|config| config.path.exists());
        let path = match (self.named_or_here(), in_use.as_slice()) {
            (Some(path), _) => path,
            (None, []) => return Ok(None),
            (None, [only]) => only.path.clone(),
            (None, several) => return Err(ambiguous(several)),
        };
        in_use.iter().filter(|config| config.core_is_overridden && config.is_at(&path)).for_each(warn_of_own_core);
        Ok(Some(path))
    }

    /// The file that the flag names, or else `REEFLEX_MCP_CONFIG`.
    pub(crate) fn named(&self) -> Option<PathBuf> {
        Config::named_path(self.config.as_deref())
    }

    pub(crate) fn named_or_here(&self) -> Option<PathBuf> {
        self.named().or_else(|| Some(PathBuf::from(CONFIG_FILE)).filter(|path| path.exists()))
    }

    /// The state folder of that file, or the usual one if there is no file, or several.
    pub(crate) fn state_dir(&self) -> Result<PathBuf> {
        state_folder::of_file(self.named_or_here().or_else(|| self.find().ok().flatten()).as_deref())
    }

    /// The flag and a space before it, for a command that we suggest.
    pub(crate) fn as_typed(&self) -> String {
        self.config.as_ref().map(|path| format!(" --config {}", shell_path(path))).unwrap_or_default()
    }

    pub(crate) fn read_unvalidated(&self) -> Result<Option<(PathBuf, ConfigFile)>> {
        let Some(path) = self.find()? else { return Ok(None) };
        ConfigFile::read(&path).map(|file| Some((path, file)))
    }

    pub(crate) fn load(&self) -> Result<Config> {
        Config::load(self.find()?.unwrap_or_else(|| CONFIG_FILE.into()))
    }
}

pub(crate) fn warn_of_own_core(entry: &ConfigInUse) {
    if matches!(environment::parsed::<String>("REEFLEX_CORE_URL"), Ok(None)) {
        warn(&format!(
            "{} gives its gateway a REEFLEX_CORE_URL of its own; set the same here to reach that core and its holds",
            entry.client
        ));
    }
}

fn ambiguous(configs: &[ConfigInUse]) -> Error {
    let choice = |config: &ConfigInUse| format!("--config {}", shell_path(&config.path));
    let choices: Vec<_> = configs.iter().map(choice).collect();
    Error::new(format!("your clients start {} gateways, each with its own config file", configs.len()))
        .with_hint(format!("choose one: {}", choices.join(" or ")))
}
