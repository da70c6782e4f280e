//! Points a client at the gateway: its entry, the core that it asks, and the lists that must name it.

use serde_json::{Value, json};

use super::clients::Client;
use super::document::Document;
use super::files::Access;
use super::gateway_entry::{self, GatewayEntry};
use super::locations::ClientFile;
use super::migration::Migration;
use super::plan::WantedCore;
use super::references::Passed;
use super::registry::{self, Registry};
use super::scope::{self, Server};
use super::switches::words;
use super::{drift, files};
use crate::support::error::{Context, Result};

/// Seconds that Codex waits for the gateway, beyond the wait for its slowest upstream.
const STARTUP_MARGIN: f64 = 10.0;
const SHORTEST_STARTUP: f64 = 60.0;

pub(super) fn passed_by(gateway: &GatewayEntry) -> Passed {
    let env = gateway_entry::launch(&gateway.server.entry).0["env"].as_object().into_iter().flatten();
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Passed {
        env: env.map(|(name, value)| (name.clone(), text(value))).collect(),
        by_name: words(gateway.server.entry.get("env_vars")).into_iter().collect(),
    }
}

impl Migration<'_> {
    /// Starts a new YAML, or fits one that exists to a new client. Returns the entry's `REEFLEX_CORE_URL`.
    pub(super) fn settle_core_and_limit(
        &mut self,
        registry: &mut Registry,
        entry_name: &str,
    ) -> Result<Option<String>> {
        let settings = registry::settings(&registry.path, &mut self.plan.files)?.unwrap_or_default();
        let in_entry = self.passed.env.get("REEFLEX_CORE_URL").cloned();
        let chosen = match &self.wishes.core {
            WantedCore::Given(core) => Some(core.clone()),
            WantedCore::Inherited(core) if settings.core.is_none() && self.gateway.is_none() => Some(core.clone()),
            _ => None,
        };
        if chosen.as_ref().is_some_and(|core| core != "local") && !self.passed.env.contains_key("REEFLEX_CORE_TOKEN") {
            self.report
                .warnings
                .push("if reeflex-core needs a token, add REEFLEX_CORE_TOKEN to the entry's `env`".into());
        }
        let limit = self.scope.file.client.max_tool_name(entry_name);
        if registry.is_new {
            let is_bundled = in_entry.is_none() && matches!(self.wishes.core, WantedCore::Bundled);
            self.report.falls_back_to_bundled_core = is_bundled;
            let inherited =
                if let WantedCore::Inherited(core) = &self.wishes.core { Some(core.as_str()) } else { None };
            let core = in_entry.as_deref().filter(|core| !core.contains('$')).or(chosen.as_deref()).or(inherited);
            registry.start(core.or(is_bundled.then_some("local")), limit);
            return Ok(chosen.filter(|core| core != "local"));
        }
        if let Some(limit) = limit.filter(|_| self.gateway.is_none()) {
            let fits =
                settings.max_tool_name.map_or_else(|| registry.limit_tool_names(limit).is_ok(), |set| set <= limit);
            if !fits {
                self.report
                    .warnings
                    .push(format!("this client needs `max_tool_name: {limit}` in {}", registry.path.display()));
            }
        }
        Ok(chosen.filter(|core| core != "local" || settings.core.as_ref() != Some(core)))
    }

    /// Puts the gateway's entry in the place of the `moved` servers.
    pub(super) fn wire(&mut self, entry_name: &str, registry: &Registry, moved: &[&Server]) -> Result<()> {
        let scope = self.scope;
        let path = [scope.container(), vec![entry_name]].concat();
        let wanted = self.entry(registry, moved)?;
        let gateway = self.gateway.clone();
        let names: Vec<_> = moved.iter().map(|server| server.name.as_str()).collect();
        self.edit(&scope.file, |document| {
            match &gateway {
                None => document.set(&path, &wanted)?,
                Some(gateway) if gateway.program.is_some() => update(document, &path, gateway, &wanted, registry)?,
                Some(_) => {}
            }
            document.remove(&scope.container(), &names)
        })?;

        let lists = &scope.switches.allow_lists;
        let is_listed = |name: &str| lists.iter().any(|list| list.names.iter().any(|listed| listed == name));
        let unapproved: Vec<_> = names.iter().copied().filter(|name| !is_listed(name)).collect();
        if !lists.is_empty() && !unapproved.is_empty() {
            // Listing the gateway would approve these on the user's behalf.
            let unapproved = unapproved.join(", ");
            self.report.warnings.push(format!(
                "`enabledMcpjsonServers` does not name {unapproved}; approving '{entry_name}' in Claude Code starts those too"
            ));
            return Ok(());
        }
        let names_a_moved_server = |listed: &[String]| listed.iter().any(|name| names.contains(&name.as_str()));
        for list in lists.iter().filter(|list| names_a_moved_server(&list.names)) {
            let path: Vec<_> = list.path.iter().map(String::as_str).collect();
            self.edit(&list.file, |document| add_word(document, &path, entry_name))?;
        }
        Ok(())
    }

    fn edit(&mut self, file: &ClientFile, change: impl FnOnce(&mut Document) -> Result<()>) -> Result<()> {
        let mut document = scope::open(file, &mut self.plan.files)?;
        change(&mut document).map_err(|error| error.within(file.path.display()))?;
        self.plan.files.write(&file.path, &document.text(), Access::Same)?;
        if !self.plan.edited.iter().any(|path| files::real_path(path) == files::real_path(&file.path)) {
            self.plan.edited.push(file.path.clone());
            if file.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
                self.report
                    .warnings
                    .push(format!("{} is read-only; it is replaced, and stays so", file.path.display()));
            }
        }
        Ok(())
    }

    /// The entry as it would be if it were new.
    fn entry(&self, registry: &Registry, moved: &[&Server]) -> Result<Value> {
        let client = self.scope.file.client;
        let program = gateway_entry::own_program().context("cannot find this program's own path")?;
        let mut entry = match client {
            Client::VsCode => json!({"type": "stdio"}),
            Client::Zed if moved.iter().any(|server| server.entry["source"] == "custom") => json!({"source": "custom"}),
            _ => json!({}),
        };
        entry["command"] = program.to_string_lossy().into();
        entry["args"] = json!(["--transport", "stdio", "--config", registry.path.to_string_lossy()]);
        if !self.passed.env.is_empty() {
            entry["env"] = json!(self.passed.env);
        }
        if client == Client::Codex {
            if !self.passed.by_name.is_empty() {
                entry["env_vars"] = json!(self.passed.by_name);
            }
            let waits = registry.upstreams.iter().filter_map(|upstream| upstream["connect_timeout"].as_f64());
            let wait = waits.map(|wait| wait + STARTUP_MARGIN).fold(SHORTEST_STARTUP, f64::max);
            entry["startup_timeout_sec"] = registry::seconds(wait).into();
        }
        let timeouts = moved.iter().filter_map(|server| server.entry[client.timeout_key()].as_f64());
        let longer = timeouts.filter(|written| client.timeout_in_seconds(*written) > client.default_timeout());
        if let Some(longest) = longer.reduce(f64::max) {
            entry[client.timeout_key()] = (longest.ceil().min(f64::from(i32::MAX)) as u64).into();
        }
        Ok(entry)
    }

    pub(super) fn warn_of_overrides(&mut self) {
        let Some(gateway) = &self.gateway else { return };
        self.report.warnings.extend(drift::overrides(gateway, &mut self.plan.files));
        let settings =
            gateway.config.as_deref().and_then(|path| registry::settings(path, &mut self.plan.files).ok()?);
        let in_use = self.passed.env.get("REEFLEX_CORE_URL").cloned().or_else(|| settings?.core);
        if matches!(&self.wishes.core, WantedCore::Given(core) if in_use.as_ref() != Some(core)) {
            self.report.warnings.push(
                "this gateway keeps the core that it has; to change it, edit `core` in its YAML, \
                 and REEFLEX_CORE_URL in its entry"
                    .into(),
            );
        }
    }
}

