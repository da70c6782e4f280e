//! One core that the approver's commands work on, and in whose name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::{CoreConfig, DatabaseUrl, LocalCoreSection};
use crate::decision::Core;
use crate::decision::decider::user_name;
use crate::runtime::open_core::open_core;
use crate::support::error::{Error, Result};

pub(crate) struct CoreChoice {
    pub core: CoreConfig,
    pub local: LocalCoreSection,
    /// Where a bundled core keeps its database.
    pub state_dir: Result<PathBuf>,
    /// The config files of the gateways that ask it.
    pub configs: Vec<PathBuf>,
    /// The user chose it, by a flag, a variable or the present folder, so that its failure is the command's.
    pub is_chosen: bool,
}

impl CoreChoice {
    pub(crate) fn open(&self) -> Result<Arc<dyn Core>> {
        #[cfg(feature = "local-core")]
        if self.core == CoreConfig::Local {
            return Ok(Arc::new(self.open_bundled(crate::local_core::Opening::Now)?));
        }
        open_core(&self.core, &self.local)
    }

    /// Nothing is decided by it, so it must open even while the policy is broken.
    #[cfg(feature = "local-core")]
    pub(crate) fn open_bundled(&self, opening: crate::local_core::Opening) -> Result<crate::local_core::LocalCore> {
        use crate::local_core::{LocalCore, Settings};
        let settings = crate::runtime::open_core::bundled::settings(&self.local)?;
        LocalCore::open_with(Settings { state_dir: self.state_dir.clone(), policy_dir: None, ..settings }, opening)
    }

    /// The name to resolve holds in.
    pub(crate) fn approver(&self, named: Option<String>) -> Result<String> {
        let named = named.filter(|name| !name.trim().is_empty());
        let CoreConfig::Remote(settings) = &self.core else { return Ok(named.unwrap_or_else(user_name)) };
        let name = named.ok_or_else(|| {
            Error::usage(format!("{} needs to know who is deciding", self.describe()))
                .with_hint("pass --as NAME, and set REEFLEX_APPROVER_TOKEN to that person's resolver token")
        })?;
        settings.approver_token.as_ref().map(|_| name).ok_or_else(|| {
            Error::new("REEFLEX_APPROVER_TOKEN is not set, and the gateway's token cannot resolve holds")
                .with_hint("set it to your token from core's REEFLEX_RESOLVER_TOKENS")
        })
    }

    /// Where its database is, if that is a file.
    pub(crate) fn sqlite_folder(&self) -> Option<&Path> {
        let is_a_file = self.core == CoreConfig::Local && DatabaseUrl::place_from_env().is_none();
        self.state_dir.as_deref().ok().filter(|_| is_a_file)
    }

    pub(crate) fn describe(&self) -> String {
        match &self.core {
            CoreConfig::Local => match DatabaseUrl::place_from_env() {
                Some(place) => format!("the bundled core (PostgreSQL at {place})"),
                None => "the bundled core".into(),
            },
            remote => format!("the core at {remote}"),
        }
    }
}
