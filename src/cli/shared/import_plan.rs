//! What `setup` and `import` share: making the plan, asking about it and showing it.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::path::PathBuf;

use indexmap::IndexSet;

use super::notices::warn;
use super::output::say;
use super::prompt::ask;
use crate::config::{Config, CoreConfig, DEFAULT_CORE_URL, environment, login_command};
use crate::decision::Environment;
use crate::lifecycle::{self, ClientFile, ImportOptions, OwnProgram, Places, Plan, ScopeReport, WantedCore, running};
use crate::support::error::{Error, Result};
use crate::support::text::escape;

#[derive(Debug, clap::Args)]
pub(crate) struct ImportFlags {
    /// One config file for every chosen client [default: REEFLEX_MCP_CONFIG, or a file for each client]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// What the servers reach: production, staging or dev [default: production; asked on a terminal]
    #[arg(long, value_name = "NAME")]
    environment: Option<Environment>,
    /// The URL of reeflex-core, or `local` [default: REEFLEX_CORE_URL, one on 127.0.0.1:8080, or local]
    #[arg(long, value_name = "URL")]
    core_url: Option<String>,
    /// Ask nothing
    #[arg(long, visible_alias = "yes", short = 'y')]
    non_interactive: bool,
    /// Print the changes and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl ImportFlags {
    pub(crate) fn may_ask(&self) -> bool {
        !self.non_interactive && !self.dry_run && std::io::stdin().is_terminal()
    }

    fn core(&self) -> Result<WantedCore> {
        let checked = |location: &str, setting| match CoreConfig::at(location, setting)? {
            CoreConfig::Local => Ok::<_, Error>("local".to_owned()),
            CoreConfig::Remote(_) => Ok(location.trim().to_owned()),
        };
        Ok(match (&self.core_url, environment::parsed::<String>("REEFLEX_CORE_URL")?) {
            (Some(given), _) => WantedCore::Given(checked(given, "--core-url")?),
            (None, Some(inherited)) => WantedCore::Inherited(checked(&inherited, "REEFLEX_CORE_URL")?),
            (None, None) if cfg!(feature = "local-core") => WantedCore::Bundled,
            (None, None) => WantedCore::Default,
        })
    }

    pub(crate) async fn plan(&self, files: &[ClientFile], only: Option<&str>, places: &Places) -> Result<Plan> {
        let mut options = ImportOptions {
            config: Config::named_path(self.config.as_deref()).map(|path| lifecycle::absolute(&path)).transpose()?,
            only: only.map(str::to_owned),
            program: OwnProgram::find(places)?,
            core: self.core()?,
            environment: self.environment.unwrap_or(Environment::Production),
            environments: HashMap::new(),
        };
        // The draft shows which questions are worth asking.
        let draft = Plan::make(files, &options, places)?;
        let needs_a_core = draft.reports.iter().any(|report| report.falls_back_to_bundled_core);
        let core_answers = needs_a_core && running::core_answers_at(DEFAULT_CORE_URL).await;
        if core_answers {
            options.core = WantedCore::Default;
        }
        if self.may_ask() && self.environment.is_none() {
            for moved in draft.moved() {
                if !options.environments.contains_key(&moved.server) {
                    options.environments.insert(moved.server.clone(), ask_environment(&moved.server)?);
                }
            }
        }
        if core_answers || !options.environments.is_empty() { Plan::make(files, &options, places) } else { Ok(draft) }
    }
}

fn ask_environment(server: &str) -> Result<Environment> {
    loop {
        match ask(&format!("Environment of '{}' (production, staging, dev) [production]:", escape(server)))?.as_str() {
            "" => return Ok(Environment::Production),
            answer => match answer.parse() {
                Ok(environment) => return Ok(environment),
                Err(problem) => warn(&problem),
            },
        }
    }
}

/// Names only: the files' own lines may hold secrets.
pub(crate) fn show(plan: &Plan) {
    plan.reports.iter().for_each(show_report);
    for path in plan.files.changed() {
        say!("{} {}", if path.exists() { "edit  " } else { "create" }, escape(&path.to_string_lossy()));
    }
    if plan.copies_program {
        let path = &plan.program.path;
        say!("{} {}", if path.exists() { "update" } else { "create" }, escape(&path.to_string_lossy()));
        say!("  Clients start that copy of this program, because the place that it runs from now may not last.");
    }
}

/// Other commands' hints use the bare name, which does not lead to a copy.
pub(crate) fn show_command(plan: &Plan) {
    let command = plan.program.command();
    if command != "reeflex-mcp" {
        say!("Wherever a message says `reeflex-mcp`, type `{command}`, or put its folder first on your PATH.");
    }
}

/// No server has been dialled, so it is not known which of them need it.
pub(crate) fn show_sign_ins(plan: &Plan) {
    let mut commands = IndexSet::new();
    for report in &plan.reports {
        let config = report.gateway.as_ref().map(|(_, config)| config.as_path());
        let moved = report.moved.iter().filter(|moved| moved.may_sign_in);
        commands.extend(moved.map(|moved| login_command(&moved.upstream, config)));
    }
    if !commands.is_empty() {
        say!("\nSign in to each server that asks for it. For one that does not, the command says so:");
        let program = plan.program.command();
        commands.iter().for_each(|command| say!("  {}", command.replacen("reeflex-mcp", &program, 1)));
    }
}

fn show_report(report: &ScopeReport) {
    say!("{}", console::style(escape(&report.label)).bold());
    for repair in &report.repaired {
        let line = format!("'{}', {}, now runs {}", repair.entry, repair.why, repair.program.display());
        say!("  {} {}", console::style("repair").green(), escape(&line));
    }
    if report.moved.is_empty() {
        say!("  nothing to import");
    }
    for moved in &report.moved {
        let renamed = if moved.server == moved.upstream { String::new() } else { format!(" as '{}'", moved.upstream) };
        let line = format!("'{}'{renamed} ({}, {})", moved.server, moved.system, moved.environment);
        say!("  {} {}", console::style("import").green(), escape(&line));
    }
    if let Some((entry, config)) = &report.gateway {
        say!("  the entry '{}' starts the gateway with {}", escape(entry), escape(&config.to_string_lossy()));
        if report.falls_back_to_bundled_core {
            say!(
                "  nothing answers at {DEFAULT_CORE_URL}, so it uses the bundled core: `core: local`, with a budget of 5,000 objects"
            );
        }
    }
    for (name, reason) in &report.left {
        warn(&format!("'{name}' stays in the client, ungoverned: {reason}"));
    }
    report.warnings.iter().for_each(|warning| warn(warning));
    say!();
}
