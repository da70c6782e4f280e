//! Points a client at the gateway: its entry, the core that it asks, and the lists that must name it.

use serde_json::{Value, json};

use super::migration::Migration;
use super::options::WantedCore;
use crate::decision::Profile;
use crate::lifecycle::client_file::ClientFile;
use crate::lifecycle::clients::{Client, Meaning};
use crate::lifecycle::edit::{Document, words};
use crate::lifecycle::files::Readers;
use crate::lifecycle::gateway_config::{self, GatewayConfig};
use crate::lifecycle::gateway_entry::GatewayEntry;
use crate::lifecycle::same_file::is_same_file;
use crate::lifecycle::scope::Server;
use crate::support::error::Result;

/// Seconds that a client with a start-up time-out waits for the gateway, beyond the wait for its slowest upstream.
const STARTUP_MARGIN: f64 = 10.0;
const SHORTEST_STARTUP: f64 = 60.0;

impl Migration<'_> {
    /// Starts a new YAML, or fits one that exists to a new client. Returns the entry's `REEFLEX_CORE_URL`.
    pub(super) fn settle_core_and_limit(
        &mut self,
        config: &mut GatewayConfig,
        entry_name: &str,
    ) -> Result<Option<String>> {
        let settings = gateway_config::settings(&config.path, self.files)?.unwrap_or_default();
        let in_entry = self.passed.env.get("REEFLEX_CORE_URL").cloned();
        let chosen = match &self.options.core {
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
        if config.is_new {
            let is_bundled = in_entry.is_none() && matches!(self.options.core, WantedCore::Bundled);
            self.report.falls_back_to_bundled_core = is_bundled;
            let inherited =
                if let WantedCore::Inherited(core) = &self.options.core { Some(core.as_str()) } else { None };
            let core = in_entry.as_deref().filter(|core| !core.contains('$')).or(chosen.as_deref()).or(inherited);
            config.start(
                core.or(is_bundled.then_some("local")),
                Profile::Workstation,
                limit,
                Some(self.scope.file.client),
            );
            return Ok(chosen.filter(|core| core != "local"));
        }
        if let Some(limit) = limit.filter(|_| self.gateway.is_none()) {
            let fits =
                settings.max_tool_name.map_or_else(|| config.limit_tool_names(limit).is_ok(), |set| set <= limit);
            if !fits {
                self.report
                    .warnings
                    .push(format!("this client needs `max_tool_name: {limit}` in {}", config.path.display()));
            }
        }
        Ok(chosen.filter(|core| core != "local" || settings.core.as_ref() != Some(core)))
    }

    /// Puts the gateway's entry in the place of the `moved` servers.
    pub(super) fn wire(&mut self, entry_name: &str, config: &GatewayConfig, moved: &[&Server]) -> Result<()> {
        let scope = self.scope;
        let path = [scope.container(), vec![entry_name]].concat();
        let wanted = self.entry(config, moved);
        let gateway = self.gateway.clone();
        let names: Vec<_> = moved.iter().map(|server| server.name.as_str()).collect();
        self.edit(&scope.file, |document| {
            match &gateway {
                None => document.set(&path, &wanted)?,
                Some(gateway) if gateway.program.is_some() => {
                    update(document, &path, scope.file.client, gateway, &wanted, config)?
                }
                Some(_) => {}
            }
            document.remove(&scope.container(), &names)
        })?;

        let lists = &scope.switches.allow_lists;
        let is_listed = |name: &str| lists.iter().any(|list| list.names.iter().any(|listed| listed == name));
        let unapproved: Vec<_> = names.iter().copied().filter(|name| !is_listed(name)).collect();
        if let Some(key) = lists.first().and_then(|list| list.path.last())
            && !unapproved.is_empty()
        {
            // Listing the gateway would approve these on the user's behalf.
            let unapproved = unapproved.join(", ");
            self.report.warnings.push(format!(
                "`{key}` does not name {unapproved}; approving '{entry_name}' in the client starts those too"
            ));
            return Ok(());
        }
        let names_a_moved_server = |listed: &[String]| listed.iter().any(|name| names.contains(&name.as_str()));
        for list in lists.iter().filter(|list| names_a_moved_server(&list.names)) {
            let path: Vec<_> = list.path.iter().map(String::as_str).collect();
            self.edit(&scope.file.sibling(list.file.clone()), |document| add_word(document, &path, entry_name))?;
        }
        Ok(())
    }

    pub(super) fn edit(&mut self, file: &ClientFile, change: impl FnOnce(&mut Document) -> Result<()>) -> Result<()> {
        let mut document = file.open(self.files)?;
        change(&mut document).map_err(|error| error.within(file.path.display()))?;
        self.files.write(&file.path, &document.text(), Readers::Same)?;
        if !self.edited.iter().any(|path| is_same_file(path, &file.path)) {
            self.edited.push(file.path.clone());
            if file.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
                self.report
                    .warnings
                    .push(format!("{} is read-only; it is replaced, and stays so", file.path.display()));
            }
        }
        Ok(())
    }

    /// The entry as it would be if it were new.
    fn entry(&self, config: &GatewayConfig, moved: &[&Server]) -> Value {
        let client = self.scope.file.client;
        let program = &self.options.program.path;
        let replaced: Vec<_> = moved.iter().map(|server| &server.entry).collect();
        let mut entry = (client.new_entry)(&replaced);
        let keys = client.launch(&entry).keys;
        let launch = match keys.inside {
            Some(key) => &mut entry[key],
            None => &mut entry,
        };
        let args = ["--transport", "stdio", "--config", &*config.path.to_string_lossy()].map(str::to_owned);
        for (key, value) in keys.members(&program.to_string_lossy(), &args) {
            launch[key] = value;
        }
        if !self.passed.env.is_empty() {
            launch[keys.env] = json!(self.passed.env);
        }
        if let Some(key) = client.own_key(Meaning::PassedVariables)
            && !self.passed.by_name.is_empty()
        {
            entry[key] = json!(self.passed.by_name);
        }
        if let Some((key, per_second)) = client.startup_key() {
            let waits = config.upstreams.iter().filter_map(|upstream| upstream["connect_timeout"].as_f64());
            let slowest = waits.reduce(f64::max).unwrap_or_default();
            entry[key] = (gateway_config::seconds(SHORTEST_STARTUP.max(slowest + STARTUP_MARGIN)) * per_second).into();
        }
        let timeout = &client.call_timeout;
        let timeouts = replaced.iter().filter_map(|entry| entry[timeout.key].as_f64());
        let longer = timeouts.filter(|written| (timeout.in_seconds)(*written) > timeout.default_seconds);
        // One key may set both time-outs.
        if let Some(longest) = longer.chain(entry[timeout.key].as_f64()).reduce(f64::max) {
            entry[timeout.key] = (longest.ceil().min(f64::from(i32::MAX)) as u64).into();
        }
        entry
    }

    pub(super) fn warn_of_overrides(&mut self) {
        let Some(gateway) = &self.gateway else { return };
        self.report.warnings.extend(gateway.overrides(self.files));
        let settings = gateway.config.as_deref().and_then(|path| gateway_config::settings(path, self.files).ok()?);
        let in_use = self.passed.env.get("REEFLEX_CORE_URL").cloned().or_else(|| settings?.core);
        if matches!(&self.options.core, WantedCore::Given(core) if in_use.as_ref() != Some(core)) {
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
    client: &Client,
    gateway: &GatewayEntry,
    wanted: &Value,
    config: &GatewayConfig,
) -> Result<()> {
    let entry = &gateway.server.entry;
    let keys = gateway.launch().keys;
    let launch = [path, keys.inside.as_slice()].concat();
    let args = [&launch, [keys.args].as_slice()].concat();
    if !gateway.uses(&config.path) {
        let config = config.path.to_string_lossy();
        let mut kept = words(document.get(&args));
        if let Some(at) = kept.iter().position(|arg| arg == "--config") {
            kept.drain(at..kept.len().min(at + 2));
        }
        kept.retain(|arg| !arg.starts_with("--config="));
        kept.extend(["--config".to_owned(), config.into_owned()]);
        document.set(&args, &kept.into())?;
    }
    for (name, value) in client.launch(wanted).env().as_object().into_iter().flatten() {
        let variable = [&launch, [keys.env, name].as_slice()].concat();
        if document.get(&variable).is_none() {
            document.set(&variable, value)?;
        }
    }
    if let Some(key) = client.own_key(Meaning::PassedVariables) {
        for name in words(wanted.get(key)) {
            add_word(document, &[path, &[key]].concat(), &name)?;
        }
    }
    for key in client.startup_key().map(|(key, _)| key).into_iter().chain([client.call_timeout.key]) {
        if wanted[key].as_f64() > entry[key].as_f64() {
            document.set(&[path, &[key]].concat(), &wanted[key])?;
        }
    }
    Ok(())
}
