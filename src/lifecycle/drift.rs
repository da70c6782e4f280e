//! What `doctor` reports: servers that a client reaches without the gateway, and gateway entries that cannot work.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::client_file::ClientFile;
use super::files::Files;
use super::gateway_entry::GatewayEntry;
use super::import::obstacle;
use super::lost_program::LostProgram;
use super::places::Places;
use super::references::Expander;
use super::role::{NAME, runs_our_binary};
use super::scope::{Level, Scope};
use crate::support::text::{shell_path, shell_word};

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    /// `foreign_server`, `gateway_missing`, `gateway_broken` or `invalid_config`.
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
            drift.warnings.extend(file.byte_order_mark_warning(&mut files));
            match Scope::all_in(file, places, &mut files) {
                Ok(found) => scopes.extend(found),
                Err(error) if !file.path.exists() => drift.warnings.push(error.to_string()),
                Err(error) => drift.add("invalid_config", file, None, error.to_string(), edit_command(file)),
            }
        }
        for scope in &scopes {
            drift.check_servers(scope, places);
            drift.check_gateways(scope, places);
            for gateway in GatewayEntry::all_in(scope, places) {
                let hidden = scopes.iter().find(|other| {
                    other.level == Level::User && scope.merges_with(other) && other.has(&gateway.server.name)
                });
                let hides =
                    hidden.map(|other| format!("it hides the entry of that name in {}; rename one", other.label()));
                let (expander, variables) = (Expander { scope, places }, gateway.passed_variables().env);
                let unexpanded = variables.values().flat_map(|value| expander.unexpanded(value, &[]));
                let warnings = gateway.overrides(&mut files).into_iter().chain(hides).chain(unexpanded);
                drift.warnings.extend(warnings.map(|warning| format!("{}: {warning}", scope.label())));
            }
        }
        drift
    }

    fn add(&mut self, kind: &'static str, file: &ClientFile, server: Option<&str>, message: String, fix: String) {
        let (client, path) = (file.client.id, file.path.display().to_string());
        self.findings.push(Finding { kind, client, path, server: server.map(str::to_owned), message, fix });
    }

    /// Records that no gateway can start with the YAML at `config`.
    pub(crate) fn add_broken_config(&mut self, config: &Path, cause: &str) {
        self.findings.push(Finding {
            kind: "gateway_broken",
            client: NAME,
            path: config.display().to_string(),
            server: None,
            message: format!("the gateway cannot start: {cause}"),
            fix: format!("${{EDITOR:-vi}} {}", shell_path(config)),
        });
    }

    fn check_gateways(&mut self, scope: &Scope, places: &Places) {
        if scope.project.as_ref().is_some_and(|project| !project.exists()) {
            return;
        }
        let (file, label) = (&scope.file, scope.label());
        for lost in LostProgram::all_in(scope) {
            let (name, program) = (&lost.server.name, lost.path);
            let message = format!("{label}: '{name}' runs {program}, which does not exist or is not a program");
            let fix = match runs_our_binary(lost.launch) {
                true => format!("reeflex-mcp setup --path {}", shell_path(&file.path)),
                false => edit_command(file),
            };
            self.add("gateway_broken", file, Some(name), message, fix);
        }
        for GatewayEntry { server, config, .. } in GatewayEntry::all_in(scope, places) {
            // Behind a launcher, such as `docker` or `wsl`, the path may be another machine's.
            let runs_here = runs_our_binary(file.client.launch(&server.entry));
            let Some(config) = config.filter(|config| !config.exists() && server.disabled.is_none()) else { continue };
            let message = format!("{label}: '{}' names {}, which does not exist", server.name, config.display());
            match runs_here && !config.to_string_lossy().contains("${") {
                true => self.add("gateway_broken", file, Some(&server.name), message, edit_command(file)),
                false => self.warnings.push(message),
            }
        }
    }

    fn check_servers(&mut self, scope: &Scope, places: &Places) {
        let (file, label) = (&scope.file, scope.label());
        let other_project = scope.project.as_deref().filter(|_| scope.level == Level::OtherProject);
        let enter = other_project.map(|project| format!("cd {} && ", shell_path(project))).unwrap_or_default();
        let target = format!("--path {}", shell_path(&file.path));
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
                    edit_command(file),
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
        match GatewayEntry::all_in(scope, places).first().map(|gateway| &gateway.server.disabled) {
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
                    edit_command(file),
                );
            }
            _ => {}
        }
    }
}

/// What `doctor` would report, a line each. It reads files, so it blocks.
pub(crate) fn drift_lines() -> Vec<String> {
    let Ok(places) = Places::here() else { return Vec::new() };
    let Drift { findings, warnings } = Drift::find(&ClientFile::existing(&places), &places);
    findings.iter().map(ToString::to_string).chain(warnings).collect()
}

fn edit_command(file: &ClientFile) -> String {
    format!("${{EDITOR:-vi}} {}", shell_path(&file.path))
}
