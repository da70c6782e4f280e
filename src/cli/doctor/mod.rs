//! `reeflex-mcp doctor`: reports servers that go round the gateway and, with `--connect`, tries each gateway's needs.

mod boot;
pub(super) mod connect;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;

use self::connect::GatewayChecks;
use super::shared::client_flags::ClientFlags;
use super::shared::config_flag::ConfigFlag;
use super::shared::core_warnings::{uncounted_approvers, unhonoured_rules};
use super::shared::notices::warn;
use super::shared::output::{self, say};
use super::shared::sign_ins::SignInReport;
use super::shared::tool_warnings;
use crate::config::mappings::Mappings;
use crate::config::{CONFIG_FILE, Config, CoreConfig};
use crate::lifecycle::{self, ConfigInUse, Drift, Places};
use crate::runtime::rule_warnings;
use crate::support::error::Result;
use crate::support::text::escape;

/// Find servers that clients reach without the gateway, and gateways that cannot start
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  reeflex-mcp doctor --client cursor\n  reeflex-mcp doctor --connect")]
pub(super) struct Args {
    #[command(flatten)]
    clients: ClientFlags,
    /// Also check the gateway's config, its mappings, core and its token, and each upstream
    #[arg(long)]
    connect: bool,
    #[command(flatten)]
    config: ConfigFlag,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Diagnosis {
    version: u32,
    #[serde(flatten)]
    drift: Drift,
    gateways: Vec<GatewayChecks>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    // A service's user may have no home folder. It then has no clients either, but it does have a config.
    let (files, drift, in_use) = match Places::here() {
        Ok(places) => {
            let files = args.clients.files(&places)?;
            let (drift, in_use) = (Drift::find(&files, &places), lifecycle::configs_in_use(&files, &places));
            (files, drift, in_use)
        }
        Err(error) if args.clients.are_given() => return Err(error),
        Err(error) => {
            let mut drift = Drift::default();
            drift.warnings.push(format!("no client was looked at: {error}"));
            (Vec::new(), drift, Vec::new())
        }
    };
    let mut diagnosis = Diagnosis { version: 1, drift, gateways: Vec::new() };
    let configs = args.configs(in_use);
    diagnosis.drift.warnings.extend(
        configs.iter().filter_map(|(config, variables)| config_warnings(config, variables, args.connect)).flatten(),
    );
    if !args.connect {
        let is_named = args.config.named().is_some();
        // A file that an entry names in vain is among the findings already.
        for (config, variables) in configs.iter().filter(|(config, _)| is_named || config.exists()) {
            for check in GatewayChecks::run(config, variables, false).await?.checks.iter().filter(|check| !check.ok) {
                let hint = check.hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
                diagnosis.drift.add_broken_config(config, &format!("{}{hint}", check.message));
            }
        }
    }
    if !args.json {
        show_drift(&diagnosis.drift, files.iter().filter(|file| file.path.exists()).count());
    }
    if args.connect {
        for (config, variables) in configs {
            let gateway = GatewayChecks::run(&config, &variables, true).await?;
            if !args.json {
                show_checks(&gateway);
            }
            diagnosis.gateways.push(gateway);
        }
    }
    if args.json {
        output::json(&diagnosis)?;
    }
    let connects = diagnosis.gateways.iter().flat_map(|gateway| &gateway.checks).all(|check| check.ok);
    Ok(if connects && diagnosis.drift.findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Args {
    /// The config that was named, or else each one in use, with the variables that its client gives it.
    fn configs(&self, mut in_use: Vec<ConfigInUse>) -> Vec<(PathBuf, Vec<(String, String)>)> {
        let named = self.config.named();
        in_use.retain(|config| named.as_ref().is_none_or(|named| config.is_at(named)));
        let usual = named.unwrap_or_else(|| CONFIG_FILE.into());
        let is_extra = !self.clients.are_given() && usual.exists() && !in_use.iter().any(|config| config.is_at(&usual));
        let unused = (is_extra || in_use.is_empty()).then_some((usual, Vec::new()));
        in_use.into_iter().map(|config| (config.path, config.env)).chain(unused).collect()
    }
}

/// `None` if the config does not load, which the checks report.
fn config_warnings(path: &Path, variables: &[(String, String)], connects: bool) -> Option<Vec<String>> {
    let config = Config::load(path).ok()?;
    let mappings = Mappings::load(&config).ok()?;
    let warnings = config
        .upstreams
        .iter()
        .filter_map(|upstream| tool_warnings::unread_sql(&upstream.name, &mappings.settings_for(upstream), |_| true));
    let of_sql = warnings.map(|found| format!("{}: {}", found.message, found.names.join(", ")));
    let of_rules = rule_warnings(&config, &mappings, |_| None).into_iter().map(|(_, warning)| warning);
    let of_values = config.upstreams.iter().flat_map(|upstream| upstream.unexpanded_values());
    let sign_ins = SignInReport::all_of(&config, variables, None).into_iter().filter(SignInReport::needs_a_person);
    let all = of_sql
        .chain(of_rules)
        .chain(of_values)
        .chain(sign_ins.map(|report| report.sentence()))
        .chain(unhonoured_rules(&config));
    // With --connect, the core itself is asked.
    let all = all.chain(uncounted_approvers(&config).filter(|_| !connects || config.core == CoreConfig::Local));
    Some(all.map(|warning| format!("{}: {warning}", path.display())).collect())
}

fn show_checks(gateway: &GatewayChecks) {
    say!("\n{}", console::style(escape(&gateway.config)).bold());
    for check in &gateway.checks {
        let mark = match (check.ok, check.warning) {
            (true, false) => console::style("ok  ").green(),
            (true, true) => console::style("warn").yellow(),
            (false, _) => console::style("FAIL").red(),
        };
        say!("  {mark} {}: {}", escape(&check.subject), escape(&check.message));
        check.hint.iter().for_each(|hint| say!("       hint: {}", escape(hint)));
    }
}

fn show_drift(drift: &Drift, files: usize) {
    drift.warnings.iter().for_each(|warning| warn(warning));
    if drift.findings.is_empty() {
        return say!("no drift detected in {files} client config(s)");
    }
    for finding in &drift.findings {
        say!("{} {}", console::style(format!("[{}]", finding.kind)).red(), escape(&finding.message));
        say!("  Fix: {}", finding.fix);
    }
    say!("\n{} finding(s). The gateway governs only what flows through it.", drift.findings.len());
}
