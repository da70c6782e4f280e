//! Turns the config's choice of core into one that can be asked. Neither kind stands in for the other.

pub(crate) mod bundled;

use std::sync::Arc;

use crate::config::{CoreConfig, LocalCoreSection};
use crate::decision::{Core, RemoteCore};
use crate::support::error::Result;

pub(crate) fn open_core(core: &CoreConfig, local: &LocalCoreSection) -> Result<Arc<dyn Core>> {
    match core {
        CoreConfig::Remote(settings) => Ok(Arc::new(RemoteCore::new(settings.clone())?)),
        CoreConfig::Local => open_bundled(local),
    }
}

/// As [`open_core`], but a bundled core whose database cannot be used opens too, and fails each request until it can.
pub(super) fn open_core_even_if_down(core: &CoreConfig, local: &LocalCoreSection) -> Result<Arc<dyn Core>> {
    #[cfg(feature = "local-core")]
    if *core == CoreConfig::Local {
        use crate::local_core::{LocalCore, Opening};
        return Ok(Arc::new(LocalCore::open_with(bundled::settings(local)?, Opening::WhenPossible)?));
    }
    open_core(core, local)
}

#[cfg(feature = "local-core")]
fn open_bundled(local: &LocalCoreSection) -> Result<Arc<dyn Core>> {
    Ok(Arc::new(crate::local_core::LocalCore::open(bundled::settings(local)?)?))
}

#[cfg(not(feature = "local-core"))]
fn open_bundled(_: &LocalCoreSection) -> Result<Arc<dyn Core>> {
    Err(crate::support::error::Error::new("this build has no bundled core, so `local` cannot be used")
        .with_hint("set REEFLEX_CORE_URL to a reeflex-core, or build with the `local-core` feature"))
}
