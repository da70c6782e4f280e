//! `reeflex-mcp setup`.

use std::process::ExitCode;

use super::client_flags::ClientFlags;
use super::moving::{self, MoveFlags};
use super::notices::complain;
use super::output::say;
use crate::error::{Error, Result};
use crate::lifecycle::{ClientFile, Drift, Places};
use crate::text::escape;

const USUAL_CLIENTS: [&str; 3] = ["claude-desktop", "mcp-json", "claude-settings"];

/// Move a client's MCP servers behind the gateway, keeping a backup
#[derive(Debug, clap::Args)]
#[command(after_help = "With no flags it takes Claude Desktop, ./.mcp.json and ./.claude/settings.json.\n\n\
    Example:\n  reeflex-mcp setup --all --dry-run")]
pub(super) struct Args {
    #[command(flatten)]
    clients: ClientFlags,
    #[command(flatten)]
    flags: MoveFlags,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let places = Places::here()?;
    let is_chosen =
        |file: &ClientFile| args.clients.are_given() || USUAL_CLIENTS.iter().any(|name| file.answers_to(name));
    let (mut chosen, others): (Vec<_>, Vec<_>) = args.clients.files(&places)?.into_iter().partition(is_chosen);
    chosen.retain(|file| {
        file.path.exists() || {
            super::notices::warn(&format!("there is no file at {}", file.path.display()));
            false
        }
    });
    if chosen.is_empty() {
        say!("No MCP client config found, so there is nothing to import. Name one with --client or --path.");
    }
    let plan = args.flags.plan(&chosen, None, &places).await?;
    moving::show(&plan);
    plan.errors.iter().for_each(|error| complain("ERROR", error));
    let exit = if plan.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };

    if plan.files.changed().next().is_none() {
        say!("Nothing to change.");
    } else if args.flags.dry_run {
        say!("This was a dry run; nothing was written.");
    } else {
        if args.flags.may_ask() && !matches!(moving::ask("Make these changes? [y/N]")?.as_str(), "y" | "yes") {
            return Err(Error::new("cancelled; nothing was changed"));
        }
        plan.files.commit()?;
        say!("\nDone. Restart the client to use the gateway; `reeflex-mcp restore` undoes this.");
        say!(
            "The gateway governs only what flows through it. `reeflex-mcp doctor` finds servers that are added later."
        );
    }
    list_other_clients(&others, &places);
    Ok(exit)
}

fn list_other_clients(others: &[ClientFile], places: &Places) {
    for file in others.iter().filter(|file| !Drift::find(std::slice::from_ref(file), places).findings.is_empty()) {
        let id = if file.answers_to("claude-code") { "claude-code" } else { file.client.id() };
        say!("Also found {}; to govern it: reeflex-mcp setup --client {id}", escape(&file.path.to_string_lossy()));
    }
}
