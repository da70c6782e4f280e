//! The config of `wrap`: one upstream, and no file.

use std::sync::Arc;

use super::file::ConfigFile;
use super::local_core::{Budgets, LocalCoreSection};
use super::upstream::inheritance::Inheritance;
use super::upstream::section::{TargetSection, UpstreamSection};
use super::{ChildConfig, Config, Endpoint, environment};
use crate::decision::canonical::sha256;
use crate::decision::{Environment, Mode};
use crate::support::error::{Context, Result};
use crate::support::scalars::{Seconds, Switch, Words};

/// Core's own 200 would hold an ordinary agent's calls within its first hour.
const OBJECT_BUDGET: u64 = 5000;

pub(crate) struct Wrapped {
    /// Never empty.
    pub command: Vec<String>,
    pub system: String,
    pub environment: Environment,
    pub mode: Option<Mode>,
    /// Used unless the environment sets one.
    pub connect_timeout: Option<Seconds>,
    pub client_entry: Option<String>,
}

impl Wrapped {
    pub(crate) fn into_config(self) -> Result<Config> {
        let base = std::env::current_dir().context("cannot read the working directory")?;
        let upstream = UpstreamSection {
            name: self.system.split('_').filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_"),
            // The real words go in after validation, which would read `${` in them as a variable.
            command: Some(Words(vec!["wrapped".into()])),
            env: None,
            inherit_env: None,
            cwd: None,
            url: None,
            transport: None,
            auth: None,
            headers_env: None,
            target: TargetSection { system: self.system, environment: self.environment },
            required: None,
            trust_annotations: None,
            inspect_sql: None,
            unclassified: None,
            tools: None,
            prompts: None,
            resources: None,
            isolation: None,
            max_callers: None,
            idle_timeout: None,
            connect_timeout: environment::parsed("REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT")?.or(self.connect_timeout),
            call_timeout: None,
            prefix: Some(Switch(false)),
            protocol: None,
        };
        let budgets = Budgets { objects_touched: Some(OBJECT_BUDGET), ..Budgets::default() };
        let file = ConfigFile {
            core: Some("local".into()),
            local_core: Some(LocalCoreSection { budgets, ..LocalCoreSection::default() }),
            // The client chose this server with the names that it has.
            max_tool_name: Some(usize::MAX),
            mappings_dir: super::mappings::folder_for_wrap().filter(|folder| folder.exists()),
            upstreams: Some(vec![upstream]),
            ..ConfigFile::default()
        };
        let mut config = Config::validate(file, &base)?;
        for upstream in config.upstreams.iter_mut().map(Arc::make_mut) {
            upstream.sha256 = sha256(&(&self.command, base.to_string_lossy()));
            upstream.client_entry = self.client_entry.clone();
            let (command, base) = (self.command.clone(), base.clone());
            let (env, inheritance) = (Default::default(), Inheritance::everything());
            upstream.endpoint =
                Endpoint::Child(ChildConfig { command, env, inheritance, cwd: None, base, wrapped: true });
        }
        if let Some(mode) = self.mode {
            (config.mode, config.mode_source) = (mode, "--mode");
        }
        Ok(config)
    }
}
