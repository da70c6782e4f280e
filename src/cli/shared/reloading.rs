//! Has running gateways reload, and reports how each one fared.

use std::path::PathBuf;

use futures::future::join_all;
use serde::Serialize;

use super::notices::{complain, warn};
use super::output::say;
use crate::decision::Mode;
use crate::lifecycle::running::{RELOAD_TIMEOUT, ReloadAnswer};
use crate::registry::{self, Problem, Question, Reply, Running};
use crate::support::error::Error;
use crate::support::text::escape;

#[derive(Serialize)]
pub(crate) struct ReloadResult {
    pub pid: u32,
    pub config: Option<PathBuf>,
    /// The mode that is in force, whether or not it reloaded.
    pub mode: Mode,
    pub mode_source: String,
    pub reloaded: bool,
    #[serde(flatten)]
    pub upstreams: ReloadAnswer,
    pub error: Option<Problem>,
}

/// All at once, so that a suspended gateway holds up no other. One that ends meanwhile is left out.
pub(crate) async fn reload_all(gateways: &[&Running]) -> Vec<ReloadResult> {
    let asked = gateways.iter().map(|gateway| registry::ask(gateway, Question::Reload, RELOAD_TIMEOUT));
    join_all(asked).await.into_iter().flatten().filter_map(ReloadResult::of).collect()
}

impl ReloadResult {
    fn of(Reply { record, outcome }: Reply<ReloadAnswer>) -> Option<Self> {
        let gateway = record.gateway?;
        Some(Self {
            pid: record.pid,
            config: gateway.config,
            mode: gateway.mode,
            mode_source: gateway.mode_source,
            reloaded: outcome.is_ok(),
            error: outcome.as_ref().err().cloned().map(Problem::from),
            upstreams: outcome.unwrap_or_default(),
        })
    }

    pub(crate) fn name(&self) -> String {
        format!("gateway {} ({})", self.pid, self.config.clone().unwrap_or_default().display())
    }

    /// A failure is printed at `level`.
    pub(crate) fn show(&self, level: &str) {
        let (name, mode) = (self.name(), self.mode);
        if let Some(problem) = self.error.clone() {
            let place = format!("{name} has not reloaded, and is in {mode} mode");
            return complain(level, &Error::from(problem).within(place));
        }
        let ReloadAnswer { added, removed, failed, weakened } = &self.upstreams;
        let changes = [("connected", added), ("removed", removed)].into_iter().filter(|(_, names)| !names.is_empty());
        let changes: String = changes.map(|(verb, names)| format!(" It {verb} {}.", names.join(", "))).collect();
        say!("{}", escape(&format!("Reloaded {name}, which is in {mode} mode.{changes}")));
        weakened.iter().for_each(|change| warn(&format!("this weakens {name}: {change}")));
        for failure in failed {
            warn(&format!("{name} cannot connect '{}': {}", failure.name, failure.error));
        }
    }
}
