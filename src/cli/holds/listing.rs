//! `holds list` and `holds show`.

use std::collections::HashSet;

use super::text;
use crate::approver::{self, Summary};
use crate::cli::shared::config_flag::ConfigFlag;
use crate::cli::shared::cores::{Answered, Cores};
use crate::cli::shared::output::{self, say};
use crate::config::CoreConfig;
use crate::decision::{Addition, Hold, HoldStatus};
use crate::support::error::{Error, Result};

pub(super) async fn list(cores: &Cores, status: Option<HoldStatus>, all: bool, json: bool) -> Result<()> {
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
            text::table(summaries);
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

pub(super) async fn show(cores: &Cores, typed: &str, config: &ConfigFlag, json: bool) -> Result<()> {
    let Answered { choice, core, outcome: hold } = find(cores, typed).await?;
    if json {
        return output::json(&hold);
    }
    let is_local = choice.core == CoreConfig::Local;
    let flags = config.as_typed() + if is_local { "" } else { " --as NAME" };
    let has_grants = core.capabilities().await.is_ok_and(|it| it.has(Addition::Grants));
    text::details(&hold, &Summary::for_reader(&hold, is_local), &flags, has_grants);
    Ok(())
}

/// The one hold, on any of the cores, whose id starts with `typed`.
pub(super) async fn find<'a>(cores: &'a Cores, typed: &str) -> Result<Answered<'a, Hold>> {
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
