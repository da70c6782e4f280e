//! `Config`: the whole file, with the environment applied and every section checked.

use std::collections::HashSet;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::approvals::Approvals;
use super::core::CoreConfig;
use super::file::{AuditSection, ConfigFile};
use super::local_core::LocalCoreSection;
use super::run_names::{AgentSection, RunNames};
use super::service::{ClientConfig, ServiceConfig};
use super::upstream::endpoint::{Endpoint, HttpConfig};
use super::upstream::section::UpstreamSection;
use super::upstream::{UpstreamConfig, inheritance};
use super::values::{anchored, variable_name};
use super::{environment, state_folder, yaml};
use crate::decision::{Mode, Profile};
use crate::rules::Rulebook;
use crate::support::error::{Context, Error, Result};
use crate::support::scalars::Words;
use crate::support::secret::Secret;

/// Room for a digest and enough of the name to recognise it.
const MIN_TOOL_NAME: usize = 16;

/// Stands for the file's name, in messages, when a config was given as text.
const NO_FILE: &str = "(config text)";

/// A validated configuration: a `reeflex-mcp.yaml` with the `REEFLEX_*` variables applied.
#[derive(Debug, Clone)]
pub struct Config {
    /// Absolute. `wrap` has none.
    pub(crate) path: Option<PathBuf>,
    /// As it was written, for a reload to compare. `wrap` has none.
    pub(crate) text: Option<Arc<str>>,
    pub(crate) mode: Mode,
    /// The setting that chose the mode.
    pub(crate) mode_source: &'static str,
    pub(crate) rulebook: Arc<Rulebook>,
    /// With none, it is found at the first call.
    pub(crate) workspace: Option<Vec<PathBuf>>,
    pub(crate) core: CoreConfig,
    pub(crate) local_core: LocalCoreSection,
    pub(crate) agent: AgentSection,
    /// A variable that `agent` or `audit.path` needs is missing, so no gateway can start.
    pub(crate) unfilled_name: Option<Error>,
    pub(crate) max_tool_name: usize,
    pub(crate) mappings_dir: Option<PathBuf>,
    pub(crate) audit: AuditSection,
    pub(crate) approvals: Approvals,
    /// Where the team's console is, which notices link to.
    pub(crate) console_url: Option<url::Url>,
    pub(crate) rate_limit_per_minute: Option<NonZeroU32>,
    pub(crate) service: ServiceConfig,
    pub(crate) clients: Vec<ClientConfig>,
    pub(crate) upstreams: Vec<Arc<UpstreamConfig>>,
}

