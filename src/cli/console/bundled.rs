//! A bundled core as the console controls it, with budgets measured against the config files as they are now.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use indexmap::IndexMap;
use jiff::Timestamp;
use parking_lot::Mutex;

use crate::approver::console::Controls;
use crate::cli::shared::cores::CoreChoice;
use crate::config::{Config, ConfigFile, yaml};
use crate::decision::{Core, CoreError};
use crate::local_core::{Freeze, LocalCore, Opening, SessionUse, Settings};
use crate::runtime::access::stdio_agent;
use crate::runtime::open_core::bundled;
use crate::support::error::Result;

pub(super) struct Bundled {
    pub core: Arc<LocalCore>,
    limits: Mutex<IndexMap<PathBuf, ConfigBudgets>>,
}

#[derive(Clone)]
struct ConfigBudgets {
    session: Option<String>,
    settings: Settings,
    /// Of the file, which is not parsed again while it stays the same.
    text: String,
}

impl Bundled {
    /// Also while the database is locked or broken, since the freeze does not need it.
    pub(super) fn open(choice: &CoreChoice) -> Result<Self> {
        Ok(Self { core: Arc::new(choice.open_bundled(Opening::WhenPossible)?), limits: Mutex::default() })
    }

    /// A file with a mistake keeps its last limits, as its gateway does.
    pub(super) fn read_limits(&self, configs: &[PathBuf]) {
        for path in configs {
            let Ok(text) = yaml::read_text(path) else { continue };
            let is_known = self.limits.lock().get(path).is_some_and(|limits| limits.text == text);
            if !is_known && let Ok(limits) = ConfigBudgets::parse(text, path) {
                self.limits.lock().insert(path.clone(), limits);
            }
        }
    }
}

impl ConfigBudgets {
    fn parse(text: String, path: &Path) -> Result<Self> {
        let file = ConfigFile::parse(&text, path)?;
        let settings = bundled::settings(&file.core_settings())?;
        let derived = || Config::load(path).ok().map(|config| stdio_agent(&config).session_id);
        Ok(Self { session: file.agent.and_then(|agent| agent.session_here()).or_else(derived), settings, text })
    }
}

#[async_trait]
impl Controls for Bundled {
    fn is_in_files(&self) -> bool {
        !self.core.spans_machines()
    }

    async fn freeze(&self) -> Result<Option<Freeze>, CoreError> {
        // A database from a later release has gateways of which we know nothing.
        self.core.health().await?;
        self.core.freeze().await
    }

    async fn set_freeze(&self, by: Option<String>) -> Result<(), CoreError> {
        self.core.set_freeze(by.map(|by| Freeze { since: Timestamp::now(), by })).await
    }

    async fn budget_use(&self, sessions: usize) -> Result<Vec<SessionUse>, CoreError> {
        let all = Vec::from_iter(self.limits.lock().values().cloned());
        let settings_of = |session: &str| {
            let own = all.iter().find(|limits| limits.session.as_deref() == Some(session));
            own.or(all.first()).map(|limits| limits.settings.clone())
        };
        self.core.budget_use(sessions, settings_of).await
    }

    async fn extend(&self, session: String, budget: String) -> Result<(), CoreError> {
        self.core.extend(session, budget).await
    }
}
