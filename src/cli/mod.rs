//! The command line: one file a subcommand, and all printing.

mod add;
mod audit;
mod check;
mod completions;
mod console;
#[cfg(feature = "local-core")]
mod core;
#[cfg(feature = "local-core")]
mod demo;
mod doctor;
mod enforce;
mod explain;
#[cfg(feature = "local-core")]
mod freeze;
mod grants;
mod holds;
mod import;
mod login;
mod logout;
#[cfg(test)]
#[cfg(feature = "local-core")]
mod manual;
mod mappings;
mod pin;
mod reload;
mod remove;
mod replay;
mod restore;
mod rules;
mod schema;
mod serve;
mod setup;
mod shared;
mod status;
mod tools;
mod validate;
mod wrap;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tracing::Level;

use self::shared::{client_variables, config_flag};
use crate::support::error::{Context, Result};
use crate::support::log;

/// An MCP gateway that asks a core about every tool call: allow, deny, or hold for a person.
///
/// With no command, it serves the upstreams of a config file.
#[derive(Debug, Parser)]
#[command(name = "reeflex-mcp", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:\n  reeflex-mcp demo\n  reeflex-mcp --config reeflex-mcp.yaml --transport stdio")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
}

/// Each command's help is the doc comment of its `Args`.
#[derive(Debug, clap::Subcommand)]
enum Command {
    Wrap(wrap::Args),
    #[cfg(feature = "local-core")]
    Demo(demo::Args),
    Check(check::Args),
    Setup(setup::Args),
    Restore(restore::Args),
    Add(add::Args),
    Import(import::Args),
    Remove(remove::Args),
    Login(login::Args),
    Logout(logout::Args),
    Doctor(doctor::Args),
    Status(status::Args),
    Enforce(enforce::Args),
    Reload(reload::Args),
    Holds(holds::Args),
    Grants(grants::Args),
    Console(console::Args),
    #[cfg(feature = "local-core")]
    Freeze(freeze::Args),
    #[cfg(feature = "local-core")]
    Core(core::Args),
    Validate(validate::Args),
    Tools(tools::Args),
    Explain(explain::Args),
    Rules(rules::Args),
    Replay(replay::Args),
    Mappings(mappings::Args),
    Pin(pin::Args),
    Audit(audit::Args),
    Completions(completions::Args),
    Schema(schema::Args),
    /// The server behind `demo` and `check`
    #[command(hide = true)]
    RehearsalServer,
    /// The checks behind `doctor --connect`
    #[command(hide = true, name = "checkup")]
    ConnectionChecks(doctor::connect::Args),
}

impl Command {
    /// For a command that needs the upstreams' variables, though it does not serve.
    fn config_to_inspect(&self) -> Option<&config_flag::ConfigFlag> {
        match self {
            Self::Tools(args) => Some(&args.config),
            Self::Explain(args) => Some(&args.config),
            Self::Mappings(args) => Some(&args.config),
            Self::Pin(args) => Some(&args.config),
            Self::Login(args) => Some(&args.config),
            Self::Logout(args) => Some(&args.config),
            _ => None,
        }
    }

    async fn run(self) -> Result<ExitCode> {
        if let Some(config) = self.config_to_inspect()
            && let Some(exit) = client_variables::rerun_with_client_variables(config).await?
        {
            return Ok(exit);
        }
        match self {
            Self::Wrap(args) => wrap::run(args).await,
            #[cfg(feature = "local-core")]
            Self::Demo(_) => demo::run().await,
            Self::Check(_) => check::run().await,
            Self::Setup(args) => setup::run(args).await,
            Self::Restore(args) => restore::run(args).await,
            Self::Add(args) => add::run(args).await,
            Self::Import(args) => import::run(args).await,
            Self::Remove(args) => remove::run(args).await,
            Self::Login(args) => login::run(args).await,
            Self::Logout(args) => logout::run(args).await,
            Self::Doctor(args) => doctor::run(args).await,
            Self::Status(args) => status::run(args).await,
            Self::Enforce(args) => enforce::run(args).await,
            Self::Reload(args) => reload::run(args).await,
            Self::Holds(args) => holds::run(args).await,
            Self::Grants(args) => grants::run(args).await,
            Self::Console(args) => console::run(args).await,
            #[cfg(feature = "local-core")]
            Self::Freeze(args) => freeze::run(args).await,
            #[cfg(feature = "local-core")]
            Self::Core(args) => core::run(args).await,
            Self::Validate(args) => validate::run(&args),
            Self::Tools(args) => tools::run(args).await,
            Self::Explain(args) => explain::run(args).await,
            Self::Rules(args) => rules::run(&args),
            Self::Replay(args) => replay::run(&args),
            Self::Mappings(args) => mappings::run(args).await,
            Self::Pin(args) => pin::run(args).await,
            Self::Audit(args) => audit::run(args).await,
            Self::Completions(args) => completions::run(&args, Cli::command()),
            Self::Schema(_) => schema::run(),
            Self::ConnectionChecks(args) => doctor::connect::run(args).await,
            Self::RehearsalServer => crate::rehearsal::serve_notes().await.map(|()| ExitCode::SUCCESS),
        }
    }
}

/// Runs the `reeflex-mcp` command with this process's arguments.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let gateway_log = match &cli.command {
        None => Some(cli.serve.listening.log_format),
        Some(Command::Wrap(args)) => Some(args.listening.log_format),
        Some(_) => None,
    };
    // A team's console logs who signs in, and what they do.
    let is_talkative = gateway_log.is_some() || matches!(cli.command, Some(Command::Console(_)));
    log::init(gateway_log.unwrap_or_default(), if is_talkative { Level::INFO } else { Level::WARN });
    let outcome = match cli.command {
        Some(command) => block_on(command.run()),
        None => block_on(serve::run(cli.serve)),
    };
    outcome.unwrap_or_else(|error| {
        tracing::error!(fatal = gateway_log.is_some(), hint = error.hint(), "{error}");
        ExitCode::from(error.exit_code())
    })
}

fn block_on(command: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    // One thread costs the least CPU a call; a service grows by replicas.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
    let outcome = runtime.block_on(command);
    // A blocked read of stdin must not keep the process alive.
    runtime.shutdown_background();
    outcome
}
