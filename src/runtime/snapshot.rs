//! Everything that one version of the config stands for.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::access::{AccessControl, Front};
use super::certificate::Certificate;
use super::open_core::{open_core, open_core_even_if_down};
use super::reload::{Basis, Loaded};
use super::rule_warnings::rule_warnings;
use super::start_up_warnings::{log_exemptions, log_misfits};
use super::{protected, workspace};
use crate::approver::notices::{Deliveries, Notifier};
use crate::audit::{AuditLog, Rotation, Signer};
use crate::back::{Supervision, Upstreams, check_variables};
use crate::config::{Config, CoreConfig, environment};
use crate::decision::Mode;
use crate::hook::{Hook, Journal, Judge, Memory, TaskKey};
use crate::model::Caller;
use crate::rules::Surroundings;
use crate::support::error::{Error, Result};
use crate::support::metrics::Metrics;
use crate::support::scalars::Switch;
use crate::traces::Traces;

/// How long calls wait behind one another for a core that has no time-out of its own.
const LOCAL_CORE_PATIENCE: Duration = Duration::from_secs(10);

/// The parts that no reload replaces, on which each snapshot is built.
pub(super) struct Foundation {
    pub front: Front,
    pub supervision: Arc<Supervision>,
    pub memory: Arc<Memory>,
    pub metrics: Arc<Metrics>,
    pub deliveries: Deliveries,
    pub traces: Option<Arc<Traces>>,
}

pub(crate) struct Snapshot {
    pub config: Config,
    pub access: AccessControl,
    pub upstreams: Arc<Upstreams>,
    pub hook: Arc<Hook>,
    pub notifier: Notifier,
    /// Set if the HTTP front speaks TLS.
    pub certificate: Option<Arc<Certificate>>,
    pub(super) has_custom_policy: bool,
    pub(super) around: Surroundings,
    pub(super) basis: Basis,
    signer: Arc<Signer>,
}

impl Snapshot {
    /// Keeps whatever of `earlier` is unchanged. Nothing is started until all that can fail has succeeded.
    pub(super) async fn build(loaded: Loaded, foundation: &Foundation, earlier: Option<&Self>) -> Result<Self> {
        let Loaded { config, pins, basis } = loaded;
        let mappings = &basis.mappings;
        config.unfilled_name.clone().map_or(Ok(()), Err)?;
        check_state_dir(&config, earlier)?;
        let access = AccessControl::new(&config, &foundation.front, earlier.map(|earlier| &earlier.access))?;
        let certificate = certificate(&config, &foundation.front, earlier)?;
        for warning in config.upstreams.iter().flat_map(|upstream| upstream.unexpanded_values()) {
            tracing::warn!("{warning}");
        }
        for upstream in config.upstreams.iter().filter(|upstream| upstream.required) {
            check_variables(upstream).map_err(|error| error.within(format_args!("upstream '{}'", upstream.name)))?;
        }
        let signer =
            match earlier.filter(|earlier| earlier.config.audit.signing_key_env == config.audit.signing_key_env) {
                Some(same) => same.signer.clone(),
                None => Arc::new(Signer::new(config.audit.signing_key_env.as_deref())?),
            };
        let audit = audit_log(&config, &signer, foundation, earlier).await?;
        let judge = judge(&config, signer.clone(), earlier)?;
        if config.mode == Mode::Enforce {
            judge.start_learning_holds();
        }
        let journal = Journal {
            audit,
            metrics: foundation.metrics.clone(),
            traces: foundation.traces.clone(),
            keeps_arguments: config.audit.arguments.is_some_and(|Switch(on)| on),
        };
        let task_key = match (&config.audit.signing_key_env, earlier.map(|earlier| &earlier.hook.task_key)) {
            (Some(_), _) => TaskKey::Configured(signer.signing_key()),
            (None, Some(same @ TaskKey::Local { .. })) => same.clone(),
            (None, _) => TaskKey::Local { state_dir: config.state_dir(), key: Arc::default() },
        };
        let hook = Arc::new(Hook {
            task_key,
            judge,
            journal,
            rate_limit_per_minute: config.rate_limit_per_minute,
            memory: foundation.memory.clone(),
        });
        let kept = earlier.map(|earlier| &*earlier.upstreams);
        let upstreams = Arc::new(Upstreams::start(&config, mappings, pins, &foundation.supervision, kept));
        log_exemptions(&upstreams);
        log_misfits(&upstreams, &config);
        rule_warnings(&config, mappings, |_| None).iter().for_each(|(_, warning)| tracing::warn!("{warning}"));
        let mut around = Surroundings::default();
        if !config.rulebook.is_empty() {
            around.workspace = Arc::new(workspace::of(config.workspace.as_deref().unwrap_or_default()));
            around.protected = Arc::new(protected::of(&config));
        }
        let may_ask = config.approvals.ask_in_chat && config.mode == Mode::Enforce;
        foundation.supervision.audience.names_askers.store(may_ask, Ordering::Relaxed);
        if config.approvals.ask_in_chat && !config.core.can_be_resolved() {
            tracing::warn!(
                "approvals.ask_in_chat needs REEFLEX_APPROVER_TOKEN on a remote core, so nobody is asked in the chat"
            );
        }
        let notifier = Notifier::new(&config.approvals.notify, config.console_url.as_ref(), &foundation.deliveries);
        let has_custom_policy = has_custom_policy(&config);
        Ok(Self { config, access, upstreams, hook, notifier, certificate, has_custom_policy, around, basis, signer })
    }

