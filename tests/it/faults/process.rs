//! Starts the gateway under test, and measures what it holds.

use tokio::process::Command;

use crate::support::{Gateway, Lab, Via};

/// Starts `REEFLEX_MCP_BIN`, or else the binary that Cargo built, after the shell commands in `prelude`.
pub fn start(lab: &Lab, front: Via, prelude: &str) -> Gateway {
    let usual = lab.command(&[]).into_std();
    let binary = std::env::var_os("REEFLEX_MCP_BIN").unwrap_or_else(|| usual.get_program().into());
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{prelude}\nexec \"$0\"")]).arg(std::path::absolute(binary).unwrap());
    command.current_dir(&lab.scratch.project).env_clear();
    command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Gateway::start(command, front)
}

#[cfg(target_os = "linux")]
#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub resident_kib: usize,
    pub peak_kib: usize,
    pub descriptors: usize,
    /// Zombies count too.
    pub children: usize,
}

#[cfg(target_os = "linux")]
impl Usage {
    pub fn of(gateway: &Gateway) -> Self {
        let field = |process: &std::path::Path, name: &str| {
            let status = std::fs::read_to_string(process.join("status")).ok()?;
            status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse::<usize>().ok())
        };
        let own = std::path::PathBuf::from(format!("/proc/{}", gateway.pid));
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        Self {
            resident_kib: field(&own, "VmRSS:").unwrap(),
            peak_kib: field(&own, "VmHWM:").unwrap(),
            descriptors: own.join("fd").read_dir().unwrap().count(),
            children: processes.filter(|other| field(&other.path(), "PPid:") == Some(gateway.pid as usize)).count(),
        }
    }
}
