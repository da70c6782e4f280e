//! `reeflex-mcp status`: every gateway of this user on one screen. `gather` makes a `report`, and `page` prints it.

mod gather;
mod page;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use super::shared::output;
use crate::config::Config;
use crate::lifecycle;
use crate::support::error::{Error, Result};

/// Show each gateway's mode, profile, core, freeze, waiting holds, budgets, upstreams and sign-ins
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  reeflex-mcp status\n  reeflex-mcp status --config team.yaml --json")]
pub(super) struct Args {
    /// Show only this file's gateways [default: REEFLEX_MCP_CONFIG, or every gateway of this user]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let named = Config::named_path(args.config.as_deref()).map(|path| lifecycle::absolute(&path)).transpose()?;
    let report = gather::report(named.as_deref()).await;
    let is_running = report.gateways.iter().any(|gateway| gateway.running);
    if let Some(missing) = named.filter(|path| !path.exists() && !is_running) {
        return Err(Error::new(format!("there is no config file at {}", missing.display()))
            .with_hint("`reeflex-mcp status` with no --config shows every gateway"));
    }
    if args.json {
        output::json(&report)?;
    } else {
        page::print(&report);
    }
    Ok(ExitCode::SUCCESS)
}
