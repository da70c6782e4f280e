//! `reeflex-mcp holds`: see, approve and reject held calls.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::num::NonZeroU32;
use std::process::ExitCode;

use super::shared::config_flag::ConfigFlag;
use super::shared::cores::{Answered, Cores};
use super::shared::hold_text;
use super::shared::import_plan::ask;
use super::shared::notices::complain;
use super::shared::output::{self, say};
use crate::approver::{self, Decided, Summary};
use crate::config::CoreConfig;
use crate::decision::{Addition, GrantScope, GrantTerm, Hold, HoldStatus, Resolution};
use crate::support::error::{Error, Result};
use crate::support::text::escape;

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
        word: Word,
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
        word: Word,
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

#[derive(Debug, Clone, clap::Args)]
struct Word {
    /// Who is deciding; a remote core needs it, with REEFLEX_APPROVER_TOKEN [default: your user name]
    #[arg(long = "as", value_name = "NAME")]
    approver: Option<String>,
    /// Your reason, which is kept with the hold and told to a rejected agent
    #[arg(long)]
    reason: Option<String>,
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
        Action::Show { id } => match find(&cores, &id).await? {
            found if json => output::json(&found.outcome)?,
            Answered { choice, core, outcome: hold } => {
                let is_local = choice.core == CoreConfig::Local;
                let flags = args.config.as_typed() + if is_local { "" } else { " --as NAME" };
                let has_grants = core.capabilities().await.is_ok_and(|it| it.has(Addition::Grants));
                hold_text::details(&hold, &flags, has_grants, is_local);
            }
        },
        Action::Approve { id, term, always, word } => {
            resolve(&cores, &id, Resolution::Approve, term.or(always.then_some(GrantTerm::ALWAYS)), word, json).await?;
        }
        Action::Reject { id: Some(id), word, .. } => resolve(&cores, &id, Resolution::Reject, None, word, json).await?,
        Action::Reject { id: None, word, .. } => return reject_all(&cores, word, json).await,
        Action::Withdraw { id, approver } => {
            resolve(&cores, &id, Resolution::Withdraw, None, Word { approver, reason: None }, json).await?
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn find<'a>(cores: &'a Cores, typed: &str) -> Result<Answered<'a, Hold>> {
    let answers = cores.on_each(async |core| approver::find(core, typed).await).await?;
    let mut found = answers
        .into_iter()
        .filter_map(|Answered { choice, core, outcome }| Some(Answered { choice, core, outcome: outcome? }));
    let first = found.next().ok_or_else(|| {
        Error::new(format!("there is no hold '{}'", typed.trim()))
            .with_hint("`reeflex-mcp holds list --all` shows what there is")
    })?;
    match found.any(|other| other.outcome.id != first.outcome.id) {
        true => Err(Error::new(format!("'{typed}' is ambiguous: holds on several cores start with it"))
            .with_hint("type more of the id")),
        false => Ok(first),
    }
}

async fn list(cores: &Cores, status: Option<HoldStatus>, all: bool, json: bool) -> Result<()> {
    let status = status.or((!all).then_some(HoldStatus::Pending));
    // A served core and a gateway may share one database.
    let (mut holds, mut summaries, mut hidden, mut seen) = (Vec::new(), Vec::new(), 0, HashSet::new());
    let mut visit = |hold: Hold| match hold {
        hold if !seen.insert(hold.id.clone()) || hold.is_idle_twin() && !all => {}
        hold if hold.is_observed() && !all => hidden += 1,
        hold if json => holds.push(hold),
        hold => summaries.push((Summary::of(&hold), hold.is_observed())),
    };
    let listings = cores.on_each(async |core| approver::scan(core, status, None, &mut visit).await).await?;
    if json {
        output::json(&holds)?;
    } else {
        if summaries.is_empty() {
            let kind = status.map(|status| format!("{} ", status.as_str())).unwrap_or_default();
            say!("No {kind}holds on {}.", cores.describe());
        } else {
            hold_text::table(summaries);
        }
        if hidden > 0 {
            say!("{hidden} from observe mode not shown, because those calls already ran; see them with --all.");
        }
    }
    if listings.iter().any(|listing| !listing.outcome) {
        return Err(Error::new("the list is incomplete: core has more holds than one listing reads")
            .with_hint("narrow it with --status, or give a whole id to `reeflex-mcp holds show`"));
    }
    Ok(())
}

