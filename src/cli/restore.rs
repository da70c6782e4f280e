//! `reeflex-mcp restore`: gives clients back the servers that `setup` and `import` took.

use std::process::ExitCode;

use super::shared::client_flags::ClientFlags;
use super::shared::notices::{complain, warn};
use super::shared::output::say;
use crate::lifecycle::{self, ClientFile, Places, Restored};
use crate::support::error::{Error, Result};
use crate::support::text::escape;

/// Undo setup and import in client configs, keeping edits made since
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp restore --client claude-desktop")]
pub(super) struct Args {
    #[command(flatten)]
    clients: ClientFlags,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let places = Places::here()?;
    let mut files = args.clients.among(ClientFile::all(&places), &places)?;
    let companions: Vec<_> = files.iter().flat_map(|file| lifecycle::companions(file, &places)).collect();
    for companion in companions {
        if files.iter().all(|file| file.path != companion.path) {
            files.push(companion);
        }
    }
    let (mut restored, mut failed) = (false, false);
    for file in &files {
        let path = file.path.to_string_lossy();
        let path = escape(&path);
        match lifecycle::restore(file) {
            Ok(Restored::NoBackup) => continue,
            Ok(Restored::Already) => say!("{path} is already restored."),
            Ok(Restored::Exactly) => say!("restored {path}"),
            Ok(Restored::Merged(copy)) => {
                say!("restored {path}, keeping the edits made since");
                if let Some(copy) = copy {
                    warn(&format!("the gateway's entry had been edited; it is saved in {}", copy.display()));
                }
            }
            Err(error) => {
                complain("ERROR", &error);
                failed = true;
                continue;
            }
        }
        restored = true;
    }
    if restored {
        say!("The backup and the gateway's YAML are kept. Servers from `reeflex-mcp add` are only in that YAML.");
        Ok(ExitCode::SUCCESS)
    } else if failed {
        Ok(ExitCode::FAILURE)
    } else {
        Err(Error::new("no backup found, so there is nothing to restore")
            .with_hint("name the client's file with --path"))
    }
}
