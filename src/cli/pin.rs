//! `reeflex-mcp pin`: records the tools' definitions in the lock file, or checks them against it.

use std::process::ExitCode;

use serde::Serialize;

use super::shared::config_flag::ConfigFlag;
use super::shared::output::{self, say};
use super::shared::strict::StrictFlag;
use super::shared::upstream_choice::narrowed;
use crate::config::mappings::Mappings;
use crate::config::pins::{Pin, Pins, ToolPins};
use crate::runtime::Survey;
use crate::support::error::{Error, Result};
use crate::support::text::escape;

/// Record each tool's definition in reeflex-mcp.lock, so that a changed or new tool is withheld
#[derive(Debug, clap::Args)]
#[command(after_help = "It starts the upstreams, but calls no tool and asks no core.\n\n\
    Examples:\n  reeflex-mcp pin\n  reeflex-mcp pin --check --strict")]
#[command(mut_arg("strict", |strict| strict.requires("check")))]
pub(super) struct Args {
    /// Only these upstreams [default: all]
    #[arg(value_name = "UPSTREAM")]
    upstreams: Vec<String>,
    /// Write nothing; show what has changed, and exit 1 if anything has
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    strict: StrictFlag,
    #[command(flatten)]
    pub config: ConfigFlag,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct UpstreamResult {
    name: String,
    /// Why it could not be listed. It keeps the pins that it had.
    error: Option<String>,
    was_pinned: bool,
    tools: usize,
    changes: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    tool: String,
    /// `new`, `changed` or `removed`.
    kind: &'static str,
    fields: Vec<String>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let config = narrowed(args.config.load()?, &args.upstreams)?;
    let path = Pins::path(&config).ok_or_else(|| Error::new("pins need a config file"))?;
    let mut pins = Pins::load(&config)?;
    if args.check && !config.upstreams.iter().any(|upstream| pins.upstreams.contains_key(&upstream.name)) {
        return Err(Error::new(format!("there are no pins to check in {}", path.display()))
            .with_hint(format!("record them with `reeflex-mcp pin{}`", args.config.as_typed())));
    }
    // Whoever names upstreams asks about those alone, and may share the lock with another config.
    let stale = if args.upstreams.is_empty() { pins.stale(&config) } else { Vec::new() };
    let survey = Survey::take(config, &Mappings::default(), Pins::default()).await?;
    let mut outcomes = Vec::new();
    for (member, state) in &survey.upstreams {
        let name = member.config.name.clone();
        let live: ToolPins =
            survey.tools_of(member).map(|entry| (entry.tool.name.to_string(), Pin::of(&entry.tool))).collect();
        let pinned = pins.upstreams.get(&name);
        let changes = pinned.filter(|_| state.is_ok()).map(|pinned| changes(pinned, &live)).unwrap_or_default();
        let (error, was_pinned) = (state.clone().err(), pinned.is_some());
        outcomes.push(UpstreamResult { name: name.clone(), error, was_pinned, tools: live.len(), changes });
        pins.upstreams.extend(state.is_ok().then_some((name, live)));
    }
    let writes = !args.check && outcomes.iter().any(|outcome| outcome.error.is_none());
    if writes {
        pins.upstreams.retain(|name, _| !stale.contains(name));
        pins.save(&path)?;
    }
    let differs = args.check && outcomes.iter().any(|outcome| !outcome.changes.is_empty());
    if args.json {
        output::json(
            &serde_json::json!({"version": 1, "path": path.to_string_lossy(), "upstreams": outcomes, "stale": stale}),
        )?;
    } else {
        outcomes.iter().for_each(|outcome| outcome.show(args.check));
        for name in &stale {
            let fate = if writes { "its pins were dropped" } else { "`reeflex-mcp pin` drops its pins" };
            say!("{}: no longer in the config; {fate}", console::style(escape(name)).bold());
        }
        if writes {
            say!("Wrote {}. Running gateways use it after `reeflex-mcp reload`.", escape(&path.to_string_lossy()));
        } else if differs {
            say!("New and changed tools are withheld. To accept them: reeflex-mcp pin{}", args.config.as_typed());
        }
    }
    let is_unknown = |outcome: &UpstreamResult| outcome.error.is_some() && (outcome.was_pinned || !args.check);
    let has_gaps = !stale.is_empty() || outcomes.iter().any(|outcome| !outcome.was_pinned);
    let fails = differs || outcomes.iter().any(is_unknown) || args.strict.fails(has_gaps);
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn changes(pinned: &ToolPins, live: &ToolPins) -> Vec<Change> {
    let change = |tool: &String, kind, fields| Change { tool: tool.clone(), kind, fields };
    let listed = live.iter().filter_map(|(tool, now)| match pinned.get(tool) {
        None => Some(change(tool, "new", Vec::new())),
        Some(before) => Some(change(tool, "changed", before.changes(now)?.into_iter().map(str::to_owned).collect())),
    });
    let removed = pinned.keys().filter(|tool| !live.contains_key(*tool));
    listed.chain(removed.map(|tool| change(tool, "removed", Vec::new()))).collect()
}

impl UpstreamResult {
    fn show(&self, is_check: bool) {
        let state = match (&self.error, is_check) {
            (Some(reason), true) => format!("not checked, because it is unreachable: {reason}"),
            (Some(reason), false) => format!("left as it was, because it is unreachable: {reason}"),
            (None, false) => format!("pinned {} tool(s)", self.tools),
            (None, true) if !self.was_pinned => "not pinned".to_owned(),
            (None, true) if self.changes.is_empty() => format!("all {} tool(s) match their pins", self.tools),
            (None, true) => format!("{} difference(s)", self.changes.len()),
        };
        say!("{}: {}", console::style(escape(&self.name)).bold(), escape(&state));
        for Change { tool, kind, fields } in &self.changes {
            let fields = if fields.is_empty() { String::new() } else { format!(" ({})", fields.join(", ")) };
            say!("  {:<7} {}", console::style(kind).yellow(), escape(&format!("{tool}{fields}")));
        }
    }
}
