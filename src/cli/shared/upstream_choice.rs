//! Narrows a config to the upstreams that a command names, and reports one that does not answer.

use crate::config::Config;
use crate::support::error::{Error, Result};

/// The config with only these upstreams, so that no other is started. With no names, all stay.
pub(crate) fn narrowed(mut config: Config, names: &[String]) -> Result<Config> {
    let known: Vec<_> = config.upstreams.iter().map(|upstream| upstream.name.as_str()).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        let file = config.path.as_deref().map(|path| format!(" in {}", path.display())).unwrap_or_default();
        return Err(Error::new(format!("there is no upstream '{unknown}'{file}"))
            .with_hint(format!("choose one of: {}", known.join(", "))));
    }
    config.upstreams.retain(|upstream| names.is_empty() || names.contains(&upstream.name));
    Ok(config)
}

pub(crate) fn unreachable(upstream: &str, reason: &str) -> Error {
    Error::new(format!("upstream '{upstream}' is unreachable: {reason}"))
        .with_hint("`reeflex-mcp doctor --connect` checks the config and each upstream")
}
