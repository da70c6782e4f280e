//! `audit`: reports on audit files, verifies them, and makes signing keys.

mod report;
mod verify;

use std::fs::File;
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::shared::config_flag::ConfigFlag;
use super::shared::core_choice::read_unvalidated;
use super::shared::output::{self, say};
use crate::audit::{Limits, Signer, read_lines};
use crate::support::error::{Context, Error, Result};

/// Read and check the signed record of calls
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp audit report audit.jsonl")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Report(report::Args),
    Verify(verify::Args),
    Keygen(KeygenArgs),
}

/// Make a key for audit.signing_key_env, and print it as lines for an environment file
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp audit keygen")]
struct KeygenArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Command::Report(args) => report::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Keygen(args) => keygen(&args).map(|()| ExitCode::SUCCESS),
    }
}

fn keygen(args: &KeygenArgs) -> Result<()> {
    let signer = Signer::generate();
    let (secret, public_key) = (signer.signing_key(), signer.public_key());
    if args.json {
        return output::json(&json!({"signing_key": secret.expose(), "public_key": public_key}));
    }
    say!("# Secret. Give it to the gateway, and set audit.signing_key_env: GATEWAY_KEY");
    say!("GATEWAY_KEY={}", secret.expose());
    say!("# Not secret. Give it to whoever runs: reeflex-mcp audit verify --public-key");
    say!("GATEWAY_PUBLIC_KEY={public_key}");
    Ok(())
}

#[derive(Debug, clap::Args)]
struct Files {
    /// The audit file; give rotated files too, oldest first [default: audit.path in the config]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    config: ConfigFlag,
}

impl Files {
    fn configured(&self) -> Result<PathBuf> {
        let missing = |problem: String| {
            Error::usage(problem).with_hint("name the audit file, or set audit.path in the gateway's config")
        };
        let (path, file) = read_unvalidated(&self.config)?
            .ok_or_else(|| missing("no FILE was given, and there is no config file".into()))?;
        let audit = file.audit.and_then(|audit| audit.path);
        let audit =
            audit.ok_or_else(|| missing(format!("no FILE was given, and {} has no audit.path", path.display())))?;
        Ok(path.with_file_name("").join(audit))
    }

    /// The config's own budgets, if it is the config that these files belong to.
    fn limits(&self) -> Option<Limits> {
        let own_file = self.configured().ok()?.canonicalize().ok();
        let is_own = self.files.is_empty() || self.files.iter().any(|file| file.canonicalize().ok() == own_file);
        let config = read_unvalidated(&self.config).ok()??.1;
        let is_local = config.core?.trim().eq_ignore_ascii_case("local");
        let budgets = config.local_core.filter(|_| is_own && is_local)?.budgets;
        Some(Limits {
            objects_touched: budgets.objects_touched,
            deletions: budgets.deletions,
            external_sends: budgets.external_sends,
        })
    }

    /// Visits each line with its file's name and its number, behind a progress bar on a terminal.
    fn read(&self, mut visit: impl FnMut(&str, u64, &[u8])) -> Result<()> {
        let paths = if self.files.is_empty() { vec![self.configured()?] } else { self.files.clone() };
        let bytes = paths.iter().filter_map(|path| path.metadata().ok()).map(|metadata| metadata.len()).sum();
        let style =
            ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left").context("progress bar")?;
        let progress = ProgressBar::new(bytes).with_style(style).with_finish(ProgressFinish::AndClear);
        let hint = match self.files.is_empty() && !paths.iter().any(|path| path.exists()) {
            true => "no call is recorded yet: restart your client, and let the agent use a tool",
            false => "give the file that audit.path names in the gateway's config",
        };
        paths.iter().try_for_each(|path| {
            let name = path.display().to_string();
            File::open(path)
                .and_then(|file| read_lines(progress.wrap_read(file), |number, line| visit(&name, number, line)))
                .context(format_args!("cannot read {name}"))
                .map_err(|error| error.with_hint(hint))
        })
    }
}
