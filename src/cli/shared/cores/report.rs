//! The state of one core: whether it answers, its freeze, its waiting holds and the use of its budgets.
//!
//! A running gateway takes this report for `status`, because only it has its token and settings. For one that is
//! not running, `status` takes it.

use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::approver;
use crate::config::{CoreConfig, LocalCoreSection};
use crate::decision::{Addition, Capabilities, Core, HoldStatus};
use crate::local_core::Gauge;
use crate::registry::Problem;
use crate::runtime::open_core::open_core;
use crate::support::error::{Context, Error, Result};

pub(crate) const CORE_PATIENCE: Duration = Duration::from_secs(4);

/// What could not be learnt is `None`. A remote core tells neither its freeze nor its budgets.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CoreReport {
    /// `local`, or the origin of a remote core.
    pub location: String,
    /// The hosts and name of the bundled core's PostgreSQL, if it is on one.
    pub database: Option<String>,
    /// The bundled core's SQLite file, if it is on none.
    pub file: Option<String>,
    pub answers: Option<bool>,
    pub error: Option<Problem>,
    pub capabilities: Option<Capabilities>,
    pub freeze: Option<FreezeReport>,
    /// Of every agent on this core. Those from observe mode do not count, since their calls already ran.
    pub waiting_holds: Option<usize>,
    pub grants: Option<usize>,
    pub budgets: Option<Vec<BudgetReport>>,
    /// The same by session, with money as the one budget that it is.
    pub gauges: IndexMap<String, Vec<Gauge>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FreezeReport {
    pub frozen: bool,
    /// A user's name, or `REEFLEX_FREEZE`.
    pub by: Option<String>,
    pub since: Option<Timestamp>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct BudgetReport {
    pub session: String,
    pub name: String,
    pub used: f64,
    pub limit: u64,
}

impl CoreReport {
    /// Budgets are those of `session`, or else of the sessions that were charged last.
    #[cfg_attr(not(feature = "local-core"), expect(unused_variables, reason = "they are for the bundled core"))]
    pub(crate) async fn take(
        core: &CoreConfig,
        local: &LocalCoreSection,
        state_dir: Result<PathBuf>,
        session: Option<String>,
    ) -> Self {
        let mut report = Self { location: core.to_string(), answers: Some(false), ..Self::default() };
        let asking = async {
            #[cfg(feature = "local-core")]
            if *core == CoreConfig::Local {
                return report.ask_bundled_core(local, state_dir, session).await;
            }
            report.ask_any_core(&*open_core(core, local)?).await
        };
        let too_slow = |_| Err(Error::new(format!("it took over {} seconds", CORE_PATIENCE.as_secs())));
        let outcome = tokio::time::timeout(CORE_PATIENCE, asking).await.unwrap_or_else(too_slow);
        report.error = outcome.err().map(Problem::from);
        report
    }

    async fn ask_any_core(&mut self, core: &dyn Core) -> Result<()> {
        core.health().await.context("its health check failed")?;
        self.answers = Some(true);
        self.capabilities = core.capabilities().await.ok();
        if self.capabilities.as_ref().is_some_and(|capabilities| capabilities.has(Addition::Grants)) {
            self.grants = core.grants().await.ok().map(|grants| grants.len());
        }
        let mut waiting = 0;
        let is_complete = approver::scan(core, Some(HoldStatus::Pending), None, |hold| {
            waiting += usize::from(approver::is_for_a_person(&hold));
        })
        .await?;
        self.waiting_holds = is_complete.then_some(waiting);
        if is_complete { Ok(()) } else { Err(Error::new("it has more holds than one listing reads")) }
    }

    #[cfg(feature = "local-core")]
    async fn ask_bundled_core(
        &mut self,
        local: &LocalCoreSection,
        state_dir: Result<PathBuf>,
        session: Option<String>,
    ) -> Result<()> {
        use crate::local_core::{LocalCore, SQLITE_FILE, Settings};
        use crate::runtime::open_core::bundled;

        const SESSIONS_SHOWN: usize = 3;
        const SESSIONS_SEARCHED: usize = 500;

        // Nothing is decided here, so a broken policy must not hide the rest.
        let settings = Settings { state_dir, policy_dir: None, ..bundled::settings(local)? };
        self.database = settings.database.iter().flatten().next().map(ToString::to_string);
        let folder = settings.state_dir.as_ref().ok().filter(|_| self.database.is_none());
        self.file = folder.map(|folder| folder.join(SQLITE_FILE).display().to_string());
        let is_frozen_by_variable = settings.frozen;
        let opening = tokio::task::spawn_blocking(move || LocalCore::open(settings));
        let core = opening.await.context("cannot open the bundled core")??;
        self.freeze = Some(match core.freeze().await.context("cannot read the freeze")? {
            _ if is_frozen_by_variable => FreezeReport { frozen: true, by: Some("REEFLEX_FREEZE".into()), since: None },
            Some(freeze) => FreezeReport { frozen: true, by: Some(freeze.by), since: Some(freeze.since) },
            None => FreezeReport { frozen: false, by: None, since: None },
        });
        let limit = if session.is_some() { SESSIONS_SEARCHED } else { SESSIONS_SHOWN };
        let mut sessions = core.budget_use(limit, |_| None).await.context("cannot read the budgets")?;
        sessions.retain(|found| session.as_ref().is_none_or(|own| *own == found.session));
        let budgets = sessions.iter().flat_map(|found| {
            found.budgets.iter().map(|budget| BudgetReport {
                session: found.session.clone(),
                name: budget.name.clone(),
                used: budget.used,
                limit: budget.limit,
            })
        });
        self.budgets = Some(budgets.collect());
        self.gauges = sessions.into_iter().map(|found| (found.session, found.gauges)).collect();
        self.ask_any_core(&core).await
    }
}
