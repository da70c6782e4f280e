//! `reeflex-mcp setup`: puts all the servers of the chosen clients behind the gateway.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;

use super::shared::client_flags::ClientFlags;
use super::shared::core_warnings::ONLY_DENY_AND_HOLD;
use super::shared::import_plan::{self, ImportFlags};
use super::shared::notices::{complain, warn};
use super::shared::output::say;
use super::shared::prompt::confirm;
use crate::config::{ConfigFile, yaml};
use crate::decision::{Mode, Profile};
use crate::lifecycle::{self, ClientFile, Drift, Places};
use crate::support::error::{Error, Result};
use crate::support::text::{escape, shell_path};

const USUAL_CLIENTS: [&str; 3] = ["claude-desktop", "mcp-json", "claude-settings"];

/// Move a client's MCP servers behind the gateway, keeping a backup
#[derive(Debug, clap::Args)]
#[command(after_help = "With no flags it takes Claude Desktop, ./.mcp.json and ./.claude/settings.json.\n\n\
    Example:\n  reeflex-mcp setup --all --dry-run")]
pub(super) struct Args {
    #[command(flatten)]
    clients: ClientFlags,
    #[command(flatten)]
    flags: ImportFlags,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let places = Places::here()?;
    let is_chosen =
        |file: &ClientFile| args.clients.are_given() || USUAL_CLIENTS.iter().any(|name| file.answers_to(name));
    let (mut chosen, others): (Vec<_>, Vec<_>) = args.clients.files(&places)?.into_iter().partition(is_chosen);
    for missing in chosen.extract_if(.., |file| !file.path.exists()) {
        warn(&format!("there is no file at {}", missing.path.display()));
    }
    if chosen.is_empty() {
        say!("No MCP client config found, so there is nothing to import. Name one with --client or --path.");
    }
    let mut plan = args.flags.plan(&chosen, None, &places).await?;
    import_plan::show(&plan);
    plan.errors.iter().for_each(|error| complain("ERROR", error));
    let exit = if plan.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };

    if plan.changes_nothing() {
        say!("Nothing to change.");
    } else if args.flags.dry_run {
        say!("This was a dry run; nothing was written.");
    } else {
        if args.flags.may_ask() && !confirm("Make these changes?")? {
            return Err(Error::new("cancelled; nothing was changed"));
        }
        let configs: BTreeSet<_> = plan.reports.iter().filter_map(|report| Some(report.gateway.clone()?.1)).collect();
        plan.commit()?;
        let command = plan.program.command();
        say!("\nDone. Restart the client to use the gateway; `{command} restore` undoes this.");
        say!("The gateway governs only what flows through it. `{command} doctor` finds servers that are added later.");
        import_plan::show_command(&plan);
        for config in &configs {
            offer_chat(config, args.flags.may_ask())?;
            show_next_steps(config, &command);
        }
        import_plan::show_sign_ins(&plan);
    }
    list_other_clients(&others, &places, &plan.program.command());
    Ok(exit)
}

/// It is never switched on unasked, since it trusts the client with a person's word.
fn offer_chat(path: &Path, may_ask: bool) -> Result<()> {
    if !lifecycle::offers_chat(&yaml::read_text(path).unwrap_or_default()) {
        return Ok(());
    }
    say!("\nThe client of {} can ask you about a held call in the chat.", shell_path(path));
    say!("  That trusts the client, and its hooks, not to answer for you.");
    if may_ask && confirm("Ask in the chat?").unwrap_or(false) {
        return lifecycle::accept_chat(path);
    }
    say!("  To be asked there, uncomment `ask_in_chat: true` in that file.");
    Ok(())
}

fn show_next_steps(path: &Path, command: &str) {
    let text = yaml::read_text(path).unwrap_or_default();
    let Ok(ConfigFile { mode, audit, core, profile, .. }) = yaml::parse(&text, path) else { return };
    if profile == Some(Profile::Workstation) && core.is_none_or(|core| !core.eq_ignore_ascii_case("local")) {
        warn(ONLY_DENY_AND_HOLD);
    }
    if mode == Some(Mode::Enforce) {
        return;
    }
    let file = shell_path(path);
    say!("\n{file} is in observe mode: calls are decided, but none is blocked.");
    if audit.is_some_and(|audit| audit.path.is_some()) {
        say!("  After some use, see what enforce would stop: {command} audit report --config {file}");
    }
    say!("  To obey the verdicts: {command} enforce on --config {file}");
}

fn list_other_clients(others: &[ClientFile], places: &Places, command: &str) {
    for file in others.iter().filter(|file| !Drift::find(std::slice::from_ref(file), places).findings.is_empty()) {
        let id = file.client.flag();
        say!("Also found {}; to govern it: {command} setup --client {id}", escape(&file.path.to_string_lossy()));
    }
}
