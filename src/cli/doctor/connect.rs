//! `doctor --connect`: tries everything that a gateway needs in order to start and to decide.

use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};

use serde::{Deserialize, Serialize};

use crate::audit::{Signer, check_can_append};
use crate::back::check_variables;
use crate::cli::shared::client_variables::own_command;
use crate::cli::shared::output;
use crate::config::mappings::Mappings;
use crate::config::pins::Pins;
use crate::config::{Config, CoreConfig, Misfit};
use crate::decision::{Addition, CoreError, HoldQuery, HoldStatus};
use crate::runtime::open_core::open_core;
use crate::runtime::trial::Trials;
use crate::runtime::{Certificate, Survey, access};
use crate::support::error::{Context, Error, Result};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    config: PathBuf,
    /// Only read the files
    #[arg(long)]
    offline: bool,
}

#[derive(Serialize)]
pub(super) struct GatewayChecks {
    pub config: String,
    pub checks: Vec<Check>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Check {
    pub subject: String,
    pub ok: bool,
    /// It passes, but something looks wrong.
    pub warning: bool,
    pub message: String,
    pub hint: Option<String>,
}

impl Check {
    fn new(subject: &str, outcome: Result<String>) -> Self {
        let (ok, hint) = (outcome.is_ok(), outcome.as_ref().err().and_then(Error::hint).map(str::to_owned));
        Self {
            subject: subject.into(),
            ok,
            warning: false,
            message: outcome.unwrap_or_else(|error| error.to_string()),
            hint,
        }
    }
}

impl GatewayChecks {
    /// In a process of its own, which can have the `variables` that a client gives its gateway.
    pub(super) async fn run(config: &Path, variables: &[(String, String)], connect: bool) -> Result<Self> {
        let mut command = own_command()?;
        command.arg("checkup");
        if !connect {
            // Our caller reads the same files, and logs the same warnings.
            command.arg("--offline").stderr(Stdio::null());
        }
        command.arg("--").arg(config).envs(variables.iter().cloned());
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().context("cannot start the check")?;
        let output = child.wait_with_output().await.context("cannot run the check")?;
        let checks = serde_json::from_slice(&output.stdout).context("the check did not finish")?;
        Ok(Self { config: config.display().to_string(), checks })
    }
}

/// The hidden subcommand that [`GatewayChecks::run`] starts.
pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let checks = if args.offline {
        vec![Check::new("config", super::boot::check(&args.config).map(|()| "it loads".into()))]
    } else {
        match Config::load(&args.config) {
            Ok(config) => check(config).await?,
            Err(error) => vec![Check::new("config", Err(error))],
        }
    };
    output::json(&checks)?;
    Ok(ExitCode::SUCCESS)
}

async fn check(config: Config) -> Result<Vec<Check>> {
    let (mappings, pins) = (Mappings::load(&config), Pins::load(&config));
    let own_files = mappings.clone().map(|found| format!("{} file(s), beside the starters", found.files().len()));
    let mut checks = vec![
        Check::new("config", Ok(format!("valid; mode is {}, set by {}", config.mode, config.mode_source))),
        Check::new("mappings", own_files),
    ];
    checks.extend(pins.clone().err().map(|error| Check::new("pins", Err(error))));
    let signer = Signer::new(config.audit.signing_key_env.as_deref());
    checks.extend(signer.err().map(|error| Check::new("signing key", Err(error))));
    checks.extend(config.unfilled_name.clone().map(|error| Check::new("variables", Err(error))));
    let audit = config.audit.path.as_deref().and_then(|path| check_can_append(path).err());
    checks.extend(audit.map(|error| Check::new("audit file", Err(error))));
    checks.extend(access::clients(&config).err().map(|error| Check::new("clients", Err(error))));
    let certificate = config.service.tls.as_ref().map(|files| Certificate::load(files, "service.tls"));
    checks.extend(certificate.map(|loaded| Check::new("tls", loaded.map(|_| "the key fits the certificate".into()))));

    let mappings = mappings.unwrap_or_default();
    let (core, survey) =
        tokio::join!(check_core(&config), Survey::take(config.clone(), &mappings, pins.unwrap_or_default()));
    let survey = survey?;
    let counting_rule = config.rulebook.counts_approvers().filter(|_| core.is_ok());
    let trial = if core.is_ok() { Some(check_trial(&survey, &mappings).await) } else { None };
    checks.push(Check::new("core", core));
    checks.extend(trial);
    if let Some(rule) = counting_rule {
        checks.push(Check::new("approvers", check_approvers(&config, &rule.name).await));
    }
    for (member, state) in &survey.upstreams {
        let (callable, withheld): (Vec<_>, Vec<_>) = survey.tools_of(member).partition(|tool| tool.withheld.is_none());
        let unmapped =
            callable.iter().filter(|tool| tool.classifier.usual_class(&tool.tool.name).source.is_unmapped_floor());
        let at_floor = unmapped.count() + survey.unreviewed(member).count();
        let summary = format!("{} tool(s), {} at the floor, {} withheld", callable.len(), at_floor, withheld.len());
        let problem = if survey.awaits_sign_in(member) { "not connected" } else { "unreachable" };
        let outcome = state.clone().map(|()| summary).map_err(|reason| Error::new(format!("{problem}: {reason}")));
        // A missing variable is the cause, and the server was never tried.
        let outcome = outcome.map_err(|error| check_variables(&member.config).err().unwrap_or(error));
        checks.push(Check::new(&format!("upstream '{}'", member.config.name), outcome));
        if let Some(Misfit { message, hint, .. }) = member.misfit() {
            checks.push(Check { warning: true, hint: Some(hint), ..Check::new("starter", Ok(message)) });
        }
        let lost_stops = member.lost_stops(&survey.catalog, &config.clients);
        checks.extend(lost_stops.into_iter().map(|fault| Check::new("stop", Err(fault))));
    }
    checks.extend(survey.catalog.collisions.iter().map(|clash| Check::new("tool names", Err(Error::new(clash)))));
    Ok(checks)
}

