//! Which core decides, and how to reach it.

use std::num::NonZeroU16;
use std::time::Duration;

use super::environment;
use super::values::http_url;
use crate::decision::RemoteSettings;
use crate::support::error::Result;
use crate::support::scalars::{Seconds, Switch};
use crate::support::secret::Secret;

pub(crate) const DEFAULT_CORE_URL: &str = "http://127.0.0.1:8080";

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum CoreConfig {
    Local,
    Remote(RemoteSettings),
}

impl CoreConfig {
    /// `REEFLEX_CORE_URL`, else `configured`, else the default URL.
    pub(crate) fn resolve(configured: Option<&str>) -> Result<Self> {
        match environment::parsed::<String>("REEFLEX_CORE_URL")? {
            Some(location) => Self::at(&location, "REEFLEX_CORE_URL"),
            None => Self::at(configured.unwrap_or(DEFAULT_CORE_URL), "core"),
        }
    }

    /// Whether this process has what it takes to approve and reject there.
    pub(crate) fn can_be_resolved(&self) -> bool {
        !matches!(self, Self::Remote(RemoteSettings { approver_token: None, .. }))
    }

    /// `location` is `local` or a URL, and `setting` is where it was written.
    pub(crate) fn at(location: &str, setting: &str) -> Result<Self> {
        // Read even for the bundled core, so that a bad value never goes unnoticed.
        let verify_tls = environment::parsed("REEFLEX_VERIFY_SSL")?.is_none_or(|Switch(on)| on);
        let timeout =
            environment::parsed("REEFLEX_MCP_TIMEOUT")?.map_or(Duration::from_secs(10), |Seconds(timeout)| timeout);
        let concurrency = environment::parsed("REEFLEX_MCP_CORE_CONCURRENCY")?.map_or(4, NonZeroU16::get).into();
        if location.trim().eq_ignore_ascii_case("local") {
            return Ok(Self::Local);
        }
        let url = http_url(location).map_err(|error| {
            error.within(setting).with_hint(format!("use `local`, or a URL such as {DEFAULT_CORE_URL}"))
        })?;
        let token = Secret::from_env("REEFLEX_CORE_TOKEN");
        Ok(Self::Remote(RemoteSettings { url, token, approver_token: None, verify_tls, timeout, concurrency }))
    }
}

impl std::fmt::Display for CoreConfig {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Local => formatter.write_str("local"),
            // The rest of a URL may hold a credential.
            Self::Remote(settings) => formatter.write_str(&settings.url.origin().ascii_serialization()),
        }
    }
}
