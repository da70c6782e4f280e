//! The top level of `reeflex-mcp.yaml` as it is written. The doc comments here become the JSON Schema's descriptions.
//!
//! A section with checks of its own is declared in the file that makes them.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::approvals::ApprovalsSection;
use super::console::{ConsoleSection, TeamConsoleConfig};
use super::core::DEFAULT_CORE_URL;
use super::local_core::LocalCoreSection;
use super::run_names::AgentSection;
use super::service::{ClientSection, ServiceSection};
use super::upstream::section::UpstreamSection;
use super::yaml;
use crate::decision::{Mode, Profile};
use crate::rules::WrittenRule;
use crate::support::error::Result;
use crate::support::scalars::{Switch, Words, written};

/// The name of the config file that is sought in the working folder.
pub(crate) const CONFIG_FILE: &str = "reeflex-mcp.yaml";

/// The configuration of reeflex-mcp.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map of settings, such as `mode:` and `upstreams:`")]
#[schemars(title = "reeflex-mcp.yaml")]
pub(crate) struct ConfigFile {
    /// The version of this format: 1.
    pub version: Option<u32>,
    /// `observe` (the default) records verdicts; `enforce` obeys them.
    #[serde(default, deserialize_with = "written", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Mode")]
    pub mode: Option<Mode>,
    /// The built-in rules and budgets. The default is `strict`, which has no rules.
    #[serde(default, deserialize_with = "written", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Profile")]
    pub profile: Option<Profile>,
    /// The folders in which ordinary work happens. By default they are found from the client.
    pub workspace: Option<Words>,
    /// What to deny, hold or allow. The first rule that matches wins.
    pub rules: Option<Vec<WrittenRule>>,
    /// `local` for the bundled core, or the URL of reeflex-core.
    pub core: Option<String>,
    pub local_core: Option<LocalCoreSection>,
    /// The folder that ties a gateway to its commands, and holds the bundled core's database.
    pub state_dir: Option<PathBuf>,
    pub agent: Option<AgentSection>,
    /// Longer tool names are shortened. The default is 64.
    pub max_tool_name: Option<usize>,
    /// A folder of `<system>.yaml` mapping files.
    pub mappings_dir: Option<PathBuf>,
    pub audit: Option<AuditSection>,
    pub approvals: Option<ApprovalsSection>,
    pub console: Option<ConsoleSection>,
    pub obligations: Option<ObligationsSection>,
    pub service: Option<ServiceSection>,
    /// Who may call over HTTP.
    pub clients: Option<Vec<ClientSection>>,
    /// The MCP servers to govern.
    pub upstreams: Option<Vec<UpstreamSection>>,
}

impl ConfigFile {
    /// Checks its keys and types, and nothing more. An empty file has no settings.
    pub(crate) fn parse(text: &str, origin: &Path) -> Result<Self> {
        Ok(yaml::parse::<Option<Self>>(text, origin)?.unwrap_or_default())
    }

    /// For a command that cannot validate the file, because an approver or auditor lacks the upstreams' secrets.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let file = Self::parse(&yaml::read_text(path)?, path)?;
        yaml::check_version(file.version, path)?;
        Ok(file)
    }

    /// The mode of a gateway whose `REEFLEX_MODE` is `variable`, and the setting that chose it.
    pub(crate) fn mode_under(&self, variable: Option<Mode>) -> (Mode, &'static str) {
        match (variable, self.mode) {
            (Some(mode), _) => (mode, "REEFLEX_MODE"),
            (None, Some(mode)) => (mode, "the config file"),
            (None, None) => (Mode::Observe, "the default"),
        }
    }

    /// `core`, or else the default URL.
    pub(crate) fn core_location(&self) -> &str {
        self.core.as_deref().unwrap_or(DEFAULT_CORE_URL)
    }

    /// `local_core`, for a core that honours this file's profile.
    pub(crate) fn core_settings(&self) -> LocalCoreSection {
        let profile = Some(self.profile.unwrap_or(Profile::Strict));
        LocalCoreSection { profile, ..self.local_core.clone().unwrap_or_default() }
    }

    /// `console`, validated by itself, because the console's process lacks the upstreams' secrets.
    pub(crate) fn team_console(&self, base: &Path) -> Result<Option<TeamConsoleConfig>> {
        let issuers = self.service.as_ref().and_then(|service| service.jwt.as_ref());
        let validate = |section| TeamConsoleConfig::new(section, issuers.map_or(&[], |issuers| &issuers.0), base);
        self.console.clone().map(validate).transpose().map_err(|error| error.within("console"))
    }
}

/// The signed record of every call.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AuditSection {
    /// It may hold `${VAR}`, and start with `~/`.
    pub path: Option<PathBuf>,
    /// The variable that holds a key from `reeflex-mcp audit keygen`.
    pub signing_key_env: Option<String>,
    /// Keep each call's masked arguments, which `reeflex-mcp replay` needs.
    pub arguments: Option<Switch>,
    /// Start a new file before this one passes so many MiB. By default it grows for good.
    pub max_mb: Option<NonZeroU32>,
    /// With `max_mb`: how many old files are kept. The default is 5.
    pub keep: Option<NonZeroU32>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ObligationsSection {
    pub rate_limit: Option<RateLimitSection>,
}

/// The rate that a `rate_limit` obligation imposes on each session.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RateLimitSection {
    pub per_minute: NonZeroU32,
}
