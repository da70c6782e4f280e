//! What would keep a gateway from starting, as far as its files can tell. It starts and dials nothing.

use std::path::Path;

use crate::config::{Config, Endpoint, UpstreamConfig};
use crate::lifecycle;
use crate::support::error::{Error, Result};

pub(super) fn check(path: &Path) -> Result<()> {
    let config = Config::load(path)?;
    lifecycle::check_loads(&config)?;
    config.upstreams.iter().filter(|upstream| upstream.required).try_for_each(|upstream| check_paths(upstream))
}

/// Whatever depends on `PATH` or another variable is left out, since the client's may not be ours.
fn check_paths(upstream: &UpstreamConfig) -> Result<()> {
    let Endpoint::Child(child) = &upstream.endpoint else { return Ok(()) };
    let is_fixed = |path: &&String| Path::new(path).is_absolute() && !path.contains("${");
    let program = child.command.first().filter(is_fixed).filter(|program| which::which(program).is_err());
    let folder = child.cwd.as_ref().filter(is_fixed).filter(|folder| !Path::new(folder).is_dir());
    program.or(folder).map_or(Ok(()), |path| {
        Err(Error::new(format!("the required upstream '{}' needs {path}, which is not there", upstream.name)))
    })
}
