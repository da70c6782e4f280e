//! Finds the facts for `status`. Gateways are asked side by side, and a failure stays with the one that it is about.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use futures::future::{join, join_all};

use super::report::{GatewayStatus, Service, StatusReport};
use crate::cli::shared::cores::{CORE_PATIENCE, CoreReport};
use crate::cli::shared::sign_ins::SignInReport;
use crate::config::{CONFIG_FILE, Config, ConfigFile, CoreConfig, environment, state_folder, yaml};
use crate::decision::Mode;
use crate::lifecycle::{self, ConfigInUse, Gateways, config_of, each_once};
use crate::registry::{self, Problem, Question, Reply, RulesRecord, Running};
use crate::support::secret::Secret;

pub(super) async fn report(named: Option<&Path>) -> StatusReport {
    let gateways = Gateways::find(named);
    let (running, mut configs) = match named {
        Some(path) => (gateways.running(named), vec![path.to_owned()]),
        None => (
            gateways.processes.iter().filter(|process| process.record.gateway.is_some()).collect(),
            usual_configs(&gateways),
        ),
    };
    configs.retain(|path| gateways.running(Some(path.as_path())).is_empty());
    let stopped: Vec<_> = configs.iter().map(|path| Stopped::read(path, &gateways)).collect();
    let token_owner = owner_of_our_token(&running, &stopped);
    let (running, stopped) = join(
        join_all(running.into_iter().map(|process| ask_running(process, &gateways))),
        join_all(stopped.into_iter().map(|stopped| stopped.ask_core(token_owner.as_deref()))),
    )
    .await;
    let services = gateways.processes.iter().map(|process| &process.record).filter(|record| record.gateway.is_none());
    StatusReport {
        version: 1,
        gateways: running.into_iter().flatten().chain(stopped).collect(),
        services: services.map(|record| Service { role: record.role, pid: record.pid, port: record.port }).collect(),
        errors: gateways.unreadable.iter().cloned().map(Problem::from).collect(),
    }
}

fn usual_configs(gateways: &Gateways) -> Vec<PathBuf> {
    let here = lifecycle::absolute(Path::new(CONFIG_FILE)).ok().filter(|path| path.exists());
    each_once(gateways.entries.iter().map(|entry| entry.path.as_path()).chain(here.as_deref()))
}

/// What the file says now, and the file itself if at least its keys can be read.
fn read_file(path: &Path, gateways: &Gateways, state_dir: Option<&Path>) -> (GatewayStatus, Option<ConfigFile>) {
    let file = yaml::read_text(path).and_then(|text| ConfigFile::parse(&text, path)).ok();
    let config = Config::load(path);
    let rules = config.as_ref().ok().map(RulesRecord::of);
    let variables = gateways.entries_of(path).first().map(|entry| entry.env.as_slice()).unwrap_or_default();
    let sign_ins = config.iter().flat_map(|config| SignInReport::all_of(config, variables, state_dir)).collect();
    let loads = config.and_then(|config| lifecycle::check_loads(&config));
    let upstreams = file.iter().flat_map(|file| file.upstreams.iter().flatten());
    let status = GatewayStatus {
        config: Some(path.display().to_string()),
        clients: gateways.entries_of(path).iter().map(|entry| entry.client.clone()).collect(),
        file_mode: file.as_ref().map(|file| file.mode.unwrap_or(Mode::Observe)),
        upstreams: upstreams.map(|upstream| upstream.name.clone()).collect(),
        sign_ins,
        rules,
        errors: loads.err().map(Problem::from).into_iter().collect(),
        ..GatewayStatus::default()
    };
    (status, file)
}

