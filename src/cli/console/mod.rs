//! `reeflex-mcp console`: the approver's web page, for one person on loopback or for a team that signs in.

#[cfg(feature = "local-core")]
mod bundled;
mod personal;
mod scout;
mod team;
mod team_scout;

use std::net::Ipv4Addr;
use std::process::ExitCode;

use super::shared::config_flag::ConfigFlag;
use crate::config::Address;
use crate::support::error::{Error, Result};
use crate::support::neighbours::CONSOLE_PORT;

/// Serve a web page for held calls, grants, budgets and the freeze, to you or to your team
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  reeflex-mcp console\n  reeflex-mcp console --config team.yaml --host 0.0.0.0")]
pub(super) struct Args {
    /// The address to listen on; only a team's console, whose config has `console:`, takes one [default: 127.0.0.1]
    #[arg(long, conflicts_with = "approver")]
    host: Option<String>,
    /// The port; 0 picks a free one [default: 8790; your own console picks a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Who is deciding, on a console of your own; a remote core needs it, with REEFLEX_APPROVER_TOKEN [default: your user name]
    #[arg(long = "as", value_name = "NAME")]
    approver: Option<String>,
    #[command(flatten)]
    config: ConfigFlag,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    if args.approver.is_none()
        && let Some((path, config)) = team::settings(&args.config)?
    {
        let host = args.host.unwrap_or_else(|| Ipv4Addr::LOCALHOST.to_string());
        return team::serve(path, config, Address { host, port: args.port.unwrap_or(CONSOLE_PORT) }).await;
    }
    if args.host.is_some() {
        return Err(Error::usage("--host is for a team's console, and the config has no `console:` section")
            .with_hint("add one, so that people must sign in, or leave --host out"));
    }
    personal::serve(args.config, args.approver, args.port).await
}
