//! `reeflex-mcp import`: puts one server of a client behind the gateway.

use std::process::ExitCode;

use super::shared::client_flags::ClientFlags;
use super::shared::import_plan::{self, ImportFlags};
use super::shared::notices::complain;
use super::shared::output::say;
use super::shared::reload_flags::ReloadFlags;
use crate::lifecycle::{Places, each_once};
use crate::support::error::{Error, Result};

/// Move one server from a client's config behind the gateway
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp import github --client cursor")]
pub(super) struct Args {
    /// The server's name in the client
    name: String,
    #[command(flatten)]
    clients: ClientFlags,
    #[command(flatten)]
    flags: ImportFlags,
    #[command(flatten)]
    reload: ReloadFlags,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let gateway = args.reload.url()?;
    let places = Places::here()?;
    let mut plan = args.flags.plan(&args.clients.files(&places)?, Some(&args.name), &places).await?;
    if plan.moved().next().is_none() {
        let left = plan.reports.iter().find_map(|report| Some((&report.label, &report.left.first()?.1)));
        let refusal =
            left.map(|(label, reason)| Error::new(format!("'{}' in {label} cannot be imported: {reason}", args.name)));
        let error = refusal.or_else(|| plan.errors.pop()).unwrap_or_else(|| {
            Error::new(format!("'{}' was not found as a directly registered server in any client config", args.name))
                .with_hint("`reeflex-mcp doctor` lists the servers that can be imported")
        });
        plan.errors.iter().for_each(|error| complain("ERROR", error));
        return Err(error);
    }
    import_plan::show(&plan);
    plan.errors.iter().for_each(|error| complain("WARNING", error));
    if args.flags.dry_run {
        say!("This was a dry run; nothing was written.");
    } else {
        let configs = each_once(plan.reports.iter().filter_map(|report| Some(report.gateway.as_ref()?.1.as_path())));
        plan.commit()?;
        import_plan::show_command(&plan);
        args.reload.reload(gateway, &configs).await;
        import_plan::show_sign_ins(&plan);
    }
    Ok(ExitCode::SUCCESS)
}
