//! `reeflex-mcp holds`: see, approve and reject held calls.

mod deciding;
mod listing;
mod text;

use std::num::NonZeroU32;
use std::process::ExitCode;

use self::deciding::{DecisionFlags, reject_all, resolve};
use self::listing::{list, show};
use super::shared::config_flag::ConfigFlag;
use super::shared::cores::Cores;
use crate::decision::{GrantTerm, HoldStatus, Resolution};
use crate::support::error::Result;

/// List, show, approve and reject the calls that wait for a person
#[derive(Debug, clap::Args)]
#[command(after_help = "With no --config, it works on the cores of all your gateways.\n\n\
    Example:\n  reeflex-mcp holds list")]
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
    /// Let a held call run once, and with --for or --always later calls of its kind too
    #[command(
        after_help = "Examples:\n  reeflex-mcp holds approve 3f9a1c0e\n  reeflex-mcp holds approve 3f9a1c0e --for 1h"
    )]
    Approve {
        /// The hold's id, or the start of it
        id: String,
        /// Also cover later calls of the same narrow kind for this long, such as 30m, 8h or 7d
        #[arg(long = "for", value_name = "TIME", value_parser = term)]
        term: Option<GrantTerm>,
        /// Also cover later calls of the same narrow kind, until `reeflex-mcp grants revoke`
        #[arg(long, conflicts_with = "term")]
        always: bool,
        #[command(flatten)]
        flags: DecisionFlags,
    },
    /// Refuse a held call until its hold expires
    #[command(after_help = "Example:\n  reeflex-mcp holds reject 3f9a1c0e --reason \"archive them instead\"")]
    Reject {
        /// The hold's id, or the start of it
        #[arg(required_unless_present = "all")]
        id: Option<String>,
        /// Reject every pending hold
        #[arg(long, conflicts_with = "id")]
        all: bool,
        #[command(flatten)]
        flags: DecisionFlags,
    },
    /// Take back an approval that has not been used, or a rejection, so that the hold is pending again
    #[command(after_help = "Example:\n  reeflex-mcp holds withdraw 3f9a1c0e")]
    Withdraw {
        /// The hold's id, or the start of it
        id: String,
        /// Who is deciding; a remote core needs it, with REEFLEX_APPROVER_TOKEN [default: your user name]
        #[arg(long = "as", value_name = "NAME")]
        approver: Option<String>,
    },
}

fn term(text: &str) -> Result<GrantTerm, String> {
    let whole_days = jiff::SpanRelativeTo::days_are_24_hours();
    let length =
        text.trim().to_lowercase().parse::<jiff::Span>().ok().and_then(|span| span.to_duration(whole_days).ok());
    let seconds = length.and_then(|length| NonZeroU32::new(length.as_secs().try_into().ok()?));
    seconds
        .map(|_| GrantTerm { seconds })
        .ok_or_else(|| "expected a time of a second or more with its unit, such as 30m, 8h or 7d".into())
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let (cores, json) = (Cores::find(&args.config)?, args.json);
    match args.action {
        Action::List { status, all } => list(&cores, status, all, json).await?,
        Action::Show { id } => show(&cores, &id, &args.config, json).await?,
        Action::Approve { id, term, always, flags } => {
            resolve(&cores, &id, Resolution::Approve, term.or(always.then_some(GrantTerm::ALWAYS)), flags, json)
                .await?;
        }
        Action::Reject { id: Some(id), flags, .. } => {
            resolve(&cores, &id, Resolution::Reject, None, flags, json).await?
        }
        Action::Reject { id: None, flags, .. } => return reject_all(&cores, flags, json).await,
        Action::Withdraw { id, approver } => {
            resolve(&cores, &id, Resolution::Withdraw, None, DecisionFlags { approver, reason: None }, json).await?
        }
    }
    Ok(ExitCode::SUCCESS)
}
