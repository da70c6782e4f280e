//! Finds the ways round the gateway that client files hold.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::files::{Files, real_path};
use super::gateway_entry::GatewayEntry;
use super::locations::{ClientFile, Places};
use super::migration::obstacle;
use super::registry;
use super::scope::{Level, Scope};
use crate::config::DEFAULT_CORE_URL;
use crate::config::variables::is_variable_name;
use crate::decision::Mode;
use crate::support::text::shell_word;

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    /// `foreign_server`, `gateway_missing` or `invalid_config`.
    pub kind: &'static str,
    pub client: &'static str,
    pub path: String,
    pub server: Option<String>,
    pub message: String,
    /// A command for a POSIX shell.
    pub fix: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{}] {}. Fix: {}", self.kind, self.message, self.fix)
    }
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Drift {
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
}

impl Drift {
    pub(crate) fn find(chosen: &[ClientFile], places: &Places) -> Self {
        let (mut drift, mut files, mut scopes) = (Self::default(), Files::default(), Vec::new());
        for file in chosen {
            match Scope::all_in(file, places, &mut files) {
                Ok(found) => scopes.extend(found),
                Err(error) if !file.path.exists() => drift.warnings.push(error.to_string()),
                Err(error) => drift.add("invalid_config", file, None, error.to_string(), editor(file)),
            }
        }
        for scope in &scopes {
            drift.check_servers(scope, places);
            for gateway in scope.gateways(places) {
                let hidden = scopes.iter().find(|other| {
                    other.level == Level::User && scope.merges_with(other) && other.has(&gateway.server.name)
                });
                let hides =
                    hidden.map(|other| format!("it hides the entry of that name in {}; rename one", other.label()));
                let warnings =
                    overrides(&gateway, &mut files).into_iter().chain(faults(&gateway, &mut files)).chain(hides);
                drift.warnings.extend(warnings.map(|warning| format!("{}: {warning}", scope.label())));
            }
        }
        drift
    }

    fn add(&mut self, kind: &'static str, file: &ClientFile, server: Option<&str>, message: String, fix: String) {
        let (client, path) = (file.client.id(), file.path.display().to_string());
        self.findings.push(Finding { kind, client, path, server: server.map(str::to_owned), message, fix });
    }

    fn check_servers(&mut self, scope: &Scope, places: &Places) {
        let (file, label) = (&scope.file, scope.label());
        let other_project = scope.project.as_deref().filter(|_| scope.level == Level::Elsewhere);
        let enter = other_project.map(|project| format!("cd {} && ", word(project))).unwrap_or_default();
        let target = format!("--path {}", word(&file.path));
        let mut any_can_move = false;
        for server in scope.direct().filter(|server| server.disabled.is_none()) {
            let name = &server.name;
            let message = format!("{label} has '{name}' registered directly, an UNGOVERNED PATH");
            if other_project.is_some_and(|project| !project.exists()) {
                self.warnings.push(format!("{message} if that folder comes back"));
            } else if let Some(reason) = obstacle(server, scope, places) {
                self.add(
                    "foreign_server",
                    file,
                    Some(name),
                    format!("{message} that cannot be imported: {reason}"),
                    editor(file),
                );
            } else {
                any_can_move = true;
                let fix = match shell_word(name) {
                    _ if crate::support::text::escape(name) != *name => format!("setup {target}"),
                    quoted if name.starts_with('-') => format!("import {target} -- {quoted}"),
                    quoted => format!("import {quoted} {target}"),
                };
                self.add("foreign_server", file, Some(name), message, format!("{enter}reeflex-mcp {fix}"));
            }
        }
        match scope.gateways(places).first().map(|gateway| &gateway.server.disabled) {
            None if any_can_move => {
                let message = format!("{label} has no reeflex-mcp gateway entry");
                self.add("gateway_missing", file, None, message, format!("{enter}reeflex-mcp setup {target}"));
            }
            Some(Some(reason)) => {
                self.add(
                    "gateway_missing",
                    file,
                    None,
                    format!("{label} has a gateway entry, but {reason}"),
                    editor(file),
                );
            }
            _ => {}
        }
    }
}

fn word(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}

fn editor(file: &ClientFile) -> String {
    format!("${{EDITOR:-vi}} {}", word(&file.path))
}

/// What would keep the entry from starting.
fn faults(gateway: &GatewayEntry, files: &mut Files) -> Vec<String> {
    let program =
        gateway.program.as_deref().map(Path::new).filter(|program| program.is_absolute() && !program.exists());
    let program =
        program.map(|program| format!("the gateway's entry runs {}, which does not exist", program.display()));
    let config = gateway.config.as_deref().and_then(|path| match registry::settings(path, files) {
        Ok(Some(_)) => None,
        Ok(None) => Some(format!("the gateway's entry names {}, which does not exist", path.display())),
        Err(error) => Some(format!("the gateway cannot start: {error}")),
    });
    program.into_iter().chain(config).collect()
}

/// The entry's variables that win over what its YAML says.
pub(super) fn overrides(gateway: &GatewayEntry, files: &mut Files) -> Vec<String> {
    let settings = gateway.config.as_deref().and_then(|path| registry::settings(path, files).ok().flatten());
    let settings = settings.unwrap_or_default();
    let config = gateway.config.as_deref().map_or("the config file".into(), Path::to_string_lossy);
    let mut warnings = Vec::new();
    if let Some(mode) = gateway.variable("REEFLEX_MODE") {
        let written = settings.mode.unwrap_or(Mode::Observe);
        let effect =
            if mode.parse() == Ok(written) { "any change to `mode`".into() } else { format!("`mode: {written}`") };
        warnings.push(format!(
            "REEFLEX_MODE={mode} in the gateway's entry overrides {effect} in {config}; remove it from the entry"
        ));
    }
    if settings.core.is_some_and(|core| asks_another_core(gateway, &core)) {
        warnings.push(format!("REEFLEX_CORE_URL in the gateway's entry overrides `core` in {config}"));
    }
    warnings
}

fn asks_another_core(gateway: &GatewayEntry, core: &str) -> bool {
    gateway.variable("REEFLEX_CORE_URL").is_some_and(|own| own.trim_end_matches('/') != core.trim_end_matches('/'))
}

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
        real_path(&self.path) == real_path(path)
    }
}

/// The YAML files that the gateway entries of `chosen` name, each once.
pub(crate) fn configs_in_use(chosen: &[ClientFile], places: &Places) -> Vec<ConfigInUse> {
    let (mut found, mut files) = (Vec::<ConfigInUse>::new(), Files::default());
    let scopes: Vec<_> =
        chosen.iter().flat_map(|file| Scope::all_in(file, places, &mut files).unwrap_or_default()).collect();
    for scope in scopes.iter().filter(|scope| scope.level != Level::Elsewhere) {
        for gateway in scope.gateways(places) {
            let Some(path) = gateway.config.clone() else { continue };
            if found.iter().all(|known| !known.is_at(&path)) {
                let core = registry::settings(&path, &mut files).ok().flatten().and_then(|settings| settings.core);
                let core_is_overridden = asks_another_core(&gateway, core.as_deref().unwrap_or(DEFAULT_CORE_URL));
                let expander = super::references::Expander { scope, places };
                let env = super::wiring::passed_by(&gateway)
                    .env
                    .into_iter()
                    .filter(|(name, _)| is_variable_name(name))
                    .map(|(name, value)| (name, expander.now(&value)))
                    .filter(|(_, value)| !value.is_empty() && !value.contains("${"));
                found.push(ConfigInUse { path, client: scope.label(), core_is_overridden, env: env.collect() });
            }
        }
    }
    found
}
