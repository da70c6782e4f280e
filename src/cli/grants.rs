//! `reeflex-mcp grants`: see and end standing approvals.

use std::process::ExitCode;

use super::shared::config_flag::ConfigFlag;
use super::shared::cores::{Answered, Cores};
use super::shared::output::{self, duration, say};
use crate::approver;
use crate::config::CoreConfig;
use crate::decision::Grant;
use crate::decision::decider::unmarked_if_own;
use crate::support::error::{Error, Result};
use crate::support::text::escape;

const SHORTEST_ID: usize = 4;

/// List and revoke the standing approvals that `holds approve --for` and `--always` gave
#[derive(Debug, clap::Args)]
#[command(after_help = "With no --config, it works on the cores of all your gateways.\n\n\
    Example:\n  reeflex-mcp grants list")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print grants as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    config: ConfigFlag,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the grants in force, oldest first
    #[command(after_help = "Example:\n  reeflex-mcp grants list --json")]
    List,
    /// End a grant, so that such calls are held again
    #[command(after_help = "Example:\n  reeflex-mcp grants revoke 3f9a1c0e")]
    Revoke {
        /// The grant's id, or the start of it
        id: String,
    },
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let cores = Cores::find(&args.config)?;
    let listings = cores.on_each(async |core| approver::grants(core).await).await?;
    let mut seen = std::collections::HashSet::new();
    let all = listings.iter().flat_map(|listing| listing.outcome.iter().map(move |grant| (listing, grant)));
    let all = Vec::from_iter(all.filter(|(_, grant)| seen.insert(&grant.id)));
    match args.action {
        Action::List if args.json => output::json(&Vec::from_iter(all.iter().map(|(_, grant)| grant)))?,
        Action::List if all.is_empty() => say!("No grants on {}.", cores.describe()),
        Action::List => output::table(["ID", "LEFT", "USES", "BY", "RULE", "AGENT", "COVERS"], all.iter().map(row)),
        Action::Revoke { id } => {
            let (listing, grant) = find(&all, &id.trim().to_lowercase())?;
            let revoked = approver::revoke(&*listing.core, &grant.id).await?;
            match args.json {
                true => output::json(&revoked)?,
                false => say!("{}", escape(&format!("Revoked grant {}: {}.", revoked.id, revoked.scope.describe()))),
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

type Listed<'a> = (&'a Answered<'a, Vec<Grant>>, &'a Grant);

fn row((listing, grant): &Listed<'_>) -> [String; 7] {
    let left =
        grant.expires_ts.map_or("always".into(), |end| duration(end.as_second() - listing.core.now().as_second()));
    let Grant { id, uses, granted_by, scope, .. } = grant;
    let by = if listing.choice.core == CoreConfig::Local { unmarked_if_own(granted_by) } else { granted_by };
    [id, &left, &uses.to_string(), by, scope.rule_name(), &scope.agent, &scope.describe()]
        .map(|cell: &str| escape(cell).into_owned())
}

fn find<'a>(all: &[Listed<'a>], typed: &str) -> Result<Listed<'a>> {
    let hint = "give an id from `reeflex-mcp grants list`, or at least its first 4 characters";
    match Vec::from_iter(all.iter().filter(|(_, grant)| grant.id.starts_with(typed))).as_slice() {
        _ if typed.len() < SHORTEST_ID => Err(Error::usage(format!("'{typed}' is not a grant's id")).with_hint(hint)),
        [only] => Ok(**only),
        [] => Err(Error::new(format!("there is no grant '{typed}'")).with_hint(hint)),
        _ => Err(Error::new(format!("'{typed}' is ambiguous")).with_hint("type more of the id")),
    }
}