/// Nothing if it ends meanwhile.
async fn ask_running(process: &Running, gateways: &Gateways) -> Option<GatewayStatus> {
    let Reply { record, outcome } = registry::ask::<CoreReport>(process, Question::Status, CORE_PATIENCE).await?;
    let gateway = record.gateway?;
    let state_dir = Some(process.folder.state_dir.as_path());
    let (mut from_file, file) = config_of(process).map(|path| read_file(path, gateways, state_dir)).unwrap_or_default();
    let core = match outcome {
        Ok(report) => report,
        Err(error) => {
            from_file.errors.push(error.within(format_args!("gateway {}", record.pid)).into());
            // The bundled core can be read without the gateway. A remote one needs its token.
            if gateway.core == CoreConfig::Local.to_string() {
                let local = file.map(|file| file.core_settings()).unwrap_or_default();
                CoreReport::take(&CoreConfig::Local, &local, Ok(process.folder.state_dir.clone()), None).await
            } else {
                CoreReport { location: gateway.core, ..CoreReport::default() }
            }
        }
    };
    Some(GatewayStatus {
        running: true,
        pid: Some(record.pid),
        transport: Some(gateway.transport),
        port: record.port,
        started: Some(record.started),
        mode: Some(gateway.mode),
        mode_source: Some(gateway.mode_source),
        rules: Some(RulesRecord { workspace: gateway.rules.workspace.or(gateway.default_workspace), ..gateway.rules }),
        core: Some(core),
        upstreams: gateway.upstreams,
        ..from_file
    })
}

/// A config with no running gateway, as its first client would start it, or else as this shell would.
struct Stopped<'a> {
    status: GatewayStatus,
    entry: Option<&'a ConfigInUse>,
    /// If the file can be read.
    settings: Option<(ConfigFile, CoreConfig)>,
}

impl<'a> Stopped<'a> {
    fn read(path: &Path, gateways: &'a Gateways) -> Self {
        let (mut status, file) = read_file(path, gateways, None);
        let entry = gateways.entries_of(path).first().copied();
        let Some(file) = file else { return Self { status, entry, settings: None } };
        let variable = |name: &str| match entry {
            Some(entry) => entry.variable(name).map(str::to_owned),
            None => environment::parsed::<String>(name).ok().flatten(),
        };
        let (mode, source) = file.mode_under(variable("REEFLEX_MODE").and_then(|mode| mode.parse().ok()));
        (status.mode, status.mode_source) = (Some(mode), Some(source.to_owned()));
        let core = match variable("REEFLEX_CORE_URL") {
            Some(location) => CoreConfig::at(&location, "REEFLEX_CORE_URL"),
            None => CoreConfig::at(file.core_location(), "core"),
        };
        // A bad `core` in the file has been reported already.
        if status.errors.is_empty() {
            status.errors.extend(core.clone().err().map(Problem::from));
        }
        Self { status, entry, settings: core.ok().map(|core| (file, core)) }
    }

    async fn ask_core(self, token_owner: Option<&str>) -> GatewayStatus {
        let Some((file, mut core)) = self.settings else { return self.status };
        let is_token_owner = token_owner == Some(core.to_string().as_str());
        if let CoreConfig::Remote(settings) = &mut core {
            let from_entry = self.entry.and_then(|entry| entry.variable("REEFLEX_CORE_TOKEN")).map(Secret::new);
            settings.token = from_entry.or(settings.token.take().filter(|_| is_token_owner));
        }
        let of_file = || state_folder::of_file(self.status.config.as_deref().map(Path::new));
        let state_dir = self.entry.map_or_else(of_file, ConfigInUse::state_dir);
        let (local, session) = (file.core_settings(), file.agent.and_then(|agent| agent.session_here()));
        let report = CoreReport::take(&core, &local, state_dir, session).await;
        GatewayStatus { core: Some(report), ..self.status }
    }
}

/// The one core that this shell's `REEFLEX_CORE_TOKEN` can be meant for. No other may be sent it.
fn owner_of_our_token(running: &[&Running], stopped: &[Stopped<'_>]) -> Option<String> {
    if let Ok(Some(location)) = environment::parsed::<String>("REEFLEX_CORE_URL") {
        return CoreConfig::at(&location, "REEFLEX_CORE_URL").ok().map(|core| core.to_string());
    }
    let of_running = running.iter().filter_map(|process| Some(process.record.gateway.as_ref()?.core.clone()));
    let of_stopped = stopped.iter().filter_map(|stopped| Some(stopped.settings.as_ref()?.1.to_string()));
    let mut remote: HashSet<_> = of_running.chain(of_stopped).collect();
    remote.remove(&CoreConfig::Local.to_string());
    if remote.len() == 1 { remote.into_iter().next() } else { None }
}
