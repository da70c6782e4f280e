//! Runs this program again with the variables that a client's entry gives its gateway.

use std::process::ExitCode;

use super::config_flag::ConfigFlag;
use crate::lifecycle;
use crate::support::error::{Context, Result};

/// `setup` leaves tokens in the client's gateway entry. If this process lacks them, runs the same command with them.
pub(crate) async fn rerun_with_client_variables(flag: &ConfigFlag) -> Result<Option<ExitCode>> {
    let mut in_use = lifecycle::all_configs_in_use();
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