impl Config {
    /// Reads and validates the file at `path`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = std::path::absolute(path).context("cannot find the config file")?;
        if !path.exists() {
            return Err(Error::new(format!("there is no config file at {}", path.display())).with_hint(
                "pass --config FILE, create one with `reeflex-mcp setup`, or use `reeflex-mcp wrap -- COMMAND`",
            ));
        }
        Self::parse(&yaml::read_text(&path)?, &path)
    }

    pub(crate) fn state_dir(&self) -> Result<PathBuf> {
        state_folder::choose(self.local_core.state_dir.as_deref())
    }

    /// Validates `yaml`, which is in no file. Relative paths start at `folder`, and `reeflex-mcp.lock` is sought there.
    pub fn from_yaml(yaml: &str, folder: impl AsRef<Path>) -> Result<Self, Error> {
        let path = std::path::absolute(folder.as_ref().join(NO_FILE)).context("cannot find the config's folder")?;
        Self::parse(yaml, &path)
    }

    /// The file that it can be read from again.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| !path.ends_with(NO_FILE))
    }

    /// Over HTTP, a request needs a token.
    pub(crate) fn authenticates_callers(&self) -> bool {
        !self.clients.is_empty() || !self.service.jwt.is_empty()
    }

    /// Some caller may see only part of the prompts or resources.
    pub(crate) fn filters_more_than_tools(&self) -> bool {
        let of_clients = self.clients.iter().map(|client| (&client.filters.prompts, &client.filters.resources));
        let mut filters =
            of_clients.chain(self.upstreams.iter().map(|upstream| (&upstream.prompts, &upstream.resources)));
        self.service.groups.is_some()
            || filters.any(|(prompts, resources)| !prompts.hides_nothing() || !resources.hides_nothing())
    }

    /// The file that `--config` names, else `REEFLEX_MCP_CONFIG`.
    pub(crate) fn named_path(flag: Option<&Path>) -> Option<PathBuf> {
        flag.map(Path::to_owned).or_else(|| environment::path("REEFLEX_MCP_CONFIG"))
    }

    /// Validates `text` as if it were stored at the absolute `path`.
    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self> {
        let file = ConfigFile::parse(text, path)?;
        yaml::check_version(file.version, path)?;
        let mut config =
            Self::validate(file, path.parent().unwrap_or(path)).map_err(|error| error.within(path.display()))?;
        config.withhold_secrets(text, path)?;
        for upstream in &mut config.upstreams {
            if let Endpoint::Http(HttpConfig { login: Some(login), .. }) = &mut Arc::make_mut(upstream).endpoint {
                login.file = Some(path.to_owned());
                login.state_dir = config.local_core.state_dir.clone();
            }
        }
        Ok(Self { path: Some(path.to_owned()), text: Some(text.into()), ..config })
    }

    fn withhold_secrets(&mut self, text: &str, path: &Path) -> Result<()> {
        let heirs = self.upstreams.iter_mut().filter_map(|upstream| match &mut Arc::make_mut(upstream).endpoint {
            Endpoint::Child(child) if child.inheritance.is_widened() => Some(&mut child.inheritance),
            _ => None,
        });
        let heirs: Vec<_> = heirs.collect();
        if !heirs.is_empty() {
            let secrets = inheritance::own_secrets(&yaml::parse(text, path)?);
            heirs.into_iter().for_each(|heir| heir.withhold(&secrets));
        }
        Ok(())
    }

    pub(super) fn validate(file: ConfigFile, base: &Path) -> Result<Self> {
        let (mode, mode_source) = file.mode_under(environment::parsed("REEFLEX_MODE")?);
        let max_tool_name = file.max_tool_name.unwrap_or(64);
        if max_tool_name < MIN_TOOL_NAME {
            return Err(Error::new(format!("max_tool_name must be at least {MIN_TOOL_NAME}")));
        }
        let state_dir = state_folder::checked(file.state_dir.clone(), base)?;
        let core_settings = LocalCoreSection { state_dir, ..file.core_settings() };
        let console_url = file.team_console(base)?.map(|console| console.public_url);
        let audit = file.audit.unwrap_or_default();
        if audit.keep.is_some() && audit.max_mb.is_none() {
            return Err(Error::new("`audit.keep` does nothing without `audit.max_mb`")
                .with_hint("say at what size the file is rotated, such as `max_mb: 50`"));
        }
        let clients = file.clients.unwrap_or_default().into_iter().enumerate().map(|(index, client)| {
            ClientConfig::new(client).map_err(|error| error.within(format_args!("clients[{index}]")))
        });
        let profile = file.profile.unwrap_or(Profile::Strict);
        let approvals =
            Approvals::new(file.approvals.unwrap_or_default()).map_err(|error| error.within("approvals"))?;
        let mut core = CoreConfig::resolve(file.core.as_deref())?;
        // Only the chat gives the gateway a reason to hold a token that can approve.
        if let (CoreConfig::Remote(settings), true) = (&mut core, approvals.ask_in_chat) {
            settings.approver_token = Secret::from_env("REEFLEX_APPROVER_TOKEN");
        }
        let mut names = RunNames::default();
        Ok(Self {
            path: None,
            text: None,
            rulebook: Arc::new(Rulebook::new(profile, file.rules.unwrap_or_default())?),
            workspace: file.workspace.map(|folders| workspace(folders, base)).transpose()?,
            mode,
            mode_source,
            core,
            approvals,
            console_url,
            local_core: core_settings.anchored(base)?,
            agent: names.agent(file.agent.unwrap_or_default())?,
            max_tool_name,
            mappings_dir: environment::path("REEFLEX_MCP_MAPPINGS_DIR").or(anchored(
                file.mappings_dir,
                base,
                "mappings_dir",
            )?),
            audit: AuditSection {
                path: names.audit_path(audit.path.clone(), base)?,
                signing_key_env: audit
                    .signing_key_env
                    .map(|name| variable_name(name, "audit.signing_key_env"))
                    .transpose()?,
                ..audit
            },
            unfilled_name: names.unfilled,
            rate_limit_per_minute: file
                .obligations
                .and_then(|section| section.rate_limit)
                .map(|limit| limit.per_minute),
            service: ServiceConfig::new(file.service.unwrap_or_default(), base)
                .map_err(|error| error.within("service"))?,
            clients: clients.collect::<Result<_>>()?,
            upstreams: upstreams(file.upstreams.unwrap_or_default(), profile, base)?,
        })
    }
}

fn upstreams(sections: Vec<UpstreamSection>, profile: Profile, base: &Path) -> Result<Vec<Arc<UpstreamConfig>>> {
    if sections.is_empty() {
        return Err(Error::new("`upstreams` must list at least one server")
            .with_hint("add one with `reeflex-mcp add NAME --command ...`"));
    }
    let mut names = HashSet::new();
    let validate = |section: UpstreamSection| {
        let place = format!("upstream '{}'", section.name);
        if !names.insert(section.name.clone()) {
            return Err(Error::new(format!("{place} is listed twice: duplicate name")));
        }
        UpstreamConfig::new(section, profile != Profile::Strict, base)
            .map(Arc::new)
            .map_err(|error| error.within(place))
    };
    sections.into_iter().map(validate).collect()
}

fn workspace(Words(folders): Words, base: &Path) -> Result<Vec<PathBuf>> {
    let folder = |text: String| {
        let text = text.strip_suffix("/**").unwrap_or(&text);
        let text = ["${HOME}", "$HOME"]
            .iter()
            .find_map(|home| text.strip_prefix(home))
            .map_or(text.into(), |rest| format!("~{rest}"));
        if text.contains(['*', '$']) {
            return Err(Error::new(format!("`workspace` lists folders, and '{text}' has a wildcard or a variable")));
        }
        anchored(Some(text.into()), base, "workspace")
    };
    folders.into_iter().filter_map(|text| folder(text).transpose()).collect()
}
