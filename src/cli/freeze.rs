//! `reeflex-mcp freeze`: the bundled core's emergency stop.

use std::process::ExitCode;

use jiff::Timestamp;
use serde_json::json;

use super::shared::config_flag::ConfigFlag;
use super::shared::core_choice::{CoreChoice, user_name};
use super::shared::output::{self, say};
use crate::config::CoreConfig;
use crate::local_core::Freeze;
use crate::runtime::open_core::bundled;
use crate::support::error::{Context, Error, Result};
use crate::support::text::escape;

/// Stop every call but reads on the bundled core, at once, in all processes
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp freeze on")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print the state as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    config: ConfigFlag,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Deny every call that is not a read, approved ones too
    #[command(after_help = "Example:\n  reeflex-mcp freeze on")]
    On,
    /// Let the policy decide again
    #[command(after_help = "Example:\n  reeflex-mcp freeze off")]
    Off,
    /// Say whether the freeze is on
    #[command(after_help = "Example:\n  reeflex-mcp freeze status --json")]
    Status,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let choice = CoreChoice::read(&args.config)?;
    if choice.core != CoreConfig::Local {
        return Err(Error::new(format!("freeze works only on the bundled core, and the gateway uses {}", choice.describe()))
            .with_hint("restart reeflex-core with REEFLEX_FREEZE=true; for `reeflex-mcp core`, run this on its machine with REEFLEX_CORE_URL=local"));
    }
    let core = bundled::open_for_approver(&choice.local)?;
    match args.action {
        Action::On => core.set_freeze(Some(Freeze { since: Timestamp::now(), by: user_name() })).await,
        Action::Off => core.set_freeze(None).await,
        Action::Status => Ok(()),
    }
    .context("cannot change the freeze")?;
    match core.freeze().await.context("cannot read the freeze")? {
        Some(Freeze { since, by }) if args.json => output::json(&json!({ "frozen": true, "since": since, "by": by }))?,
        None if args.json => output::json(&json!({ "frozen": false }))?,
        Some(Freeze { since, by }) => {
            say!("Freeze is on, set by {} at {since}: in enforce mode, every call but reads is denied.", escape(&by));
        }
        None => say!("Freeze is off: the policy decides each call."),
    }
    if bundled::settings(&choice.local)?.frozen {
        tracing::warn!("REEFLEX_FREEZE is set: a process that starts with it stays frozen, whatever this command says");
    }
    Ok(ExitCode::SUCCESS)
}
