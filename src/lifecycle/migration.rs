//! Moves one scope's servers into a YAML: which servers, and under which names.

use std::collections::{HashMap, HashSet};

use super::carry::{Carried, Obstacle, carry};
use super::clients::Client;
use super::gateway_entry::{GatewayEntry, NAME};
use super::locations::Places;
use super::names;
use super::plan::{Moved, Plan, Report, Wishes};
use super::references::{Expander, Passed, variable_name};
use super::registry::{Registry, name_of};
use super::scope::{Level, Scope, Server};
use super::switches::rule_prefix;
use super::yaml_text::Item;
use crate::support::error::{Error, Result};
use crate::support::text::{escape, shell_word};

pub(super) struct Migration<'a> {
    pub(super) scope: &'a Scope,
    pub(super) wishes: &'a Wishes,
    pub(super) places: &'a Places,
    pub(super) plan: &'a mut Plan,
    /// The entry that the client has already.
    pub(super) gateway: Option<GatewayEntry>,
    /// Every other scope of every client.
    pub(super) others: Vec<Scope>,
    pub(super) passed: Passed,
    pub(super) report: Report,
}

/// Why `server` cannot be moved, if it cannot.
pub(super) fn obstacle(server: &Server, scope: &Scope, places: &Places) -> Option<Obstacle> {
    let environment = crate::decision::Environment::Production;
    carry(server, &names::usable(&server.name), environment, Expander { scope, places }, Passed::default()).err()
}

impl<'a> Migration<'a> {
    pub(super) fn new(scope: &'a Scope, wishes: &'a Wishes, places: &'a Places, plan: &'a mut Plan) -> Self {
        let gateway = scope.gateways(places).into_iter().next();
        let mut others = Scope::everywhere(places, &mut plan.files);
        others.retain(|other| !other.is(scope));
        let passed = gateway.as_ref().map(super::wiring::passed_by).unwrap_or_default();
        let report = Report { label: scope.label(), ..Report::default() };
        Self { scope, wishes, places, plan, gateway, others, passed, report }
    }

    pub(super) fn run(mut self) -> Result<Report> {
        let movable = self.movable();
        if movable.is_empty() {
            self.warn_of_overrides();
            return Ok(self.report);
        }
        let entry_name = self.entry_name()?;
        let mut registry = self.registry()?;
        if self.gateway.is_none() && !self.is_used_by_another(&registry) {
            self.retire_outdated(&mut registry)?;
        }
        let core_variable = self.settle_core_and_limit(&mut registry, &entry_name)?;
        let moved = self.carry_all(movable, &mut registry)?;
        if moved.is_empty() {
            return Ok(self.report);
        }
        registry.save(&mut self.plan.files)?;
        if let Some(url) = core_variable {
            self.passed.env.entry("REEFLEX_CORE_URL".into()).or_insert(url);
        }
        self.wire(&entry_name, &registry, &moved)?;
        self.warn_of_overrides();
        self.warn_of_side_effects(&entry_name, &registry);
        self.report.gateway = Some((entry_name, registry.path));
        Ok(self.report)
    }

