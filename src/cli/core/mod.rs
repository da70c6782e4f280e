//! `reeflex-mcp core`: the bundled core as a service.

mod admission;
mod copy;
mod serving;

use std::process::ExitCode;

use tokio::net::TcpListener;

use self::serving::Served;
use super::shared::config_flag::ConfigFlag;
use crate::config::environment;
use crate::support::error::{Context, Error, Result};

/// Serve the bundled core over HTTP, with reeflex-core's routes and variables
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp core --port 8080")]
pub(super) struct Args {
    /// The address to listen on; beyond loopback it needs REEFLEX_AUTH_TOKEN [default: REEFLEX_HOST or 127.0.0.1]
    #[arg(long)]
    host: Option<String>,
    /// The port to listen on; 0 picks a free one [default: REEFLEX_PORT or 8080]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    config: ConfigFlag,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Copy the SQLite file's holds, grants, budgets and freeze into the PostgreSQL at REEFLEX_DATABASE_URL
    #[command(after_help = "Example:\n  reeflex-mcp core copy-to-postgres")]
    CopyToPostgres,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    if let Some(Action::CopyToPostgres) = args.action {
        return copy::run(&args.config).await;
    }
    let host = args.host.or(environment::parsed("REEFLEX_HOST")?).unwrap_or_else(|| "127.0.0.1".into());
    let port = args.port.or(environment::parsed("REEFLEX_PORT")?).unwrap_or(8080);
    let admission = admission::from_env()?;
    let attempt = format!("cannot listen on {host}:{port}");
    let addresses: Vec<_> =
        tokio::net::lookup_host((host.trim_matches(['[', ']']), port)).await.context(&attempt)?.collect();
    if admission.token.is_none() && !addresses.iter().all(|address| address.ip().to_canonical().is_loopback()) {
        return Err(Error::new(format!(
            "refusing to listen on {host} with no token: anyone could read and raise holds"
        ))
        .with_hint("set REEFLEX_AUTH_TOKEN, or listen on 127.0.0.1"));
    }
    let served = Served::open(&args.config)?;
    let socket = TcpListener::bind(addresses.as_slice()).await.context(&attempt);
    let socket = socket.map_err(|error| error.with_hint("choose another port with --port"))?;
    served.announce(&socket)?;
    warn_about_unused_variables();
    served.serve(socket, admission).await?;
    Ok(ExitCode::SUCCESS)
}

/// An operator who comes from reeflex-core must not believe that these still work.
fn warn_about_unused_variables() {
    for name in ["REEFLEX_AUDIT_LOG", "REEFLEX_HOLDS_PATH", "REEFLEX_SYSLOG_ENABLED", "REEFLEX_WEBHOOK_URL"] {
        if environment::path(name).is_some() {
            tracing::warn!("{name} is set, but only reeflex-core uses it");
        }
    }
}
