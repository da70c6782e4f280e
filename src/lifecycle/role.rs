//! Tells a client's entry for the gateway from its entries for other servers.

use super::clients::Launch;
use super::known_servers;
use crate::config::CONFIG_FILE;

pub(super) const NAME: &str = "reeflex-mcp";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Gateway,
    /// Governed on its own, by `reeflex-mcp wrap`.
    Wrapped,
    /// Reached without any gateway.
    Direct,
}

/// Servers are moved behind whatever this calls the gateway, so a mere mention of our name is not enough.
pub(super) fn role(name: &str, launch: Launch<'_>) -> Role {
    let command = [vec![launch.program().unwrap_or_default().to_owned()], launch.args()].concat();
    let next = |index: usize| command.get(index + 1).map_or("", String::as_str);
    let starts_us = |(index, word): &(usize, &String)| {
        let is_package = !word.starts_with(['/', '.', '~', '$', '-']) && !word.contains('\\');
        let has_our_flag = ["--config", "--transport", "wrap"].iter().any(|flag| next(*index).starts_with(flag));
        known_servers::is_named(word, NAME) && (*index == 0 || is_package || has_our_flag)
    };
    let names_our_config = |(index, word): (usize, &String)| word == "--config" && next(index).ends_with(CONFIG_FILE);
    match command.iter().enumerate().rfind(starts_us).map(|(index, _)| index) {
        start if (start.is_some() || name == NAME) && next(start.unwrap_or(0)) == "wrap" => Role::Wrapped,
        None if name != NAME && !command.iter().enumerate().any(names_our_config) => Role::Direct,
        _ => Role::Gateway,
    }
}

/// Whether a gateway's entry starts our binary itself, and not a launcher such as `uvx` or `docker`.
pub(super) fn runs_our_binary(launch: Launch<'_>) -> bool {
    let name = launch.program().and_then(|program| program.rsplit(['/', '\\']).next());
    name.is_some_and(|name| name.starts_with(NAME)) || launch.args().first().is_some_and(|first| first == "--transport")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lifecycle::clients::ALL;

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
            let entry = json!({"command": command, "args": args});
            assert_eq!(role("any", ALL[0].launch(&entry)), expected, "{command} {args}");
        }
    }
}
