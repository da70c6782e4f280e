//! `reeflex-mcp reload`: has running gateways read their config again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;

use super::shared::config_flag::ConfigFlag;
use super::shared::notices::{complain, warn};
use super::shared::output::{self, say};
use super::shared::reloading::reload_all;
use crate::config::Config;
use crate::config::mappings::Mappings;
use crate::lifecycle::{self, Gateways};
use crate::registry::Problem;
use crate::runtime::rule_warnings;
use crate::support::error::Result;
use crate::support::text::escape;

/// Have running gateways read their config, mappings and pins again
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  reeflex-mcp reload\n  reeflex-mcp reload --config team.yaml --json")]
pub(super) struct Args {
    /// Reload only this file's gateways [default: REEFLEX_MCP_CONFIG, ./reeflex-mcp.yaml, or every gateway of this user]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print each gateway's result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let named = ConfigFlag { config: args.config }.named_or_here();
    let gateways = Gateways::find(named.as_deref());
    let results = reload_all(&gateways.running(named.as_deref())).await;
    let mut errors = gateways.unreadable.clone();
    if results.is_empty() {
        let configs = named.clone().map_or_else(|| gateways.configs_of_clients(), |named| vec![named]);
        if !args.json {
            let of_config = named.map(|path| format!(" with {}", path.display())).unwrap_or_default();
            say!("No gateway is running{}, so there is nothing to reload.", escape(&of_config));
        }
        for path in configs {
            match Config::load(&path).and_then(|config| lifecycle::check_loads(&config)) {
                Ok(()) if args.json => {}
                Ok(()) => {
                    say!("{} loads, and applies when a gateway starts.", escape(&path.to_string_lossy()));
                    warn_of_rules(&path);
                }
                Err(error) => errors.push(error),
            }
        }
    }
    let is_success = errors.is_empty() && results.iter().all(|result| result.reloaded);
    if args.json {
        let errors: Vec<_> = errors.into_iter().map(Problem::from).collect();
        output::json(&json!({"version": 1, "gateways": results, "errors": errors}))?;
    } else {
        results.iter().for_each(|result| result.show("ERROR"));
        let reloaded = results.iter().filter(|result| result.reloaded).filter_map(|result| result.config.as_deref());
        BTreeSet::from_iter(reloaded).into_iter().for_each(warn_of_rules);
        errors.iter().for_each(|error| complain("ERROR", error));
    }
    Ok(if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A gateway says this only in its log, which whoever has just edited a rule is not reading.
fn warn_of_rules(path: &Path) {
    if let Ok(config) = Config::load(path)
        && let Ok(mappings) = Mappings::load(&config)
    {
        for (_, warning) in rule_warnings(&config, &mappings, |_| None) {
            warn(&format!("{}: {warning}", path.display()));
        }
    }
}
