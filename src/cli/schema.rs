//! `reeflex-mcp schema`: prints the JSON Schema of the config file.

use std::process::ExitCode;

use super::shared::output;
use crate::config::ConfigFile;
use crate::support::error::Result;

/// Print the JSON Schema of reeflex-mcp.yaml, for editors
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp schema > reeflex-mcp.schema.json")]
pub(super) struct Args {}

pub(super) fn run() -> Result<ExitCode> {
    output::json(&schemars::schema_for!(ConfigFile))?;
    Ok(ExitCode::SUCCESS)
}
