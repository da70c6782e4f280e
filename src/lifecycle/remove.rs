//! Plans `remove`: one upstream leaves its YAML, and each client that it came from gets its own entry back.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::client_file::ClientFile;
use super::clients::Piece;
use super::edit::Document;
use super::files::{Files, Readers};
use super::gateway_config::{self, GatewayConfig, name_of};
use super::gateway_entry::GatewayEntry;
use super::import::as_upstream;
use super::places::Places;
use super::references::Expander;
use super::role::Role;
use super::same_file::is_same_file;
use super::scope::{Scope, Server};
use super::{names, undo};
use crate::support::error::{Error, Result};

#[derive(Debug, Default)]
pub(crate) struct Removal {
    /// The server's name in each client that gets it back, and that client.
    pub returned: Vec<(String, String)>,
    /// It was the YAML's last upstream.
    pub empties_config: bool,
    pub warnings: Vec<String>,
    pub files: Files,
    edited: Vec<PathBuf>,
}

/// A server's entry as it was before it moved, and the version of the client's file that has it.
struct FormerEntry {
    server: Server,
    document: Rc<Document>,
}

/// Whether the YAML at `config` has an upstream that `remove name` would mean.
pub(crate) fn has_upstream(config: &Path, name: &str) -> Result<bool> {
    Ok(GatewayConfig::open(config, &mut Files::default())?.find(name).is_some())
}

impl Removal {
    /// `chosen` may have files that lie in no usual place.
    pub(crate) fn plan(name: &str, path: &Path, chosen: &[ClientFile], places: &Places) -> Result<Self> {
        let mut removal = Self::default();
        let config = GatewayConfig::open(path, &mut removal.files)?;
        let (index, upstream) = config
            .find(name)
            .ok_or_else(|| Error::new(format!("there is no upstream '{name}' in {}", path.display())))?;
        removal.empties_config = config.upstreams.len() == 1;
        for (scope, gateway) in removal.clients_of(path, chosen, places) {
            removal.edit_client(&scope, &gateway, &config, &upstream, places)?;
        }
        if let Some(origin) = config.origin_of(&name_of(&upstream)).filter(|_| removal.returned.is_empty()) {
            return Err(Error::new(format!("'{name}' came from {origin}, but no client's file has a record of that"))
                .with_hint("no file was changed; name that file with --path, or delete the upstream by hand"));
        }
        if removal.returned.is_empty() {
            removal.warnings.push(format!("no client is known to have had '{name}', so none gets it back"));
        }
        // The clients are written first, so that a failure halfway loses no server.
        undo::record(&removal.edited, &mut removal.files)?;
        config.take_out(index, &mut removal.files)?;
        Ok(removal)
    }

    /// Every client that uses the YAML, chosen or not, since they all lose the upstream.
    fn clients_of(&mut self, config: &Path, chosen: &[ClientFile], places: &Places) -> Vec<(Scope, GatewayEntry)> {
        let mut found: Vec<(Scope, GatewayEntry)> = Vec::new();
        for file in chosen.iter().chain(&ClientFile::existing(places)) {
            for scope in Scope::all_in(file, places, &mut self.files).unwrap_or_default() {
                let mut gateways = GatewayEntry::all_in(&scope, places).into_iter();
                if let Some(gateway) = gateways.find(|gateway| gateway.uses(config) || gateway.program.is_none())
                    && found.iter().all(|(other, _)| !other.is(&scope))
                {
                    found.push((scope, gateway));
                }
            }
        }
        found
    }