    /// Whether a caller, whom an earlier config may have let in, may be told that this resource has changed.
    pub(crate) fn shows_resource(&self, caller: &Caller, upstream: &str, uri: &str) -> bool {
        let source = self.config.upstreams.iter().find(|source| source.name == upstream);
        source.is_some_and(|source| source.resources.admits(uri)) && self.access.still_shows(caller, uri)
    }

    pub(super) fn reopen_audit_file(&self) {
        if let Some(audit) = &self.hook.journal.audit {
            audit.reopen();
        }
    }

    pub(crate) fn upstream_names(&self) -> String {
        let names: Vec<_> = self.config.upstreams.iter().map(|upstream| format!("'{}'", upstream.name)).collect();
        format!("[{}]", names.join(", "))
    }
}

/// In another folder the gateway would leave its freeze and its budgets behind, and commands would not find it.
fn check_state_dir(config: &Config, earlier: Option<&Snapshot>) -> Result<()> {
    let real = |config: &Config| config.state_dir().ok().map(|folder| folder.canonicalize().unwrap_or(folder));
    match earlier.is_some_and(|earlier| real(&earlier.config) != real(config)) {
        true => Err(Error::new("state_dir cannot be changed by a reload; restart the gateway")),
        false => Ok(()),
    }
}

fn certificate(config: &Config, front: &Front, earlier: Option<&Snapshot>) -> Result<Option<Arc<Certificate>>> {
    let files = config.service.tls.as_ref();
    // Open connections would stay as they are, and every client's URL would be wrong.
    let is_switched = earlier.is_some_and(|earlier| earlier.certificate.is_some() != files.is_some());
    if is_switched && matches!(front, Front::Http { .. }) {
        return Err(Error::new("service.tls cannot be added or removed by a reload; restart the gateway"));
    }
    Certificate::for_front(files, front, earlier.and_then(|earlier| earlier.certificate.as_ref()))
}

/// The file stays open through a reload that changes nothing about it.
async fn audit_log(
    config: &Config,
    signer: &Arc<Signer>,
    foundation: &Foundation,
    earlier: Option<&Snapshot>,
) -> Result<Option<Arc<AuditLog>>> {
    let rotation = |config: &Config| Rotation::new(config.audit.max_mb, config.audit.keep);
    let is_same_file = |other: &Config| other.audit.path == config.audit.path && rotation(other) == rotation(config);
    if let Some(same) = earlier.filter(|earlier| is_same_file(&earlier.config) && Arc::ptr_eq(&earlier.signer, signer))
    {
        return Ok(same.hook.journal.audit.clone());
    }
    let Some(path) = &config.audit.path else { return Ok(None) };
    Ok(Some(Arc::new(AuditLog::open(path, rotation(config), signer.clone(), foundation.metrics.clone()).await?)))
}

fn has_custom_policy(config: &Config) -> bool {
    config.core == CoreConfig::Local
        && (config.local_core.policy_dir.is_some() || environment::path("REEFLEX_POLICY_DIR").is_some())
}

fn judge(config: &Config, signer: Arc<Signer>, earlier: Option<&Snapshot>) -> Result<Judge> {
    // Observe needs no core in order to serve. Nor may a core that is down fail the reload that ends observe,
    // which would leave every call running.
    let is_observing = |config: &Config| config.mode == Mode::Observe;
    let may_be_down = is_observing(config) || earlier.is_some_and(|earlier| is_observing(&earlier.config));
    let open = if may_be_down { open_core_even_if_down } else { open_core };
    let earlier = earlier.filter(|earlier| earlier.config.core == config.core);
    let (timeout, is_unchanged) = match &config.core {
        CoreConfig::Remote(settings) => (settings.timeout, true),
        CoreConfig::Local => {
            let same_settings = earlier.is_some_and(|earlier| earlier.config.local_core == config.local_core);
            // Files may have been edited under the same names.
            let reads_files = has_custom_policy(config) || environment::path("REEFLEX_RESOLUTION_POLICY").is_some();
            (LOCAL_CORE_PATIENCE, same_settings && !reads_files)
        }
    };
    match earlier {
        Some(same) if is_unchanged => Ok(same.hook.judge.with_signer(signer)),
        _ => Ok(Judge::new(
            open(&config.core, &config.local_core)?,
            timeout,
            signer,
            earlier.map(|earlier| &earlier.hook.judge),
        )),
    }
}
