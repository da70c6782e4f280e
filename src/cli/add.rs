//! `reeflex-mcp add`: writes a new upstream to the YAML.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::shared::config_flag::ConfigFlag;
use super::shared::notices::warn;
use super::shared::output::say;
use super::shared::reload_flags::ReloadFlags;
use crate::config::{CONFIG_FILE, DEFAULT_CORE_URL, login_command};
use crate::decision::Environment;
use crate::lifecycle::{self, NewEndpoint, NewUpstream};
use crate::support::error::{Error, Result};
use crate::support::platform::System;
use crate::support::text::{escape, shell_word};

/// Add an upstream to the gateway's config, and reload a running gateway
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  reeflex-mcp add filesystem --command npx -y @modelcontextprotocol/server-filesystem /data"
)]
pub(super) struct Args {
    /// A name for the server; its tools appear as NAME__tool
    name: String,
    /// The server's program and its arguments
    #[arg(long, value_name = "ARGV", num_args = 1.., allow_hyphen_values = true)]
    command: Vec<String>,
    /// The same as --command, for a server whose last flags are also flags of `add`
    #[arg(last = true, value_name = "COMMAND", conflicts_with = "command")]
    verbatim: Vec<String>,
    /// The endpoint of a streamable HTTP server
    #[arg(long)]
    url: Option<String>,
    /// The variable that holds the server's bearer token
    #[arg(long, value_name = "VARIABLE", requires = "url")]
    token_env: Option<String>,
    /// The server needs a sign-in through a browser, with `reeflex-mcp login`
    #[arg(long, requires = "url", conflicts_with = "token_env")]
    login: bool,
    /// The name of the mapping to use [default: the starter for a well-known server, or else NAME]
    #[arg(long)]
    system: Option<String>,
    /// What the server reaches: production, staging or dev [default: production]
    #[arg(long, value_name = "NAME")]
    environment: Option<Environment>,
    /// Let the gateway start while this server is down
    #[arg(long)]
    optional: bool,
    #[command(flatten)]
    config: ConfigFlag,
    #[command(flatten)]
    reload: ReloadFlags,
}

impl Args {
    /// `--command` takes every later word, but our own flags may follow it. One given earlier is the server's.
    fn take_back_trailing_flags(&mut self) {
        let is_yaml = |path: &str| Path::new(path).extension().is_some_and(|end| end == "yaml" || end == "yml");
        loop {
            let (flag, value, words) = match self.command.as_slice() {
                [_, .., last] if last.starts_with("--") => {
                    last.split_once('=').map_or((last.as_str(), "", 1), |(flag, value)| (flag, value, 1))
                }
                [_, .., flag, value] => (flag.as_str(), value.as_str(), 2),
                _ => return,
            };
            match (flag, value) {
                ("--no-reload", "") if !self.reload.no_reload => self.reload.no_reload = true,
                ("--optional", "") if !self.optional => self.optional = true,
                (_, "") => return,
                ("--gateway-url", url) if self.reload.gateway_url.is_none() => {
                    self.reload.gateway_url = Some(url.into())
                }
                ("--url", url) if self.url.is_none() => self.url = Some(url.into()),
                ("--system", system) if self.system.is_none() => self.system = Some(system.into()),
                ("--config", path) if self.config.config.is_none() && is_yaml(path) => {
                    self.config.config = Some(path.into())
                }
                ("--environment", name) if self.environment.is_none() && name.parse::<Environment>().is_ok() => {
                    self.environment = name.parse().ok();
                }
                _ => return,
            }
            self.command.truncate(self.command.len() - words);
        }
    }

    fn endpoint(&self) -> Result<NewEndpoint> {
        let mut command = [self.command.as_slice(), &self.verbatim].concat();
        // The whole command in one pair of quotes.
        if let [line] = command.as_slice()
            && line.contains(' ')
            && !Path::new(line).exists()
        {
            command = System::THIS.split_command(line).unwrap_or(command);
        }
        match (command.is_empty(), &self.url) {
            (false, None) => Ok(NewEndpoint::Command(command)),
            (true, Some(url)) => {
                Ok(NewEndpoint::Url { url: url.clone(), token_env: self.token_env.clone(), login: self.login })
            }
            (true, None) => Err(Error::new("`add` requires either --command or --url")),
            (false, Some(_)) => Err(Error::new("`add` takes exactly one of --command and --url, not both")
                .with_hint("if --url is the server's own flag, write `--` in place of --command")),
        }
    }
}

pub(super) async fn run(mut args: Args) -> Result<ExitCode> {
    args.take_back_trailing_flags();
    let new = NewUpstream {
        endpoint: args.endpoint()?,
        name: args.name.clone(),
        system: args.system,
        environment: args.environment.unwrap_or(Environment::Production),
        required: !args.optional,
    };
    let gateway = args.reload.url()?;
    let config = lifecycle::absolute(&args.config.find()?.unwrap_or_else(|| PathBuf::from(CONFIG_FILE)))?;
    let is_new = !config.exists();
    let warnings = lifecycle::add(new, &config)?;
    say!("registered upstream '{}' in {}", escape(&args.name), escape(&config.to_string_lossy()));
    if is_new {
        say!(
            "That file is new. It is in observe mode, and expects reeflex-core at {DEFAULT_CORE_URL}. \
             To use the bundled core instead, set `core: local` there."
        );
    }
    if !args.optional {
        say!(
            "It is required: whenever it does not answer, the gateway will not start, and no server behind it will work. \
             To let the others go on, set `required: false` for it, as --optional does."
        );
    }
    warnings.iter().for_each(|warning| warn(warning));
    args.reload.reload(gateway, std::slice::from_ref(&config)).await;
    if args.login {
        say!("Now sign in: {}", login_command(&args.name, Some(&config)));
    }
    let (name, flag) = (shell_word(&args.name), args.config.as_typed());
    say!("To see how its tools will be treated: reeflex-mcp tools {name}{flag}");
    Ok(ExitCode::SUCCESS)
}