async fn resolve(
    cores: &Cores,
    typed: &str,
    resolution: Resolution,
    grant: Option<GrantTerm>,
    word: Word,
    json: bool,
) -> Result<()> {
    // With one core, a missing name or token is told before anything is asked of it.
    if let [only] = cores.choices.as_slice() {
        only.approver(word.approver.clone())?;
    }
    let Answered { choice, core, outcome: hold } = find(cores, typed).await?;
    let by = choice.approver(word.approver)?;
    let scope = grant
        .zip(GrantScope::of(&hold.envelope, &hold.rule_id).ok())
        .map(|(term, scope)| hold_text::grant(&scope, term));
    if let Some(scope) = scope.as_ref().filter(|_| std::io::stdin().is_terminal() && hold.status == HoldStatus::Pending)
    {
        approver::grants(&*core).await?;
        if !matches!(
            ask(&format!("This approves {}\n{scope}\nGrant it? [y/N]", Summary::of(&hold).call))?.as_str(),
            "y" | "yes"
        ) {
            return Err(Error::new("cancelled; nothing was approved"));
        }
    }
    let hold = approver::resolve(&*core, &hold.id, Decided { resolution, grant, by, reason: word.reason }).await?;
    if json {
        return output::json(&hold);
    }
    hold_text::outcome(&hold, resolution, choice.core == CoreConfig::Local);
    if let Some(scope) = scope {
        say!("{scope}\nTo end that: reeflex-mcp grants revoke {}", escape(&hold.id));
    }
    Ok(())
}

async fn reject_all(cores: &Cores, word: Word, json: bool) -> Result<ExitCode> {
    let listings = cores.on_each(async |core| {
        let mut ids = Vec::new();
        let keep = |hold: Hold| ids.extend((!hold.is_observed() && !hold.is_idle_twin()).then_some(hold.id));
        approver::scan(core, Some(HoldStatus::Pending), None, keep).await.map(|is_complete| (ids, is_complete))
    });
    let (mut rejected, mut seen, mut exit) = (Vec::new(), HashSet::new(), ExitCode::SUCCESS);
    let mut fail = |error: Error| {
        complain("ERROR", &error);
        exit = ExitCode::FAILURE;
    };
    let listings = listings.await?;
    let count = HashSet::<&String>::from_iter(listings.iter().flat_map(|listing| &listing.outcome.0)).len();
    if count > 0
        && std::io::stdin().is_terminal()
        && !matches!(ask(&format!("Reject {count} hold(s)? [y/N]"))?.as_str(), "y" | "yes")
    {
        return Err(Error::new("cancelled; nothing was rejected"));
    }
    for Answered { choice, core, outcome: (ids, is_complete) } in listings {
        for id in ids.into_iter().filter(|id| seen.insert(id.clone())) {
            let (by, reason) = (choice.approver(word.approver.clone())?, word.reason.clone());
            match approver::resolve(&*core, &id, Decided { resolution: Resolution::Reject, grant: None, by, reason })
                .await
            {
                Ok(hold) => rejected.push(hold),
                Err(error) => fail(error.within(format_args!("hold {id}"))),
            }
        }
        if !is_complete {
            fail(Error::new("core has more holds than one listing reads").with_hint("run this again for the rest"));
        }
    }
    if json {
        output::json(&rejected)?;
    } else {
        say!("Rejected {} hold(s) on {}.", rejected.len(), cores.describe());
    }
    Ok(exit)
}
