//! Which gateways a freeze of this user's bundled cores does not stop.

use std::path::Path;

use super::all::Cores;
use crate::cli::shared::config_flag::ConfigFlag;
use crate::config::{CoreConfig, DatabaseUrl};
use crate::decision::Mode;
use crate::lifecycle::{Gateways, is_same_file};
use crate::registry::{Role, Running};

pub(crate) struct FreezeReach {
    /// The pid of each running gateway that asks another core, and that core.
    pub beyond: Vec<(u32, String)>,
    /// Whether any running gateway asks one of the bundled cores.
    pub reaches_any: bool,
    observing: Vec<u32>,
}

impl FreezeReach {
    pub(crate) fn of(flag: &ConfigFlag, cores: &Cores, gateways: &Gateways) -> Self {
        let bundled = cores.choices.iter().filter(|choice| choice.core == CoreConfig::Local);
        let folders = Vec::from_iter(bundled.filter_map(|choice| choice.state_dir.as_deref().ok()));
        let named = flag.named();
        let concerned = named.map_or_else(|| gateways.processes.iter().collect(), |path| gateways.running(Some(&path)));
        let mut reach = Self { beyond: Vec::new(), reaches_any: false, observing: Vec::new() };
        for process in concerned {
            let Some(gateway) = &process.record.gateway else { continue };
            if !is_reached(process, &gateway.core, &folders, gateways) {
                reach.beyond.push((process.record.pid, gateway.core.clone()));
                continue;
            }
            reach.reaches_any = true;
            if gateway.mode == Mode::Observe {
                reach.observing.push(process.record.pid);
            }
        }
        reach
    }

    pub(crate) fn names_beyond(&self) -> impl Iterator<Item = String> {
        self.beyond.iter().map(|(pid, core)| format!("gateway {pid}, which asks {core}"))
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        self.observing.iter().map(|pid| {
            format!("gateway {pid} is in observe mode, so it stops nothing; `reeflex-mcp enforce on` changes that")
        })
    }

    /// One sentence for each running gateway whose calls go on.
    pub(crate) fn gaps(&self) -> Vec<String> {
        self.names_beyond().map(|name| format!("the freeze does not stop {name}")).chain(self.warnings()).collect()
    }
}

/// Whether its decisions come from one of `folders`, directly or through a core that is served on this machine.
fn is_reached(process: &Running, core: &str, folders: &[&Path], gateways: &Gateways) -> bool {
    // On PostgreSQL the freeze is only there. Otherwise it is also a file, which every process in that folder obeys.
    let database = DatabaseUrl::place_from_env();
    let is_in_them = |process: &Running| match database {
        Some(_) => !folders.is_empty() && process.record.database == database,
        None => folders.iter().any(|folder| is_same_file(folder, &process.folder.state_dir)),
    };
    let Ok(url) = url::Url::parse(core) else { return is_in_them(process) };
    let serves_it =
        |other: &Running| other.record.role == Role::Core && other.record.port == url.port_or_known_default();
    crate::support::http_client::is_loopback(&url)
        && gateways.processes.iter().any(|other| serves_it(other) && is_in_them(other))
}
