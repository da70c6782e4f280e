//! Chooses the YAML that a scope's servers move into, so that no client gains another's.

use std::path::PathBuf;

use super::migration::Migration;
use crate::config::CONFIG_FILE;
use crate::lifecycle::gateway_config::GatewayConfig;
use crate::lifecycle::gateway_entry::GatewayEntry;
use crate::lifecycle::names;
use crate::lifecycle::scope::Level;
use crate::support::error::{Error, Result};

impl Migration<'_> {
    pub(super) fn is_used_by_another(&self, config: &GatewayConfig) -> bool {
        let mut gateways = self.others.iter().flat_map(|other| GatewayEntry::all_in(other, self.places));
        config.serves_another_than(self.scope) || gateways.any(|gateway| gateway.uses(&config.path))
    }

    /// The YAML that the entry names, else the one asked for, else the first usual one that no other client has.
    pub(super) fn destination(&mut self) -> Result<GatewayConfig> {
        let label = &self.report.label;
        let in_use = self.gateway.as_ref().and_then(|gateway| gateway.config.as_ref());
        let path = match (&self.gateway, in_use, &self.options.config) {
            (Some(gateway), Some(in_use), Some(asked)) if !gateway.uses(asked) && in_use.exists() => {
                return Err(Error::new(format!(
                    "{label} already uses {}, and would lose its servers",
                    in_use.display()
                ))
                .with_hint("name that file with --config, or run `reeflex-mcp restore` first"));
            }
            (_, _, Some(path)) | (_, Some(path), None) => path.clone(),
            (Some(GatewayEntry { program: None, .. }), ..) => {
                return Err(Error::new(format!("{label} reaches its gateway by URL"))
                    .with_hint("name that gateway's file with --config"));
            }
            _ => {
                for path in self.usual_paths() {
                    let config = GatewayConfig::open(&path, self.files)?;
                    if !self.is_used_by_another(&config) {
                        return Ok(config);
                    }
                }
                return Err(Error::new(format!("{label}: every usual config file is taken")).with_hint("pass --config"));
            }
        };
        GatewayConfig::open(&path, self.files)
    }

    fn usual_paths(&self) -> Vec<PathBuf> {
        let id = self.scope.file.client.id;
        let (first, folder, name) = match (&self.scope.project, self.scope.level) {
            (Some(project), Level::Project) => (Some(project.clone()), project.join(".reeflex-mcp"), id.to_owned()),
            (Some(project), _) => {
                let project = names::usable(&project.file_name().unwrap_or_default().to_string_lossy());
                (None, self.places.own_config.clone(), format!("{id}-{project}"))
            }
            (None, _) => (None, self.places.own_config.clone(), id.to_owned()),
        };
        let numbered = names::numbered(&name).take(100).map(|name| folder.join(name));
        first.into_iter().chain(numbered).map(|folder| folder.join(CONFIG_FILE)).collect()
    }
}
