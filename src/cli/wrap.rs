//! `reeflex-mcp wrap`: govern one server, with no config file.

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use super::serve::{self, ListenFlags};
use crate::config::{Wrapped, environment, mappings};
use crate::decision::{Environment, Mode};
use crate::lifecycle::{self, SystemChoice};
use crate::support::error::Result;
use crate::support::scalars::Seconds;

/// Govern one server with no config file, on the bundled core unless REEFLEX_CORE_URL is set
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  reeflex-mcp wrap --mode enforce -- npx -y @modelcontextprotocol/server-filesystem /data"
)]
pub(super) struct Args {
    /// The name of the mapping to use [default: the starter for a well-known server, or else the program's name]
    #[arg(long)]
    system: Option<String>,
    /// What the server reaches: production, staging or dev
    #[arg(long, ignore_case = true, default_value = "production")]
    environment: Environment,
    /// `observe` only records verdicts, and `enforce` obeys them [default: REEFLEX_MODE, or observe]
    #[arg(long, ignore_case = true)]
    mode: Option<Mode>,
    #[command(flatten)]
    pub listening: ListenFlags,
    /// The server's program and arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let Args { system, environment, mode, listening, command } = args;
    let program = || Some(Path::new(command.first()?).file_stem()?.to_string_lossy().into_owned());
    let system = system.unwrap_or_else(|| {
        let folder = environment::path("REEFLEX_MCP_MAPPINGS_DIR").or_else(mappings::folder_for_wrap);
        let name = program().unwrap_or_else(|| "server".into());
        let choice = SystemChoice::new(&name, &command, |system| mappings::has_file(folder.as_deref(), system));
        choice.warning.iter().for_each(|warning| tracing::warn!("'{name}': {warning}"));
        choice.system
    });
    let connect_timeout =
        lifecycle::starts_slowly(&command).then(|| Seconds(Duration::from_secs_f64(lifecycle::SLOW_START)));
    let client_entry = lifecycle::entry_that_wraps(&command);
    serve::serve(
        Wrapped { command, system, environment, mode, connect_timeout, client_entry }.into_config()?,
        listening,
    )
    .await
}
