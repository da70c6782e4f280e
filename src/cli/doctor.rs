//! `reeflex-mcp doctor`.

use std::process::ExitCode;

use super::client_flags::ClientFlags;
use super::notices::warn;
use super::output::{self, say};
use crate::error::Result;
use crate::lifecycle::{Drift, Places};
use crate::text::escape;

/// Find servers that clients reach without the gateway
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp doctor --client cursor")]
pub(super) struct Args {
    #[command(flatten)]
    clients: ClientFlags,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let places = Places::here()?;
    let files = args.clients.files(&places)?;
    let drift = Drift::find(&files, &places);
    if args.json {
        output::json(&drift)?;
    } else {
        show(&drift, files.len());
    }
    Ok(if drift.findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show(drift: &Drift, files: usize) {
    drift.warnings.iter().for_each(|warning| warn(warning));
    if drift.findings.is_empty() {
        return say!("no drift detected in {files} client config(s)");
    }
    for finding in &drift.findings {
        say!("{} {}", console::style(format!("[{}]", finding.kind)).red(), escape(&finding.message));
        say!("  Fix: {}", finding.fix);
    }
    say!("\n{} finding(s). The gateway governs only what flows through it.", drift.findings.len());
}
