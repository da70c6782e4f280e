//! Gemini CLI.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::client::{CallTimeout, Client, Inherited, Likeness};
use super::entry_keys::Meaning;
use super::restrictions::{Effect, Restrictions};
use super::switches::{SettingsFile, Switches, Unlisted};
use super::variables::{AFTER_DOLLAR, IN_BRACES, Piece, ReferenceFolders, Variables, pattern, read_as_shell};
use crate::lifecycle::edit::{Syntax, words};
use crate::lifecycle::places::{Places, folder_of, in_each, paths_in};
use crate::support::platform::System;

pub(super) static CLIENT: Client = Client {
    id: "gemini-cli",
    aliases: &["gemini"],
    project_files: &[".gemini/settings.json"],
    user_files: |places| in_each(user_folders(places), "settings.json"),
    resembles: |file| {
        let has_own_keys = file.any_entry_has(&["httpUrl", "trust", "includeTools", "excludeTools"]);
        (file.has(&["mcp"]) || has_own_keys).then_some(Likeness::Strong)
    },
    syntax: Syntax::JsonWithComments,
    entry_keys: &[
        ("httpUrl", Meaning::StreamableUrl),
        ("includeTools", Meaning::AllowedTools),
        ("excludeTools", Meaning::DeniedTools),
        ("authProviderType", Meaning::SignIn),
    ],
    sign_in_redirect: "http://localhost:7777/oauth/callback",
    variables: Some(&VARIABLES),
    inherited: Inherited::AllButSecrets,
    call_timeout: CallTimeout { default_seconds: 600.0, ..CallTimeout::MILLISECONDS },
    settings_files,
    read_switches,
    ..Client::USUAL
};

const ENABLEMENT: &str = "mcp-server-enablement.json";
/// Any other key of a policy's rule is a condition.
const PLAIN_RULE_KEYS: [&str; 7] =
    ["name", "toolName", "mcpName", "decision", "priority", "denyMessage", "deny_message"];
const EVERY_TOOL: [&str; 4] = ["*", "*__*", "mcp_*", "mcp_*_*"];

/// Gemini itself reads `%VAR%` only on Windows. Elsewhere, only a whole value can have been meant as one.
const IN_PERCENTS: &str =
    if matches!(System::THIS, System::Windows) { r"(%[A-Za-z_]\w*%)" } else { r"^(%[A-Za-z_]\w*%)$" };

static VARIABLES: Variables = Variables {
    pattern: std::sync::LazyLock::new(|| pattern(&format!("{IN_BRACES}|{AFTER_DOLLAR}|{IN_PERCENTS}"))),
    read: read_variable,
    required: |name| format!("${{{name}}}"),
    optional: |name| format!("${{{name}:-}}"),
};

fn read_variable(written: &str, folders: ReferenceFolders<'_>) -> Option<Piece> {
    let Some(name) = written.strip_prefix('%').and_then(|rest| rest.strip_suffix('%')) else {
        return read_as_shell(written, folders);
    };
    // If there is no such variable it stays as it is, since it may be a part of a URL or an SQL pattern.
    read_as_shell(&format!("{name}:-{written}"), folders)
}

/// The variable stands for the home folder, and not for `.gemini`.
fn user_folders(places: &Places) -> Vec<PathBuf> {
    in_each(places.moved_and_usual("GEMINI_CLI_HOME", ""), ".gemini")
}

fn settings_files(places: &Places, servers: &Path) -> Vec<PathBuf> {
    let (project, user) = (places.project.join(".gemini"), folder_of(servers, user_folders(places)));
    let folders = [project.join("policies"), user.join("policies"), admin_policies(places.system).into()];
    let policies = folders.iter().flat_map(|folder| paths_in(folder)).filter(|path| is_policy(path));
    let settings = [project.join("settings.json"), user.join("settings.json"), user.join(ENABLEMENT)];
    settings.into_iter().chain(policies).collect()
}

fn admin_policies(system: System) -> &'static str {
    match system {
        System::Linux => "/etc/gemini-cli/policies",
        System::MacOs => "/Library/Application Support/GeminiCli/policies",
        System::Windows => r"C:\ProgramData\gemini-cli\policies",
    }
}

fn is_policy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

fn read_switches(file: &SettingsFile<'_>, switches: &mut Switches) {
    if is_policy(file.path) {
        let rules = file.document.value()["rule"].as_array().into_iter().flatten();
        return rules.for_each(|rule| read_policy_rule(file, rule, &mut switches.restrictions));
    }
    switches.read_off_list(file, &["mcp", "excluded"]);
    switches.read_off_list(file, &["excludeMCPServers"]);
    switches.read_allow_list(file, &["mcp", "allowed"], Unlisted::IsOff);
    switches.read_allow_list(file, &["allowMCPServers"], Unlisted::IsOff);
    for name in [words(file.document.get(&["tools", "exclude"])), words(file.document.get(&["excludeTools"]))].concat()
    {
        restrict_by_full_name(file, &name, Effect::Deny, &mut switches.restrictions);
        // These lists also match a tool's own name, on any server.
        if !name.starts_with("mcp_") && !name.contains("__") && !name.contains(['(', '*', '?']) {
            file.servers.iter().for_each(|server| switches.restrictions.add(file.path, server, &name, Effect::Deny));
        }
    }
    if file.path.ends_with(ENABLEMENT) {
        let states = file.document.value().as_object().into_iter().flatten();
        let off = states.filter(|(_, state)| state["enabled"] == false);
        switches.turn_off(off.map(|(name, _)| name.clone()), file.path);
    }
}

fn read_policy_rule(file: &SettingsFile<'_>, rule: &Value, restrictions: &mut Restrictions) {
    let mut keys = rule.as_object().into_iter().flat_map(|map| map.keys());
    let effect = match rule["decision"].as_str() {
        Some("allow") => Effect::Allow,
        Some("deny") if keys.all(|key| PLAIN_RULE_KEYS.contains(&key.as_str())) => Effect::Deny,
        _ => Effect::Conditional,
    };
    let tools = match &rule["toolName"] {
        Value::Null => vec!["*".to_owned()],
        Value::String(tool) => vec![tool.clone()],
        list => words(Some(list)),
    };
    for tool in &tools {
        match rule["mcpName"].as_str() {
            None => restrict_by_full_name(file, tool, effect, restrictions),
            Some("*") if tool == "*" => restrictions.add_for_all(effect),
            Some(named) => {
                for server in file.servers.iter().filter(|server| named == "*" || named == **server) {
                    let own_name = prefixes(server).iter().find_map(|prefix| tool.strip_prefix(prefix.as_str()));
                    restrictions.add(file.path, server, own_name.unwrap_or(tool), effect);
                }
            }
        }
    }
}

fn restrict_by_full_name(file: &SettingsFile<'_>, name: &str, effect: Effect, restrictions: &mut Restrictions) {
    if EVERY_TOOL.contains(&name) {
        return restrictions.add_for_all(effect);
    }
    let of_any_server = prefixes("*").iter().find_map(|prefix| name.strip_prefix(prefix.as_str()));
    for server in file.servers {
        match of_any_server {
            Some(tool) => restrictions.add(file.path, server, tool, effect),
            None => {
                for prefix in prefixes(server) {
                    restrictions.add_by_full_name(file.path, server, &prefix, name, effect);
                }
            }
        }
    }
}

/// What comes before a tool's own name, today and in older releases.
fn prefixes(server: &str) -> [String; 2] {
    let server = server.replace(|each: char| !each.is_ascii_alphanumeric() && !"_.:-*".contains(each), "_");
    [format!("mcp_{server}_"), format!("{server}__")]
}
