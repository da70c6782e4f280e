//! `reeflex-mcp remove`: gives one server back to its client.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::shared::client_flags::ClientFlags;
use super::shared::config_flag::ConfigFlag;
use super::shared::notices::warn;
use super::shared::output::say;
use super::shared::reload_flags::ReloadFlags;
use crate::config::{CONFIG_FILE, Config};
use crate::lifecycle::{self, ClientFile, Places, Removal};
use crate::oauth::login::Account;
use crate::support::error::{Error, Result};
use crate::support::text::{escape, shell_path};

/// Take one server from behind the gateway, and give it back to its client
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp remove github --client cursor")]
pub(super) struct Args {
    /// The upstream's name, or the one that it had in the client
    name: String,
    #[command(flatten)]
    clients: ClientFlags,
    #[command(flatten)]
    config: ConfigFlag,
    /// Print the changes and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    reload: ReloadFlags,
}

impl Args {
    /// The YAML that was named, or else the only one in use that has the upstream.
    fn config(&self, chosen: &[ClientFile], places: &Places) -> Result<PathBuf> {
        if let Some(named) = self.config.named() {
            return lifecycle::absolute(&named);
        }
        let (in_use, here) = (lifecycle::configs_in_use(chosen, places), lifecycle::absolute(CONFIG_FILE.as_ref())?);
        let is_extra = !self.clients.are_given() && in_use.iter().all(|config| !config.is_at(&here));
        let mut found = Vec::new();
        for path in in_use.into_iter().map(|config| config.path).chain(is_extra.then_some(here)) {
            match lifecycle::has_upstream(&path, &self.name) {
                Ok(has_it) => found.extend(has_it.then_some(path)),
                Err(error) => warn(&error.to_string()),
            }
        }
        match found.as_slice() {
            [only] => Ok(only.clone()),
            [] => Err(Error::new(format!("no gateway has an upstream '{}'", self.name))
                .with_hint("check the name, or name the gateway's file with --config")),
            several => {
                let choice = |path: &PathBuf| format!("--config {}", shell_path(path));
                let choices: Vec<_> = several.iter().map(choice).collect();
                Err(Error::new(format!("{} gateways have an upstream '{}'", several.len(), self.name))
                    .with_hint(format!("choose one with --client, or {}", choices.join(" or "))))
            }
        }
    }
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let (gateway, places) = (args.reload.url()?, Places::here()?);
    let chosen = args.clients.files(&places)?;
    let config = args.config(&chosen, &places)?;
    let Removal { returned, empties_config, warnings, files, .. } =
        Removal::plan(&args.name, &config, &chosen, &places)?;
    let tokens = stored_tokens(&config, &args.name);
    if !args.dry_run {
        files.commit()?;
    }
    say!("{}", escape(&format!("'{}' leaves {}", args.name, config.display())));
    for (server, client) in &returned {
        say!("{}", escape(&format!("'{server}' goes back to {client}, where it is ungoverned")));
    }
    warnings.iter().for_each(|warning| warn(warning));
    if let Some(file) = tokens {
        warn(&format!("its sign-in stays in {}; delete that file unless another config uses it", file.display()));
    }
    if args.dry_run {
        say!("This was a dry run; nothing was written.");
    } else if empties_config {
        say!("That was the last server in that file, so no gateway can start with it. Restart the client.");
    } else {
        args.reload.reload(gateway, &[config]).await;
        if !returned.is_empty() {
            say!("Restart the client, so that it starts the server itself.");
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Once the upstream is gone, `logout` cannot find them.
fn stored_tokens(config: &Path, name: &str) -> Option<PathBuf> {
    let config = Config::load(config).ok()?;
    let (http, _) = config.upstreams.iter().find(|upstream| upstream.name == name)?.login()?;
    Account::here(http).ok()??.stored_tokens().map(Path::to_owned)
}
