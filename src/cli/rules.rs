//! `reeflex-mcp rules`: prints the rules in force, in order.

use std::process::ExitCode;

use console::style;
use serde::Serialize;

use super::shared::config_flag::ConfigFlag;
use super::shared::core_warnings::unhonoured_rules;
use super::shared::output::{self, say};
use crate::config::mappings::Mappings;
use crate::decision::{Mode, Profile, Then};
use crate::rules::{Origin, WrittenRule};
use crate::runtime::{preview, rule_warnings};
use crate::support::error::Result;
use crate::support::text::escape;

/// Print the rules in force, in order, the profile's included
#[derive(Debug, clap::Args)]
#[command(after_help = "It reads the config, and starts no upstream.\n\nExample:\n  reeflex-mcp rules")]
pub(super) struct Args {
    #[command(flatten)]
    config: ConfigFlag,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing<'a> {
    version: u32,
    mode: Mode,
    profile: Profile,
    workspace: &'a [String],
    /// The config names none, so a gateway finds its own.
    workspace_is_default: bool,
    rules: Vec<Listed<'a>>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    rule: &'a WrittenRule,
    from: Origin,
}

pub(super) fn run(args: &Args) -> Result<ExitCode> {
    let config = args.config.load()?;
    let (mappings, around) = (Mappings::load(&config)?, preview::surroundings(&config));
    let warnings = rule_warnings(&config, &mappings, |_| None).into_iter().map(|(_, warning)| warning);
    let listing = Listing {
        version: 1,
        mode: config.mode,
        profile: config.rulebook.profile,
        workspace: &around.workspace.roots,
        workspace_is_default: config.workspace.is_none(),
        rules: config.rulebook.in_order().map(|(from, rule)| Listed { rule: &rule.written, from }).collect(),
        warnings: warnings.chain(unhonoured_rules(&config)).collect(),
    };
    if args.json {
        output::json(&listing)?
    } else {
        listing.show()
    }
    Ok(ExitCode::SUCCESS)
}

impl Listing<'_> {
    fn show(&self) {
        if self.rules.is_empty() {
            return say!(
                "There are no rules, so each call's class decides. Add `rules:` or `profile: workstation` to the config."
            );
        }
        let effect = if self.mode == Mode::Observe { ", so rules only report" } else { "" };
        say!("Profile {}, in {} mode{effect}. The first rule that matches wins.", self.profile, self.mode);
        let default = if self.workspace_is_default {
            ", from this folder; a gateway finds its own at its first call"
        } else {
            ""
        };
        say!("Workspace: [{}]{default}\n", escape(&self.workspace.join(", ")));
        output::table(["NAME", "FROM", "THEN", "WHEN", "MESSAGE"], self.rules.iter().map(row));
        self.warnings.iter().for_each(|warning| say!("{} {}", style("warning:").yellow(), escape(warning)));
    }
}

fn row(Listed { rule, from }: &Listed<'_>) -> [String; 5] {
    let mut conditions = Vec::from_iter(rule.lists().map(|(key, list)| format!("{key}: {}", list.join(", "))));
    conditions.extend(rule.access.map(|access| format!("access: {access:?}").to_lowercase()));
    let then = match rule.then {
        Then::Allow => style(rule.then).green(),
        Then::Hold => style(rule.then).yellow(),
        Then::Deny => style(rule.then).red(),
    };
    let text = |text: &Option<String>| escape(text.as_deref().unwrap_or_default()).into_owned();
    [
        text(&rule.name),
        format!("{from:?}").to_lowercase(),
        rule.approvers.map_or(then.to_string(), |people| format!("{then} for {people}")),
        if conditions.is_empty() { "anything else".into() } else { escape(&conditions.join("; ")).into_owned() },
        text(&rule.message),
    ]
}