fn add_word(document: &mut Document, path: &[&str], word: &str) -> Result<()> {
    if words(document.get(path)).iter().any(|present| present == word) { Ok(()) } else { document.push(path, word) }
}

/// Adds what is missing to the entry at `path`. Nothing that it has is dropped or lowered.
fn update(
    document: &mut Document,
    path: &[&str],
    gateway: &GatewayEntry,
    wanted: &Value,
    registry: &Registry,
) -> Result<()> {
    let entry = &gateway.server.entry;
    let nesting: &[&str] = if entry["command"].is_object() { &["command"] } else { &[] };
    let args = [path, nesting, &["args"]].concat();
    if !gateway.uses(&registry.path) {
        let config = registry.path.to_string_lossy();
        let mut kept = words(document.get(&args));
        if let Some(at) = kept.iter().position(|arg| arg == "--config") {
            kept.drain(at..kept.len().min(at + 2));
        }
        kept.retain(|arg| !arg.starts_with("--config="));
        kept.extend(["--config".to_owned(), config.into_owned()]);
        document.set(&args, &kept.into())?;
    }
    for (name, value) in wanted["env"].as_object().into_iter().flatten() {
        let variable = [path, nesting, &["env", name]].concat();
        if document.get(&variable).is_none() {
            document.set(&variable, value)?;
        }
    }
    for name in words(wanted.get("env_vars")) {
        add_word(document, &[path, &["env_vars"]].concat(), &name)?;
    }
    for key in ["startup_timeout_sec", "tool_timeout_sec", "timeout"] {
        if wanted[key].as_f64() > entry[key].as_f64() {
            document.set(&[path, &[key]].concat(), &wanted[key])?;
        }
    }
    Ok(())
}
