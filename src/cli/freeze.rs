//! `reeflex-mcp freeze`: the bundled core's emergency stop.

use std::process::ExitCode;

use jiff::Timestamp;
use serde_json::json;

use super::shared::config_flag::ConfigFlag;
use super::shared::cores::{CoreChoice, Cores, FreezeReach};
use super::shared::notices::{complain, warn};
use super::shared::output::{self, say};
use crate::config::CoreConfig;
use crate::decision::Core;
use crate::decision::decider::user_name;
use crate::lifecycle::Gateways;
use crate::local_core::{Freeze, Opening};
use crate::runtime::open_core::bundled;
use crate::support::error::{Context, Error, Result};
use crate::support::text::escape;

/// Stop every call but reads on the bundled core, at once, in all processes
#[derive(Debug, clap::Args)]
#[command(after_help = "With no --config, it works on the cores of all your gateways.\n\n\
    Example:\n  reeflex-mcp freeze on")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print the state as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    config: ConfigFlag,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Deny every call that is not a read, approved ones too
    #[command(after_help = "Example:\n  reeflex-mcp freeze on")]
    On,
    /// Let the policy decide again
    #[command(after_help = "Example:\n  reeflex-mcp freeze off")]
    Off,
    /// Say whether the freeze is on
    #[command(after_help = "Example:\n  reeflex-mcp freeze status --json")]
    Status,
}

const ON_A_REMOTE_CORE: &str = "restart reeflex-core with REEFLEX_FREEZE=true; for `reeflex-mcp core`, run this on its machine with REEFLEX_CORE_URL=local";

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let gateways = Gateways::find(args.config.config.as_deref());
    // An emergency stop must not hang on a typo in a file.
    let cores = Cores::of(&args.config, &gateways)?;
    cores.unreadable.iter().chain(&gateways.unreadable).for_each(|error| complain("WARNING", error));
    let (bundled, remote): (Vec<_>, Vec<_>) = cores.choices.iter().partition(|choice| choice.core == CoreConfig::Local);
    if bundled.is_empty() {
        let message = format!("freeze works only on the bundled core, and the gateway uses {}", cores.describe());
        return Err(Error::new(message).with_hint(ON_A_REMOTE_CORE));
    }
    let (mut freezes, mut failure) = (Vec::new(), None);
    // One folder that fails must not leave the others running.
    for choice in &bundled {
        match apply(&args.action, choice).await {
            Ok(freeze) => freezes.push(freeze),
            Err(error) => failure = Some(error),
        }
    }
    if let Some(error) = failure {
        return Err(error);
    }
    if let Some(missing) = args.config.named().filter(|path| !path.exists())
        && matches!(args.action, Action::On)
        && gateways.running(Some(&missing)).is_empty()
    {
        let message = format!("{} is frozen, but {} does not exist", cores.describe(), missing.display());
        return Err(Error::new(message).with_hint("its gateway may use another state folder, so correct the path"));
    }
    let reach = FreezeReach::of(&args.config, &cores, &gateways);
    let freeze = freezes.iter().flatten().next();
    // The user asked for the gateway of one config, and it is frozen. The others are named in a warning.
    let has_its_gateway = bundled.iter().any(|choice| choice.is_chosen) && reach.reaches_any;
    if freeze.is_some() && (freezes.iter().any(Option::is_none) || !reach.beyond.is_empty() && !has_its_gateway) {
        return report_partial(&reach, &args);
    }
    match freeze {
        Some(Freeze { since, by }) if args.json => output::json(&json!({ "frozen": true, "since": since, "by": by }))?,
        None if args.json => output::json(&json!({ "frozen": false }))?,
        Some(Freeze { since, by }) => {
            let by = escape(by);
            say!("Freeze is on, set by {by} at {since:.0}: in enforce mode, every call but reads is denied.");
        }
        None => say!("Freeze is off: the policy decides each call."),
    }
    for choice in &bundled {
        let place = cores.describe_one(choice);
        match args.json {
            false => say!("This applies to {place}."),
            true if cores.is_idle(choice) => warn(&format!("this applies to {place}")),
            true => {}
        }
    }
    if freeze.is_some() {
        reach.warnings().for_each(|warning| warn(&warning));
        remote.iter().for_each(|choice| {
            warn(&format!(
                "a gateway that asks {} is not frozen by this, and obeys only that core's own freeze",
                choice.describe()
            ))
        });
    }
    if bundled::settings(&Default::default())?.frozen {
        tracing::warn!("REEFLEX_FREEZE is set: a process that starts with it stays frozen, whatever this command says");
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns the freeze as it then is.
async fn apply(action: &Action, choice: &CoreChoice) -> Result<Option<Freeze>> {
    let core = choice.open_bundled(Opening::WhenPossible)?;
    let changed = match action {
        Action::On => core.set_freeze(Some(Freeze { since: Timestamp::now(), by: user_name() })).await,
        Action::Off => core.set_freeze(None).await,
        Action::Status => Ok(()),
    };
    changed.context("cannot change the freeze")?;
    // A database from a later release has gateways of which we know nothing.
    core.health().await.context("cannot tell whether gateways obey the freeze")?;
    core.freeze().await.context("cannot read the freeze")
}

fn report_partial(reach: &FreezeReach, args: &Args) -> Result<ExitCode> {
    if args.json {
        let pids = Vec::from_iter(reach.beyond.iter().map(|(pid, _)| pid));
        output::json(&json!({ "frozen": false, "partly_frozen": true, "not_obeyed_by": pids }))?;
    }
    Err(match reach.beyond.as_slice() {
        [] => Error::new("the freeze is on in some of your state folders, and off in others")
            .with_hint("run `reeflex-mcp freeze on` or `off`"),
        _ => {
            let names = Vec::from_iter(reach.names_beyond()).join("; ");
            Error::new(format!("the bundled core is frozen, but that does not stop {names}"))
                .with_hint(ON_A_REMOTE_CORE)
        }
    })
}
