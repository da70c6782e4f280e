//! `holds approve`, `holds reject` and `holds withdraw`.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::process::ExitCode;

use super::listing::find;
use super::text;
use crate::approver::{self, PersonsDecision, Summary};
use crate::cli::shared::cores::{Answered, Cores};
use crate::cli::shared::notices::complain;
use crate::cli::shared::output::{self, say};
use crate::cli::shared::prompt::confirm;
use crate::config::CoreConfig;
use crate::decision::{GrantScope, GrantTerm, Hold, HoldStatus, Resolution};
use crate::support::error::{Error, Result};
use crate::support::text::escape;

#[derive(Debug, Clone, clap::Args)]
pub(super) struct DecisionFlags {
    /// Who is deciding; a remote core needs it, with REEFLEX_APPROVER_TOKEN [default: your user name]
    #[arg(long = "as", value_name = "NAME")]
    pub approver: Option<String>,
    /// Your reason, which is kept with the hold and told to a rejected agent
    #[arg(long)]
    pub reason: Option<String>,
}

pub(super) async fn resolve(
    cores: &Cores,
    typed: &str,
    resolution: Resolution,
    grant: Option<GrantTerm>,
    flags: DecisionFlags,
    json: bool,
) -> Result<()> {
    // With one core, a missing name or token is told before anything is asked of it.
    if let [only] = cores.choices.as_slice() {
        only.approver(flags.approver.clone())?;
    }
    let Answered { choice, core, outcome: hold } = find(cores, typed).await?;
    let by = choice.approver(flags.approver)?;
    let scope =
        grant.zip(GrantScope::of(&hold.envelope, &hold.rule_id).ok()).map(|(term, scope)| text::grant(&scope, term));
    if let Some(scope) = scope.as_ref().filter(|_| std::io::stdin().is_terminal() && hold.status == HoldStatus::Pending)
    {
        approver::grants(&*core).await?;
        if !confirm(&format!("This approves {}\n{scope}\nGrant it?", Summary::of(&hold).call))? {
            return Err(Error::new("cancelled; nothing was approved"));
        }
    }
    let hold =
        approver::resolve(&*core, &hold.id, PersonsDecision { resolution, grant, by, reason: flags.reason }).await?;
    if json {
        return output::json(&hold);
    }
    text::outcome(&hold, resolution, choice.core == CoreConfig::Local);
    if let Some(scope) = scope {
        say!("{scope}\nTo end that: reeflex-mcp grants revoke {}", escape(&hold.id));
    }
    Ok(())
}

pub(super) async fn reject_all(cores: &Cores, flags: DecisionFlags, json: bool) -> Result<ExitCode> {
    let listings = cores.on_each(async |core| {
        let mut ids = Vec::new();
        let keep = |hold: Hold| ids.extend(approver::is_for_a_person(&hold).then_some(hold.id));
        approver::scan(core, Some(HoldStatus::Pending), None, keep).await.map(|is_complete| (ids, is_complete))
    });
    let (mut rejected, mut seen, mut exit) = (Vec::new(), HashSet::new(), ExitCode::SUCCESS);
    let mut fail = |error: Error| {
        complain("ERROR", &error);
        exit = ExitCode::FAILURE;
    };
    let listings = listings.await?;
    let count = HashSet::<&String>::from_iter(listings.iter().flat_map(|listing| &listing.outcome.0)).len();
    if count > 0 && std::io::stdin().is_terminal() && !confirm(&format!("Reject {count} hold(s)?"))? {
        return Err(Error::new("cancelled; nothing was rejected"));
    }
    for Answered { choice, core, outcome: (ids, is_complete) } in listings {
        for id in ids.into_iter().filter(|id| seen.insert(id.clone())) {
            let (by, reason) = (choice.approver(flags.approver.clone())?, flags.reason.clone());
            let rejection = PersonsDecision { resolution: Resolution::Reject, grant: None, by, reason };
            match approver::resolve(&*core, &id, rejection).await {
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
