//! `reeflex-mcp completions`: prints a shell's completion script.

use std::process::ExitCode;

use super::shared::output::say;
use crate::support::error::Result;

/// Print a shell's completion script
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  source <(reeflex-mcp completions bash)")]
pub(super) struct Args {
    /// The shell to write the script for
    shell: clap_complete::Shell,
}

pub(super) fn run(args: &Args, mut command_line: clap::Command) -> Result<ExitCode> {
    // Through a buffer, because the generator panics when its reader has gone.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command_line, "reeflex-mcp", &mut script);
    say!("{}", String::from_utf8_lossy(&script).trim_end());
    Ok(ExitCode::SUCCESS)
}
