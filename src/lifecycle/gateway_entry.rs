//! The client's entry that starts the gateway: telling it from other servers, and reading it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::known;
use super::locations::Places;
use super::references::Expander;
use super::scope::{Scope, Server};
use super::switches::words;

pub(super) const NAME: &str = "reeflex-mcp";
pub(super) const CONFIG_FILE: &str = "reeflex-mcp.yaml";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Gateway,
    /// Governed on its own, by `reeflex-mcp wrap`.
    Wrapped,
    Direct,
}

/// The map that holds `args` and `env`, and the program. Older Zed entries nest them under `command`.
pub(super) fn launch(entry: &Value) -> (&Value, Option<&str>) {
    match &entry["command"] {
        nested @ Value::Object(_) => (nested, nested["path"].as_str()),
        program => (entry, program.as_str()),
    }
}

/// Servers are moved behind whatever this calls the gateway, so a mere mention of our name is not enough.
pub(super) fn role(name: &str, entry: &Value) -> Role {
    let (launch, program) = launch(entry);
    let command = [vec![program.unwrap_or_default().to_owned()], words(launch.get("args"))].concat();
    let next = |index: usize| command.get(index + 1).map_or("", String::as_str);
    let starts_us = |(index, word): &(usize, &String)| {
        let is_package = !word.starts_with(['/', '.', '~', '$', '-']) && !word.contains('\\');
        let has_our_flag = ["--config", "--transport", "wrap"].iter().any(|flag| next(*index).starts_with(flag));
        known::is_named(word, NAME) && (*index == 0 || is_package || has_our_flag)
    };
    let names_our_config = |(index, word): (usize, &String)| word == "--config" && next(index).ends_with(CONFIG_FILE);
    match command.iter().enumerate().rfind(starts_us).map(|(index, _)| index) {
        start if (start.is_some() || name == NAME) && next(start.unwrap_or(0)) == "wrap" => Role::Wrapped,
        None if name != NAME && !command.iter().enumerate().any(names_our_config) => Role::Direct,
        _ => Role::Gateway,
    }
}

#[derive(Debug, Clone)]
pub(super) struct GatewayEntry {
    pub server: Server,
    /// None for an entry that reaches a gateway service by its URL.
    pub program: Option<String>,
    /// The YAML that it names, or finds in its working directory.
    pub config: Option<PathBuf>,
}

impl GatewayEntry {
    pub(super) fn read(server: &Server, scope: &Scope, places: &Places) -> Self {
        let (launch, program) = launch(&server.entry);
        let expander = Expander { scope, places };
        let args = words(launch.get("args"));
        let after_flag = args.iter().skip_while(|arg| *arg != "--config").nth(1).map(String::as_str);
        let named = after_flag
            .or_else(|| args.iter().find_map(|arg| arg.strip_prefix("--config=")))
            .or_else(|| launch["env"]["REEFLEX_MCP_CONFIG"].as_str());
        let base = scope.project.as_deref().unwrap_or(&places.project);
        let folder = server.entry["cwd"].as_str().map(|cwd| base.join(expander.now(cwd))).or(scope.project.clone());
        let config = match named {
            Some(named) => Some(folder.as_deref().unwrap_or(base).join(expander.now(named))),
            None => folder.map(|folder| folder.join(CONFIG_FILE)).filter(|path| program.is_some() && path.exists()),
        };
        Self {
            server: server.clone(),
            program: program.map(str::to_owned),
            config: config.map(|path| path.components().collect()),
        }
    }

    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        launch(&self.server.entry).0["env"][name].as_str().filter(|value| !value.trim().is_empty())
    }

    pub(super) fn uses(&self, config: &Path) -> bool {
        self.config.as_deref().map(super::files::real_path) == Some(super::files::real_path(config))
    }
}

/// This binary, by its link on `PATH` if it has one: that outlives an upgrade.
pub(super) fn own_program() -> std::io::Result<PathBuf> {
    let real = std::env::current_exe()?;
    let link = which::which(NAME).ok().filter(|link| link.is_absolute() && super::files::real_path(link) == real);
    Ok(link.unwrap_or(real))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tells_the_gateway_from_servers_that_only_mention_it() {
        for (command, args, expected) in [
            ("/opt/bin/reeflex-mcp", json!([]), Role::Gateway),
            ("python3", json!(["-m", "reeflex_mcp"]), Role::Gateway),
            ("uvx", json!(["-q", "reeflex-mcp==0.1.5"]), Role::Gateway),
            ("docker", json!(["run", "-i", "ghcr.io/acme/reeflex-mcp:1"]), Role::Gateway),
            ("env", json!(["A=1", "/opt/bin/reeflex-mcp", "--config", "/a.yaml"]), Role::Gateway),
            ("reeflex-mcp", json!(["wrap", "--", "npx", "server"]), Role::Wrapped),
            ("npx", json!(["-y", "server-filesystem", "/src/reeflex-mcp"]), Role::Direct),
            ("npx", json!(["reeflex-mcp-docs"]), Role::Direct),
            ("/src/reeflex-mcp/venv/bin/python", json!(["server.py"]), Role::Direct),
        ] {
            assert_eq!(role("any", &json!({"command": command, "args": args})), expected, "{command} {args}");
        }
    }
}
