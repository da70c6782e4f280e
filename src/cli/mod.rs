//! The command line: one file a subcommand, and all printing.

mod add;
mod audit;
mod client_flags;
mod config_flag;
mod console;
#[cfg(feature = "local-core")]
mod core;
mod core_choice;
mod doctor;
mod explain;
#[cfg(feature = "local-core")]
mod freeze;
mod hold_text;
mod holds;
mod import;
mod listener;
mod mappings;
mod moving;
mod notices;
mod output;
mod pin;
mod reload_flags;
mod restore;
mod setup;
mod tools;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::error::{Context, Error, Result};
use crate::log::{self, LogFormat};
use crate::text::escape;

#[derive(Debug, Parser)]
#[command(name = "reeflex-mcp", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// Each command's help is the doc comment of its `Args`.
#[derive(Debug, clap::Subcommand)]
enum Command {
    Setup(setup::Args),
    Restore(restore::Args),
    Add(add::Args),
    Import(import::Args),
    Doctor(doctor::Args),
    Holds(holds::Args),
    Console(console::Args),
    #[cfg(feature = "local-core")]
    Freeze(freeze::Args),
    #[cfg(feature = "local-core")]
    Core(core::Args),
    Tools(tools::Args),
    Explain(explain::Args),
    Mappings(mappings::Args),
    Pin(pin::Args),
    Audit(audit::Args),
}

impl Command {
    async fn run(self) -> Result<ExitCode> {
        match self {
            Self::Setup(args) => setup::run(args).await,
            Self::Restore(args) => restore::run(args).await,
            Self::Add(args) => add::run(args).await,
            Self::Import(args) => import::run(args).await,
            Self::Doctor(args) => doctor::run(args).await,
            Self::Holds(args) => holds::run(args).await,
            Self::Console(args) => console::run(args).await,
            #[cfg(feature = "local-core")]
            Self::Freeze(args) => freeze::run(args).await,
            #[cfg(feature = "local-core")]
            Self::Core(args) => core::run(args).await,
            Self::Tools(args) => tools::run(args).await,
            Self::Explain(args) => explain::run(args).await,
            Self::Mappings(args) => mappings::run(args).await,
            Self::Pin(args) => pin::run(args).await,
            Self::Audit(args) => audit::run(args).await,
        }
    }
}

/// Runs the `reeflex-mcp` command with this process's arguments.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    log::init(LogFormat::Text, tracing::Level::WARN);
    block_on(cli.command.run()).unwrap_or_else(|error| report(&error))
}

fn block_on(command: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    // One thread costs the least CPU a call; a service grows by replicas.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
    let outcome = runtime.block_on(command);
    // A blocked read of stdin must not keep the process alive.
    runtime.shutdown_background();
    outcome
}

fn report(error: &Error) -> ExitCode {
    let mut stderr = std::io::stderr();
    let _ = writeln!(stderr, "[reeflex-mcp] ERROR: {}", escape(&error.to_string()));
    if let Some(hint) = error.hint() {
        let _ = writeln!(stderr, "hint: {}", escape(hint));
    }
    ExitCode::from(error.exit_code())
}
