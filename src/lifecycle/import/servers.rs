//! Chooses which of a scope's servers move and under which names, and adds them to the YAML.

use std::collections::{HashMap, HashSet};

use super::carry::{Carried, Obstacle, carry, obstacle};
use super::migration::Migration;
use super::report::MovedServer;
use crate::lifecycle::edit::yaml::ListItem;
use crate::lifecycle::gateway_config::{GatewayConfig, name_of};
use crate::lifecycle::names;
use crate::lifecycle::references::{Expander, PassedVariables, variable_name};
use crate::lifecycle::scope::{Level, Server};
use crate::support::error::Result;
use crate::support::text::{escape_controls, shell_path};

impl<'a> Migration<'a> {
    /// Reports each of the others, with the reason why it stays.
    pub(super) fn movable(&mut self) -> Vec<&'a Server> {
        let scope = self.scope;
        let elsewhere = scope
            .project
            .as_ref()
            .filter(|_| scope.level == Level::OtherProject)
            .map(|project| format!("it belongs to another project; run setup in {}", shell_path(project)));
        let mut movable = Vec::new();
        for server in scope.direct().filter(|server| self.options.only.as_ref().is_none_or(|name| *name == server.name))
        {
            match server.disabled.clone().or(elsewhere.clone()).or_else(|| obstacle(server, scope, self.places)) {
                Some(reason) => self.report.left.push((server.name.clone(), reason)),
                None => movable.push(server),
            }
        }
        movable
    }

    /// After a `restore`, the client's entry is the truth: an old copy of a changed or disabled server must not start.
    pub(super) fn retire_outdated(&mut self, config: &mut GatewayConfig) -> Result<()> {
        for server in self.scope.direct() {
            let Some(index) = config.imported_as(self.scope, &server.name) else { continue };
            let Some(present) = config.upstreams.get(index) else { continue };
            let name = name_of(present);
            let carried =
                self.carry(server, &name, PassedVariables::default()).ok().filter(|_| server.disabled.is_none());
            if !carried.is_some_and(|carried| config.is_same_server(present, &carried.upstream)) {
                config.comment_out(index)?;
                self.report
                    .warnings
                    .push(format!("'{name}' has changed since it was last imported; the old copy is now a comment"));
            }
        }
        Ok(())
    }

    fn carry(&self, server: &Server, name: &str, passed: PassedVariables) -> Result<Carried, Obstacle> {
        let environment = *self.options.environments.get(&server.name).unwrap_or(&self.options.environment);
        carry(server, name, environment, Expander { scope: self.scope, places: self.places }, passed)
    }

    /// Returns the servers that are now in `config`.
    pub(super) fn carry_all(
        &mut self,
        mut servers: Vec<&'a Server>,
        config: &mut GatewayConfig,
    ) -> Result<Vec<&'a Server>> {
        // Names are compared as they appear in variables, so that no token reaches another server.
        let present: HashMap<_, _> =
            config.upstreams.iter().map(|each| (variable_name(&[&name_of(each)]), each)).collect();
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
                    (Some(present), Ok(carried)) if !config.is_same_server(present, &carried.upstream) => None,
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
            self.report.moved.push(MovedServer {
                server: server.name.clone(),
                upstream: name_of(upstream),
                system,
                environment,
                may_sign_in: upstream["auth"]["login"].is_object(),
            });
            self.report.warnings.extend(carried.warnings.iter().map(|warning| format!("'{}': {warning}", server.name)));
            self.passed = carried.passed;
            moved.push(server);
            if present.is_none() {
                new.push((format!("{}{}", config.origin(self.scope), escape_controls(&server.name)), carried.upstream));
            }
        }
        let items: Vec<_> =
            new.iter().map(|(comment, value)| ListItem { comment: Some(comment.clone()), value }).collect();
        config.append(&items)?;
        Ok(moved)
    }
}