    fn movable(&mut self) -> Vec<&'a Server> {
        let scope = self.scope;
        let elsewhere = scope.project.as_ref().filter(|_| scope.level == Level::Elsewhere).map(|project| {
            format!("it belongs to another project; run setup in {}", shell_word(&project.to_string_lossy()))
        });
        let mut movable = Vec::new();
        for server in scope.direct().filter(|server| self.wishes.only.as_ref().is_none_or(|name| *name == server.name))
        {
            match server.disabled.clone().or(elsewhere.clone()).or_else(|| obstacle(server, scope, self.places)) {
                Some(reason) => self.report.left.push((server.name.clone(), reason)),
                None => movable.push(server),
            }
        }
        movable
    }

    /// A new entry must not hide, or be hidden by, the gateway of another level of the same client.
    fn entry_name(&self) -> Result<String> {
        let is_taken = |name: &String| {
            self.scope.has(name) || self.others.iter().any(|other| self.scope.merges_with(other) && other.has(name))
        };
        let level = match self.scope.level {
            Level::User => "reeflex-mcp-user",
            Level::Project => "reeflex-mcp-project",
            Level::Local | Level::Elsewhere => "reeflex-mcp-local",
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

    /// After a `restore`, the client's entry is the truth: an old copy of a changed or disabled server must not start.
    fn retire_outdated(&mut self, registry: &mut Registry) -> Result<()> {
        for server in self.scope.direct() {
            let Some(index) = registry.imported_as(self.scope, &server.name) else { continue };
            let Some(present) = registry.upstreams.get(index) else { continue };
            let name = name_of(present);
            let carried = self.carry(server, &name, Passed::default()).ok().filter(|_| server.disabled.is_none());
            if !carried.is_some_and(|carried| registry.is_same_server(present, &carried.upstream)) {
                registry.comment_out(index)?;
                self.report
                    .warnings
                    .push(format!("'{name}' has changed since it was last imported; the old copy is now a comment"));
            }
        }
        Ok(())
    }

    fn carry(&self, server: &Server, name: &str, passed: Passed) -> Result<Carried, Obstacle> {
        let environment = *self.wishes.environments.get(&server.name).unwrap_or(&self.wishes.environment);
        carry(server, name, environment, Expander { scope: self.scope, places: self.places }, passed)
    }

    /// Returns the servers that are now in `registry`.
    fn carry_all(&mut self, mut servers: Vec<&'a Server>, registry: &mut Registry) -> Result<Vec<&'a Server>> {
        // Names are compared as they appear in variables, so that no token reaches another server.
        let present: HashMap<_, _> =
            registry.upstreams.iter().map(|each| (variable_name(&[&name_of(each)]), each)).collect();
        let mut taken = HashSet::new();
        let (mut moved, mut new) = (Vec::new(), Vec::new());
        // A name that needs no change has first claim to itself.
        servers.sort_by_cached_key(|server| names::usable(&server.name) != server.name);
        let is_service = self.gateway.as_ref().is_some_and(|gateway| gateway.program.is_none());
        for server in servers {
            let first = names::usable(&server.name);
            let mut free = names::numbered(&first).filter(|name| !taken.contains(&variable_name(&[name])));
            let found = free.find_map(|name| {
                let carried = self.carry(server, &name, self.passed.clone());
                match (present.get(&variable_name(&[&name])), &carried) {
                    (Some(present), Ok(carried)) if !registry.is_same_server(present, &carried.upstream) => None,
                    (present, _) => Some(carried.map(|carried| (carried, present.copied()))),
                }
            });
            let (carried, present) = match found {
                Some(Ok((carried, _))) if is_service && carried.passed.env != self.passed.env => {
                    self.report
                        .left
                        .push((server.name.clone(), "a gateway service cannot be given its variables".into()));
                    continue;
                }
                Some(Ok(found)) => found,
                refused => {
                    self.report.left.push((server.name.clone(), refused.and_then(Result::err).unwrap_or_default()));
                    continue;
                }
            };
            let upstream = present.unwrap_or(&carried.upstream);
            let target = |key: &str| upstream["target"][key].as_str().unwrap_or_default().to_owned();
            let (system, environment) = (target("system"), target("environment"));
            taken.insert(variable_name(&[&name_of(upstream)]));
            self.report.moved.push(Moved {
                server: server.name.clone(),
                upstream: name_of(upstream),
                system,
                environment,
            });
            self.report.warnings.extend(carried.warnings.iter().map(|warning| format!("'{}': {warning}", server.name)));
            self.passed = carried.passed;
            moved.push(server);
            if present.is_none() {
                new.push((format!("{}{}", registry.origin(self.scope), escape(&server.name)), carried.upstream));
            }
        }
        let items: Vec<_> = new.iter().map(|(comment, value)| Item { comment: Some(comment.clone()), value }).collect();
        registry.append(&items)?;
        Ok(moved)
    }

    fn warn_of_side_effects(&mut self, entry_name: &str, registry: &Registry) {
        let Report { moved, warnings, .. } = &mut self.report;
        if self.scope.file.client == Client::ClaudeSettings {
            warnings.push(
                "Claude Code reportedly ignores `mcpServers` in its settings, so this gateway entry may never load; \
                 move it to .mcp.json"
                    .into(),
            );
        }
        for Moved { server, upstream, .. } in moved.iter() {
            if let Some(file) = self.scope.switches.rules_about(server) {
                let (old, new) = (rule_prefix(server), rule_prefix(entry_name));
                warnings.push(format!(
                    "permission rules and hooks for {old}__* in {} no longer match: the tools are now {new}__{upstream}__*. \
                     Its deny rules were copied to `tools.deny`; rename the rest",
                    file.display()
                ));
            }
            if let Some(other) = self.others.iter().find(|other| self.scope.merges_with(other) && other.has(server)) {
                warnings.push(format!("'{server}' and its namesake in {} no longer hide each other", other.label()));
            }
        }
        let gained: Vec<_> =
            registry.names().filter(|name| moved.iter().all(|moved| moved.upstream != *name)).collect();
        if self.gateway.is_none() && !gained.is_empty() {
            warnings.push(format!("this client also gains the other servers of that file: {}", gained.join(", ")));
        }
    }
}