    fn edit_client(
        &mut self,
        scope: &Scope,
        gateway: &GatewayEntry,
        config: &GatewayConfig,
        upstream: &Value,
        places: &Places,
    ) -> Result<()> {
        let (path, label) = (&scope.file.path, scope.label());
        let mut document = scope.file.open(&mut self.files)?;
        let carried = |server: &Server| {
            as_upstream(server, &name_of(upstream), Expander { scope, places }, gateway.passed_variables())
        };
        let became_it = |server: &Server| match config.imported_as(scope, &server.name) {
            Some(index) => config.upstreams.get(index) == Some(upstream),
            // A YAML in braces has no comments, and a server that two clients share has only the first one's.
            None => {
                names::numbered(&names::usable(&server.name)).take(100).any(|name| name == name_of(upstream))
                    && carried(server)
                        .is_some_and(|it| gateway_config::address(&it) == gateway_config::address(upstream))
            }
        };
        let former = former_entries(scope, &mut self.files)?.into_iter().find(|former| became_it(&former.server));
        if let Some(FormerEntry { server, document: original }) = &former {
            if scope.has(&server.name) {
                self.warnings.push(format!("{label} has a '{}' of its own again, which stays as it is", server.name));
            } else {
                document.copy_from(original, &[scope.container(), vec![&server.name]].concat())?;
            }
            let is_unchanged = |it: Value| config.is_same_server(upstream, &it) && it["tools"] == upstream["tools"];
            if !carried(server).is_some_and(is_unchanged) {
                self.warnings.push(format!("{label} gets the entry that it had, without your changes in the YAML"));
            }
            self.returned.push((server.name.clone(), label));
        } else if gateway.program.is_some() && config.origin_of(&name_of(upstream)).is_some() {
            self.warnings.push(format!("{label} shares that YAML, and loses the server"));
        }
        let former = former.map(|former| former.server.entry).unwrap_or_default();
        self.trim_gateway(
            &mut document,
            Expander { scope, places },
            gateway,
            &unused_variables(gateway, config, upstream),
            &former,
        )?;
        self.files.write(path, &document.text(), Readers::Same)?;
        if self.edited.iter().all(|other| !is_same_file(other, path)) {
            self.edited.push(path.clone());
        }
        Ok(())
    }

    /// Takes out the variables that only this server used, which the others would now inherit, or else the whole entry.
    fn trim_gateway(
        &mut self,
        document: &mut Document,
        expander: Expander<'_>,
        gateway: &GatewayEntry,
        unused: &[String],
        former: &Value,
    ) -> Result<()> {
        let (scope, variables) = (expander.scope, gateway.passed_variables().env);
        let drops_entry = self.empties_config && gateway.program.is_some();
        let mut dropped = variables.iter().filter(|(name, _)| drops_entry || unused.contains(name));
        // A token may have been renewed in the gateway's entry, and be written nowhere else.
        let is_lost = |piece: &Piece| matches!(piece, Piece::Text(text) if !mentions(former, text));
        if dropped.any(|(_, value)| expander.pieces(value).iter().any(is_lost)) {
            let present = self.files.on_disk(&scope.file.path)?.unwrap_or_default();
            let copy = undo::keep_copy(&scope.file.path, &present, &mut self.files)?;
            self.warnings.push(format!(
                "the gateway's entry loses a variable that the server's own entry lacks; the file as it was is in {}",
                copy.display()
            ));
        }
        let (container, name, keys) = (scope.container(), gateway.server.name.as_str(), gateway.launch().keys);
        if drops_entry {
            document.remove(&container, &[name])
        } else if unused.is_empty() {
            Ok(())
        } else {
            let env = [container.as_slice(), &[name], keys.inside.as_slice(), &[keys.env]].concat();
            document.remove(&env, &Vec::from_iter(unused.iter().map(String::as_str)))
        }
    }
}

/// The newest first.
fn former_entries(scope: &Scope, files: &mut Files) -> Result<Vec<FormerEntry>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for (before, after) in undo::history(&scope.file, files)? {
        let before = Rc::new(before);
        let entries = before.get(&scope.container()).and_then(Value::as_object).into_iter().flatten();
        for (name, entry) in entries {
            let has_moved = after.get(&scope.container()).is_none_or(|entries| entries.get(name).is_none());
            if has_moved && seen.insert(name.clone()) {
                let (name, entry) = (name.clone(), entry.clone());
                let server = Server { name, entry, role: Role::Direct, disabled: None, repeated: false };
                found.push(FormerEntry { server, document: before.clone() });
            }
        }
    }
    Ok(found)
}

/// The variables of the gateway's entry that `upstream` names, and nothing else in its YAML does.
fn unused_variables(gateway: &GatewayEntry, config: &GatewayConfig, upstream: &Value) -> Vec<String> {
    let count = |text: &str, name: &str| {
        text.split(|each: char| !each.is_ascii_alphanumeric() && each != '_').filter(|word| *word == name).count()
    };
    let (own, all) = (upstream.to_string(), config.without_comments());
    let is_unused = |name: &String| count(&own, name) > 0 && count(&all, name) <= count(&own, name);
    gateway.passed_variables().env.into_keys().filter(|name| !name.starts_with("REEFLEX_") && is_unused(name)).collect()
}

/// Whether `value` is, or is a part of, any text in `entry`.
fn mentions(entry: &Value, value: &str) -> bool {
    match entry {
        Value::String(text) => text.contains(value),
        Value::Array(items) => items.iter().any(|item| mentions(item, value)),
        Value::Object(members) => members.values().any(|member| mentions(member, value)),
        _ => false,
    }
}
