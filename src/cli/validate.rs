//! `reeflex-mcp validate`: checks the config and the files that it names, as CI can.

use std::process::ExitCode;
use std::sync::Arc;

use serde::Serialize;

use super::shared::config_flag::ConfigFlag;
use super::shared::name_warnings::{self, ToolNames};
use super::shared::output::{self, say};
use super::shared::strict::StrictFlag;
use super::shared::tool_warnings::{self, Warning, warning};
use crate::back::lost_stops;
use crate::config::mappings::Mappings;
use crate::config::pins::Pins;
use crate::config::{Config, CoreConfig, Misfit};
use crate::registry::Problem;
use crate::runtime::trial::{Trials, bare_tools};
use crate::support::error::Result;
use crate::support::text::escape;
use crate::wire::Tool;

/// Check the config, mappings, pins, rules and policy; it needs no secret, core or server
#[derive(Debug, clap::Args)]
#[command(after_help = "It starts nothing and writes nothing. The names of tools come from reeflex-mcp.lock.\n\n\
    Example:\n  reeflex-mcp validate --strict")]
pub(super) struct Args {
    #[command(flatten)]
    config: ConfigFlag,
    #[command(flatten)]
    strict: StrictFlag,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    version: u32,
    /// Whether the exit code is 0.
    ok: bool,
    config: Option<String>,
    errors: Vec<Problem>,
    warnings: Vec<Warning>,
    /// Upstreams whose tools are not known, so that a misspelt one cannot be found.
    unchecked: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let mut report = Report { version: 1, ..Report::default() };
    if let Some(config) = report.loaded(args.config.load()) {
        report.check(&config);
    }
    if !args.json {
        report.show();
    }
    report.ok = report.errors.is_empty() && !args.strict.fails(!report.warnings.is_empty());
    if args.json {
        output::json(&report)?;
    }
    Ok(if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Report {
    /// Notes a failure and goes on, so that one run shows a fault in each kind of file.
    fn loaded<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.errors.push(error.into())).ok()
    }

    fn check(&mut self, config: &Config) {
        self.config = config.path.as_ref().map(|path| path.display().to_string());
        let mappings = self.loaded(Mappings::load_quietly(config));
        let pins = self.loaded(Pins::load(config)).unwrap_or_default();
        let tools = ToolNames::from_iter(
            pins.upstreams.iter().map(|(name, pins)| (name.clone(), pins.keys().cloned().collect())),
        );
        let names = config.upstreams.iter().map(|upstream| upstream.name.clone());
        self.unchecked = names.filter(|name| !tools.contains_key(name)).collect();
        self.warnings.extend(name_warnings::of_lock(config, &pins));
        if let Some(mappings) = &mappings {
            self.check_mappings(config, mappings, &tools);
            self.warnings.extend(name_warnings::all(config, mappings, &tools, &[]));
        }
        // With a remote core, the folder is the one that `reeflex-mcp core` serves from this file.
        if config.core == CoreConfig::Local || config.local_core.policy_dir.is_some() {
            let trials = Trials::of_policy(config, &mappings.unwrap_or_default(), |name| definitions(&tools, name));
            let unknown = self.loaded(trials).unwrap_or_default().unknown_obligations;
            let message = "the policy names obligations that this program cannot honour, so it refuses those calls";
            self.warnings.extend(warning("unknown_obligation", message.into(), unknown));
        }
    }

    fn check_mappings(&mut self, config: &Config, mappings: &Mappings, tools: &ToolNames) {
        self.warnings.extend(tool_warnings::unused_files(config, mappings));
        for (path, tools) in mappings.without_externality() {
            let message = format!(
                "entries of {} that give no externality, so the outbound budget does not count them",
                path.display()
            );
            self.warnings.extend(warning("no_externality", message, tools.into_iter().map(str::to_owned).collect()));
        }
        for upstream in &config.upstreams {
            let (settings, listed) = (mappings.settings_for(upstream), tools.get(&upstream.name));
            let is_listed = |tool: &str| listed.is_none_or(|listed| listed.iter().any(|name| name == tool));
            self.warnings.extend(tool_warnings::unread_sql(&upstream.name, &settings, is_listed));
            let (mapping, defined) = (settings.mapping.as_deref(), definitions(tools, &upstream.name));
            self.warnings.extend(Misfit::find(&upstream.name, mapping, &defined).and_then(tool_warnings::of_misfit));

            let lost = lost_stops(upstream, mapping, listed.map(|_| &defined[..]));
            let message = format!("stops of '{}' that lack `stop: true`, or that its filter hides", upstream.name);
            self.warnings.extend(warning("lost_stop", message, lost.into_keys().collect()));
        }
    }

    fn show(&self) {
        for Problem { message, hint } in &self.errors {
            say!("{} {}", console::style("error:").red(), escape(message));
            hint.iter().for_each(|hint| say!("hint: {}", escape(hint)));
        }
        self.warnings.iter().for_each(Warning::show);
        if !self.unchecked.is_empty() {
            let names = self.unchecked.join(", ");
            say!("The names of tools were not checked for {}. `reeflex-mcp pin` records them.", escape(&names));
        }
        if let Some(config) = &self.config {
            say!("{}: {} error(s), {} warning(s).", escape(config), self.errors.len(), self.warnings.len());
        }
    }
}

/// The lock keeps a tool's name, and only digests of the rest.
fn definitions(tools: &ToolNames, upstream: &str) -> Vec<Arc<Tool>> {
    bare_tools(tools.get(upstream).into_iter().flatten().map(String::as_str))
}
