//! The entry by which a client starts the gateway: the YAML that it names, and the variables that it passes on.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::clients::{Client, Launch, Meaning};
use super::edit::words;
use super::files::{Files, real_path};
use super::gateway_config;
use super::places::Places;
use super::references::{Expander, PassedVariables};
use super::role::Role;
use super::scope::{Scope, Server};
use crate::config::CONFIG_FILE;
use crate::decision::Mode;

#[derive(Debug, Clone)]
pub(super) struct GatewayEntry {
    client: &'static Client,
    pub server: Server,
    /// None for an entry that reaches a gateway service by its URL.
    pub program: Option<String>,
    /// The YAML that it names, or finds in its working directory.
    pub config: Option<PathBuf>,
}

impl GatewayEntry {
    /// The enabled entries come first.
    pub(super) fn all_in(scope: &Scope, places: &Places) -> Vec<Self> {
        let mut servers: Vec<_> = scope.servers.iter().filter(|server| server.role == Role::Gateway).collect();
        servers.sort_by_key(|server| server.disabled.is_some());
        servers.into_iter().map(|server| Self::read(server, scope, places)).collect()
    }

    fn read(server: &Server, scope: &Scope, places: &Places) -> Self {
        let client = scope.file.client;
        let launch = client.launch(&server.entry);
        let program = launch.program();
        let expander = Expander { scope, places };
        let args = launch.args();
        let after_flag = args.iter().skip_while(|arg| *arg != "--config").nth(1).map(String::as_str);
        let named = after_flag
            .or_else(|| args.iter().find_map(|arg| arg.strip_prefix("--config=")))
            .or_else(|| launch.env()["REEFLEX_MCP_CONFIG"].as_str());
        let base = scope.project.as_deref().unwrap_or(&places.project);
        let folder = server.entry["cwd"].as_str().map(|cwd| base.join(expander.now(cwd))).or(scope.project.clone());
        let config = match named {
            Some(named) => Some(folder.as_deref().unwrap_or(base).join(expander.now(named))),
            None => folder.map(|folder| folder.join(CONFIG_FILE)).filter(|path| program.is_some() && path.exists()),
        };
        Self {
            client,
            server: server.clone(),
            program: program.map(str::to_owned),
            config: config.map(|path| path.components().collect()),
        }
    }

    pub(super) fn launch(&self) -> Launch<'_> {
        self.client.launch(&self.server.entry)
    }

    fn variable(&self, name: &str) -> Option<&str> {
        self.launch().env()[name].as_str().filter(|value| !value.trim().is_empty())
    }

    pub(super) fn uses(&self, config: &Path) -> bool {
        self.config.as_deref().map(real_path) == Some(real_path(config))
    }

    pub(super) fn passed_variables(&self) -> PassedVariables {
        let env = self.launch().env().as_object().into_iter().flatten();
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let by_name = self.client.own_key(Meaning::PassedVariables).and_then(|key| self.server.entry.get(key));
        PassedVariables {
            env: env.map(|(name, value)| (name.clone(), text(value))).collect(),
            by_name: words(by_name).into_iter().collect(),
        }
    }

    /// A warning for each of its variables that wins over what its YAML says.
    pub(super) fn overrides(&self, files: &mut Files) -> Vec<String> {
        let settings = self.config.as_deref().and_then(|path| gateway_config::settings(path, files).ok().flatten());
        let settings = settings.unwrap_or_default();
        let config = self.config.as_deref().map_or("the config file".into(), Path::to_string_lossy);
        let mut warnings = Vec::new();
        if let Some(mode) = self.variable("REEFLEX_MODE") {
            let written = settings.mode.unwrap_or(Mode::Observe);
            let effect =
                if mode.parse() == Ok(written) { "any change to `mode`".into() } else { format!("`mode: {written}`") };
            warnings.push(format!(
                "REEFLEX_MODE={mode} in the gateway's entry overrides {effect} in {config}; remove it from the entry"
            ));
        }
        if settings.core.is_some_and(|core| self.asks_another_core(&core)) {
            warnings.push(format!("REEFLEX_CORE_URL in the gateway's entry overrides `core` in {config}"));
        }
        warnings
    }

    pub(super) fn asks_another_core(&self, core: &str) -> bool {
        self.variable("REEFLEX_CORE_URL").is_some_and(|own| own.trim_end_matches('/') != core.trim_end_matches('/'))
    }
}
