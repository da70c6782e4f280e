//! `reeflex-mcp holds`: see, approve and reject held calls.

use std::process::ExitCode;

use super::shared::config_flag::ConfigFlag;
use super::shared::core_choice::CoreChoice;
use super::shared::hold_text;
use super::shared::output::{self, say};
use crate::approver::{self, Summary};
use crate::config::CoreConfig;
use crate::decision::{HoldStatus, Resolution};
use crate::support::error::{Error, Result};

/// List, show, approve and reject the calls that wait for a person
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp holds list")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print holds as JSON, as core keeps them
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    config: ConfigFlag,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the pending holds, oldest first
    #[command(after_help = "Example:\n  reeflex-mcp holds list --status rejected")]
    List {
        /// List the holds with this status instead
        #[arg(long, ignore_case = true)]
        status: Option<HoldStatus>,
        /// Include holds from observe mode and, unless --status is given, every status
        #[arg(long)]
        all: bool,
    },
    /// Show what a held call would do, and why it was held
    #[command(after_help = "Example:\n  reeflex-mcp holds show 3f9a1c0e")]
    Show {
        /// The hold's id, or the start of it
        id: String,
    },
    /// Let a held call run once, when the agent repeats it
    #[command(after_help = "Example:\n  reeflex-mcp holds approve 3f9a1c0e")]
    Approve(ResolveArgs),
    /// Refuse a held call until its hold expires
    #[command(after_help = "Example:\n  reeflex-mcp holds reject 3f9a1c0e --reason \"archive them instead\"")]
    Reject(ResolveArgs),
}

#[derive(Debug, clap::Args)]
struct ResolveArgs {
    /// The hold's id, or the start of it
    id: String,
    /// Who is deciding; a remote core needs it, with REEFLEX_APPROVER_TOKEN [default: your user name]
    #[arg(long = "as", value_name = "NAME")]
    approver: Option<String>,
    /// Why. It is kept with the hold, and a rejected agent is told
    #[arg(long)]
    reason: Option<String>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let choice = CoreChoice::read(&args.config)?;
    match args.action {
        Action::List { status, all } => list(&choice, status, all, args.json).await?,
        Action::Show { id } => match approver::find(&*choice.open()?, &id).await? {
            hold if args.json => output::json(&hold)?,
            hold => hold_text::details(&hold, &resolve_flags(&args.config, &choice)),
        },
        Action::Approve(request) => resolve(&choice, Resolution::Approve, request, args.json).await?,
        Action::Reject(request) => resolve(&choice, Resolution::Reject, request, args.json).await?,
    }
    Ok(ExitCode::SUCCESS)
}

fn resolve_flags(config: &ConfigFlag, choice: &CoreChoice) -> String {
    config.as_typed() + if choice.core == CoreConfig::Local { "" } else { " --as NAME" }
}

async fn list(choice: &CoreChoice, status: Option<HoldStatus>, all: bool, json: bool) -> Result<()> {
    let status = status.or((!all).then_some(HoldStatus::Pending));
    let (mut holds, mut summaries, mut hidden) = (Vec::new(), Vec::new(), 0);
    let is_complete = approver::scan(&*choice.open()?, status, None, |hold| match hold {
        hold if hold.is_observed() && !all => hidden += 1,
        hold if json => holds.push(hold),
        hold => summaries.push((Summary::of(&hold), hold.is_observed())),
    })
    .await?;
    if json {
        output::json(&holds)?;
    } else {
        if summaries.is_empty() {
            let kind = status.map(|status| format!("{} ", status.as_str())).unwrap_or_default();
            say!("No {kind}holds on {}.", choice.describe());
        } else {
            hold_text::table(summaries);
        }
        if hidden > 0 {
            say!("{hidden} from observe mode not shown, because those calls already ran; see them with --all.");
        }
    }
    if !is_complete {
        return Err(Error::new("the list is incomplete: core has more holds than one listing reads")
            .with_hint("narrow it with --status, or give a whole id to `reeflex-mcp holds show`"));
    }
    Ok(())
}

async fn resolve(choice: &CoreChoice, resolution: Resolution, request: ResolveArgs, json: bool) -> Result<()> {
    let name = choice.approver(request.approver)?;
    let core = choice.open()?;
    let id = approver::find(&*core, &request.id).await?.id;
    let hold = approver::resolve(&*core, &id, resolution, &name, request.reason).await?;
    if json {
        return output::json(&hold);
    }
    hold_text::outcome(&hold);
    Ok(())
}