async fn check_trial(survey: &Survey, mappings: &Mappings) -> Check {
    let tools_of = |upstream: &str| {
        let own = survey.catalog.entries().filter(|entry| entry.member.config.name == upstream);
        own.map(|entry| entry.tool.clone()).collect()
    };
    let trials = match &survey.config.core {
        CoreConfig::Local => Trials::of_policy(&survey.config, mappings, tools_of),
        CoreConfig::Remote(settings) => Trials::of_remote_core(&survey.config, settings.timeout).await,
    };
    let outcome = trials.and_then(|Trials { count, unknown_obligations }| match unknown_obligations.first() {
        Some(name) => Err(Error::new(format!("it names the obligation '{name}', which this program cannot honour"))),
        None => Ok(format!("it answers {count} trial call(s)")),
    });
    Check::new("policy", outcome)
}

async fn check_approvers(config: &Config, rule: &str) -> Result<String> {
    let capabilities = open_core(&config.core, &config.local_core)?.capabilities().await;
    if capabilities.context("cannot ask core what it can do")?.has(Addition::Approvers) {
        return Ok("core counts them".into());
    }
    Err(Error::new(format!(
        "{} cannot count approvers, so every call that rule '{rule}' holds is refused",
        config.core
    ))
    .with_hint("use `reeflex-mcp core` of this release, or take `approvers` out of the rule"))
}

/// Listing holds needs the same token as a decision, and spends nothing.
async fn check_core(config: &Config) -> Result<String> {
    let core = open_core(&config.core, &config.local_core)?;
    let listed = core.holds(&HoldQuery { status: Some(HoldStatus::Pending), limit: Some(1), cursor: None }).await;
    let CoreConfig::Remote(settings) = &config.core else {
        return listed.map(|_| "the bundled core is ready".into()).context("the bundled core failed");
    };
    let (place, has_token) = (&config.core, settings.token.is_some());
    let unreachable = |cause| {
        Error::new(format!("{place} is unreachable: {cause}"))
            .with_hint("start reeflex-core, correct `core` or REEFLEX_CORE_URL, or use `core: local`")
    };
    match listed {
        Ok(_) if has_token => Ok(format!("{place} answers, and accepts the token")),
        Ok(_) => Ok(format!("{place} answers, and asks for no token")),
        Err(cause @ CoreError::Refused { status: 401 | 403, .. }) => {
            let fault = if has_token { "refused the token" } else { "needs a token, and none is set" };
            Err(Error::new(format!("{place} {fault}: {cause}"))
                .with_hint("set REEFLEX_CORE_TOKEN, in the gateway's environment, to core's REEFLEX_AUTH_TOKEN"))
        }
        Err(cause @ CoreError::Unreachable(_)) => Err(unreachable(cause)),
        Err(cause) => {
            core.health().await.map_err(unreachable)?;
            Ok(format!("{place} answers, but does not list holds, so its token is not checked: {cause}"))
        }
    }
}
