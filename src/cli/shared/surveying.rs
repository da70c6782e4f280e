//! What the commands that look at live upstreams share.

use std::process::ExitCode;

use super::config_flag::ConfigFlag;
use crate::config::Config;
use crate::lifecycle::{self, Places};
use crate::support::error::{Context, Error, Result};

/// `setup` leaves tokens in the client's gateway entry. If this process lacks them, runs the same command with them.
pub(crate) async fn rerun_with_client_variables(flag: &ConfigFlag) -> Result<Option<ExitCode>> {
    let Ok(places) = Places::here() else { return Ok(None) };
    let mut in_use = lifecycle::configs_in_use(&places.existing(), &places);
    let named = flag.named_or_here();
    in_use.retain(|config| named.as_ref().map_or_else(|| config.path.exists(), |named| config.is_at(named)));
    let [config] = in_use.as_slice() else { return Ok(None) };
    let missing: Vec<_> = config.env.iter().filter(|(name, _)| std::env::var_os(name).is_none()).cloned().collect();
    if missing.is_empty() {
        return Ok(None);
    }
    let status = own_command()?.args(std::env::args_os().skip(1)).envs(missing).status().await;
    let code = status.context("cannot run with the variables of the client's entry")?.code();
    Ok(Some(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)))
}

pub(crate) fn own_command() -> Result<tokio::process::Command> {
    Ok(tokio::process::Command::new(std::env::current_exe().context("cannot find this program")?))
}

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
