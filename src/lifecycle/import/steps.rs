//! The steps of one scope's migration, in order, and the warnings about what they change.

use super::migration::Migration;
use super::report::{MovedServer, ScopeReport};
use crate::lifecycle::gateway_config::GatewayConfig;
use crate::lifecycle::names;
use crate::lifecycle::role::NAME;
use crate::lifecycle::scope::Level;
use crate::support::error::{Error, Result};

impl Migration<'_> {
    pub(super) fn run(mut self) -> Result<ScopeReport> {
        self.repair_programs()?;
        let movable = self.movable();
        if movable.is_empty() {
            self.warn_of_overrides();
            return Ok(self.report);
        }
        let entry_name = self.entry_name()?;
        let mut config = self.destination()?;
        if self.gateway.is_none() && !self.is_used_by_another(&config) {
            self.retire_outdated(&mut config)?;
        }
        let core_variable = self.settle_core_and_limit(&mut config, &entry_name)?;
        let moved = self.carry_all(movable, &mut config)?;
        if moved.is_empty() {
            return Ok(self.report);
        }
        config.save(self.files)?;
        if let Some(url) = core_variable {
            self.passed.env.entry("REEFLEX_CORE_URL".into()).or_insert(url);
        }
        self.wire(&entry_name, &config, &moved)?;
        self.warn_of_overrides();
        self.warn_of_side_effects(&entry_name, &config);
        self.report.adds_entry = self.gateway.is_none();
        self.report.gateway = Some((entry_name, config.path));
        Ok(self.report)
    }

    /// A new entry must not hide, or be hidden by, the gateway of another level of the same client.
    fn entry_name(&self) -> Result<String> {
        let is_taken = |name: &String| {
            self.scope.has(name) || self.others.iter().any(|other| self.scope.merges_with(other) && other.has(name))
        };
        let level = match self.scope.level {
            Level::User => "reeflex-mcp-user",
            Level::Project => "reeflex-mcp-project",
            Level::Local | Level::OtherProject => "reeflex-mcp-local",
        };
        let (name, disabled) = match &self.gateway {
            Some(gateway) => (gateway.server.name.clone(), gateway.server.disabled.clone()),
            None => {
                let mut choices = std::iter::once(NAME.to_owned()).chain(names::numbered(level));
                let name = choices.find(|name| !is_taken(name)).unwrap_or_default();
                let file = self.scope.switches.turned_off_by(&name);
                (name, file.map(|file| format!("it is disabled in {}", file.display())))
            }
        };
        disabled.map_or(Ok(name.clone()), |reason| {
            Err(Error::new(format!("{}: no server can move behind '{name}', because {reason}", self.report.label))
                .with_hint("enable it and try again"))
        })
    }

    fn warn_of_side_effects(&mut self, entry_name: &str, config: &GatewayConfig) {
        let ScopeReport { moved, warnings, .. } = &mut self.report;
        warnings.extend(self.scope.file.client.import_warning.map(str::to_owned));
        for MovedServer { server, upstream, .. } in moved.iter() {
            if let Some(rules) = self.scope.switches.rules_about(server) {
                let (old, new) = ((rules.prefix)(server), (rules.prefix)(entry_name));
                warnings.push(format!(
                    "permission rules and hooks for {old}__* in {} no longer match: the tools are now {new}__{upstream}__*. \
                     Its deny rules were copied to `tools.deny`; rename the rest",
                    rules.file.display()
                ));
            }
            if let Some(file) = self.scope.switches.restrictions.file_about(server) {
                warnings.push(format!(
                    "the rules for '{server}' in {} no longer match: its tools are now {upstream}__* of '{entry_name}'. \
                     What they deny was copied to `tools.deny`; rename the rest",
                    file.display()
                ));
            }
            if let Some(other) = self.others.iter().find(|other| self.scope.merges_with(other) && other.has(server)) {
                warnings.push(format!("'{server}' and its namesake in {} no longer hide each other", other.label()));
            }
        }
        let gained: Vec<_> = config.names().filter(|name| moved.iter().all(|moved| moved.upstream != *name)).collect();
        if self.gateway.is_none() && !gained.is_empty() {
            warnings.push(format!("this client also gains the other servers of that file: {}", gained.join(", ")));
        }
    }
}
