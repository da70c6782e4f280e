//! `reeflex-mcp mappings`: drafts a mapping from an upstream's live list of tools.

use std::process::ExitCode;
use std::time::Duration;

use super::shared::config_flag::ConfigFlag;
use super::shared::notices::warn;
use super::shared::output::say;
use super::shared::upstream_choice::{narrowed, unreachable};
use crate::classify::{Classifier, draft_mapping};
use crate::config::mappings::Mappings;
use crate::config::pins::Pins;
use crate::config::{Config, Wrapped, starters};
use crate::decision::Environment;
use crate::lifecycle;
use crate::lifecycle::mapping_file::{self, NEW_FOLDER};
use crate::runtime::Survey;
use crate::support::error::{Error, Result};
use crate::support::scalars::Seconds;
use crate::support::text::{escape, shell_word};

/// Write mapping files, which state what each tool does
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp mappings init github")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    pub config: ConfigFlag,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Init(Init),
}

/// Draft a mapping from an upstream's live tool list, for a person to review. It never overwrites
#[derive(Debug, clap::Args)]
#[command(after_help = "It starts the upstream, but calls no tool and asks no core.\n\n\
    Examples:\n  reeflex-mcp mappings init github\n  reeflex-mcp mappings init mail -- npx -y mail-mcp")]
struct Init {
    /// The upstream's name in the config, or the system of a server that `wrap` runs
    upstream: String,
    /// Print the draft and write nothing. If the mapping file exists, print the entries that it lacks
    #[arg(long)]
    stdout: bool,
    /// The program and arguments of a server that `wrap` runs
    #[arg(last = true, value_name = "COMMAND")]
    wrapped: Vec<String>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let Command::Init(init) = args.command;
    let mut config = init.config(&args.config)?;
    let folder = mapping_file::folder(&config)?;
    let is_named = config.mappings_dir.is_some();
    // Files that are already there will apply once the config names the folder, so they must load.
    config.mappings_dir = Some(folder.clone()).filter(|folder| folder.exists());
    let mappings = Mappings::load(&config)?;
    let system = config.upstreams.first().map(|upstream| upstream.target.system.clone()).unwrap_or_default();
    let existing = mappings.files().get(&system);
    if let Some(path) = existing.filter(|_| !init.stdout) {
        let advice = if is_named { String::new() } else { format!("set `mappings_dir: {NEW_FOLDER}` to use it; ") };
        return Err(Error::new(format!("{} already exists, and is never overwritten", path.display()))
            .with_hint(advice + "the same command with --stdout prints the entries that it lacks"));
    }

    let survey = Survey::take(config, &mappings, Pins::default()).await?;
    let Some((member, state)) = survey.upstreams.first() else { return Ok(ExitCode::FAILURE) };
    state.as_ref().map_err(|reason| unreachable(&init.upstream, reason))?;
    let tools = member.upstream.tools();
    let classifier = Classifier::new(member.settings.clone(), &tools);
    let draft = draft_mapping(&classifier, &tools, existing.is_none() && starters::exists(&system));
    if init.stdout {
        say!("{}", draft.trim_end());
        return Ok(ExitCode::SUCCESS);
    }

    let path = mapping_file::create(&folder, &system, &draft)?;
    say!("Wrote a draft for {} tool(s) to {}", tools.len(), escape(&path.to_string_lossy()));
    if let Some(file) = survey.config.path.as_ref().filter(|_| !is_named) {
        lifecycle::name_mappings_dir(file, NEW_FOLDER)
            .map_err(|error| error.with_hint(format!("add `mappings_dir: {NEW_FOLDER}` to it by hand")))?;
        say!("Added `mappings_dir: {NEW_FOLDER}` to {}", escape(&file.to_string_lossy()));
        for other in mappings.files().values() {
            warn(&format!("{} was already there, and now applies too", other.display()));
        }
    }
    match tools.iter().filter(|tool| classifier.usual_class(&tool.name).source.is_unmapped_floor()).count() {
        0 => say!("Check each entry against what the tool really does."),
        count => say!("{count} marked REVIEW keep the most cautious class until you edit them. Check the rest too."),
    }
    say!("Then run `reeflex-mcp reload`.");
    Ok(ExitCode::SUCCESS)
}

impl Init {
    /// With this upstream alone.
    fn config(&self, flag: &ConfigFlag) -> Result<Config> {
        if !self.wrapped.is_empty() {
            let (command, system) = (self.wrapped.clone(), self.upstream.clone());
            let connect_timeout = Some(Seconds(Duration::from_secs_f64(lifecycle::SLOW_START)));
            return Wrapped {
                client_entry: None,
                command,
                system,
                environment: Environment::Production,
                mode: None,
                connect_timeout,
            }
            .into_config();
        }
        let name = shell_word(&self.upstream);
        let or_wrap = |error: Error| {
            let usual = error.hint().unwrap_or("pass --config FILE").to_owned();
            error.with_hint(format!(
                "{usual}; for a server that `wrap` runs, add its command: reeflex-mcp mappings init {name} -- COMMAND"
            ))
        };
        let path = flag.find()?.ok_or_else(|| or_wrap(Error::new("there is no config file here")))?;
        narrowed(Config::load(path)?, std::slice::from_ref(&self.upstream)).map_err(or_wrap)
    }
}
