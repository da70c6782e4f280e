//! `reeflex-mcp enforce`: sets the mode in the YAML, and in the gateways that are running with it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::shared::notices::{complain, warn};
use super::shared::output::say;
use super::shared::reloading::{ReloadResult, reload_all};
use crate::config::{CONFIG_FILE, Config, environment};
use crate::decision::Mode;
use crate::lifecycle::{self, Gateways, config_of, each_once, is_same_file};
use crate::support::error::{Error, Result};
use crate::support::text::escape;

/// Switch between obeying verdicts and only recording them, in the config file and in running gateways
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  reeflex-mcp enforce on\n  reeflex-mcp enforce off --config team.yaml")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,
    /// The file to change [default: REEFLEX_MCP_CONFIG, ./reeflex-mcp.yaml if no client uses it, or all that clients use]
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Obey verdicts: set `mode: enforce`
    #[command(after_help = "Example:\n  reeflex-mcp enforce on")]
    On,
    /// Record verdicts and block nothing: set `mode: observe`
    #[command(after_help = "Example:\n  reeflex-mcp enforce off")]
    Off,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let mode = match args.action {
        Action::On => Mode::Enforce,
        Action::Off => Mode::Observe,
    };
    let named = Config::named_path(args.config.as_deref());
    let configs = match &named {
        Some(path) => vec![lifecycle::absolute(path)?],
        None => usual_configs(&Gateways::find(None))?,
    };
    let (mut written, mut errors) = (Vec::new(), Vec::new());
    for path in &configs {
        match lifecycle::set_mode(path, mode) {
            Ok(has_changed) => {
                let state = if has_changed { "is now" } else { "was already" };
                say!("{} {state} set to {mode} mode.", escape(&path.to_string_lossy()));
                written.push(path);
            }
            Err(error) => errors.push(error.within("the mode was not changed")),
        }
    }
    // Looked for after the writing, so that a gateway that starts meanwhile is either found or reads the new file.
    let gateways = Gateways::find(named.as_deref());
    let running: Vec<_> = written.iter().flat_map(|path| gateways.running(Some(path.as_path()))).collect();
    let results = reload_all(&running).await;
    if results.is_empty() && !written.is_empty() {
        say!(
            "No gateway is running with {}, so it applies when one starts.",
            if written.len() == 1 { "it" } else { "them" }
        );
    }
    results.iter().for_each(|result| result.show("ERROR"));
    errors.extend(results.iter().filter_map(|result| override_in_gateway(result, mode)));
    errors.extend(written.iter().flat_map(|path| overrides_in_clients(&gateways, path, mode)));
    errors.extend(gateways.unreadable.iter().cloned());
    errors.iter().for_each(|error| complain("ERROR", error));
    if let Ok(Some(own)) = environment::parsed::<Mode>("REEFLEX_MODE")
        && own != mode
    {
        warn(&format!("REEFLEX_MODE={own} is set here, and overrides the file in a gateway that inherits it"));
    }
    if named.is_none() {
        mention_others(&gateways, &configs, mode);
    }
    let is_success = errors.is_empty() && results.iter().all(|result| result.reloaded);
    Ok(if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A file here that no client uses is a deployment of its own, and must not switch the user's clients with it.
fn usual_configs(gateways: &Gateways) -> Result<Vec<PathBuf>> {
    let here = lifecycle::absolute(Path::new(CONFIG_FILE))?;
    if here.exists() && gateways.entries_of(&here).is_empty() {
        return Ok(vec![here]);
    }
    let mut configs = gateways.configs_of_clients();
    configs.retain(|path| path.exists());
    if configs.is_empty() {
        configs = each_once(gateways.processes.iter().filter_map(config_of));
    }
    if configs.is_empty() {
        return Err(Error::new("found no config file to change")
            .with_hint("pass --config FILE, or create one with `reeflex-mcp setup`; `wrap` takes --mode"));
    }
    Ok(configs)
}

fn override_in_gateway(result: &ReloadResult, wanted: Mode) -> Option<Error> {
    (result.reloaded && result.mode != wanted).then(|| {
        let error =
            Error::new(format!("{} stays in {} mode, set by {}", result.name(), result.mode, result.mode_source));
        match result.mode_source.as_str() {
            "REEFLEX_MODE" => error.with_hint("that variable overrides the file; restart the gateway without it"),
            _ => error.with_hint("the file was changed again meanwhile; run the command again"),
        }
    })
}

fn overrides_in_clients(gateways: &Gateways, config: &Path, wanted: Mode) -> Vec<Error> {
    let overrides = gateways.entries_of(config).into_iter().filter_map(|entry| {
        let mode = entry.mode_override().filter(|mode| *mode != wanted)?;
        let problem = format!("REEFLEX_MODE={mode} in {} overrides {}", entry.client, config.display());
        Some(Error::new(problem).with_hint("remove it from the gateway's entry, and restart the client"))
    });
    overrides.collect()
}

/// Someone who named no file may believe that this reached every gateway.
fn mention_others(gateways: &Gateways, configs: &[PathBuf], wanted: Mode) {
    for process in &gateways.processes {
        let Some(gateway) = process.record.gateway.as_ref().filter(|gateway| gateway.mode != wanted) else { continue };
        let origin = match &gateway.config {
            Some(own) if configs.iter().any(|config| is_same_file(config, own)) => continue,
            Some(own) => own.display().to_string(),
            None => "started by `wrap`".to_owned(),
        };
        say!("Gateway {} ({}) was left in {} mode.", process.record.pid, escape(&origin), gateway.mode);
    }
}
