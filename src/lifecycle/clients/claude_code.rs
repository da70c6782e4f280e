//! Claude Code. Its servers are in `.mcp.json` and `~/.claude.json`, and what it says about them is in its settings.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::client::{CallTimeout, Client, Likeness};
use super::entry_keys::Meaning;
use super::switches::{SettingsFile, Switches, ToolRules, Unlisted};
use super::variables::BRACED;
use crate::lifecycle::edit::words;
use crate::lifecycle::places::{Places, in_each};
use crate::lifecycle::same_file::is_same_file;

pub(super) static CLIENT: Client = Client {
    id: "claude-code",
    file_flags: &[("mcp-json", ".mcp.json")],
    project_files: &[".mcp.json"],
    user_files: |places| in_each(places.moved_and_usual(MOVED_BY, ""), ".claude.json"),
    unique_file_name: Some(".claude.json"),
    resembles: |file| file.has(&["projects"]).then_some(Likeness::Strong),
    projects_key: Some("projects"),
    read_switches,
    ..IN_ANY_FILE
};

/// People put servers in its settings files too, although it does not look for them there.
pub(super) static SETTINGS: Client = Client {
    id: "claude-settings",
    part_of: Some("claude-code"),
    file_flags: &[("claude-settings", ".claude/settings.json")],
    project_files: &[".claude/settings.json", ".claude/settings.local.json"],
    user_files: |places| in_each(places.moved_and_usual(MOVED_BY, ".claude"), "settings.json"),
    resembles: |file| file.has(&["permissions"]).then_some(Likeness::Strong),
    merges_levels: false,
    read_switches: |file, switches| {
        read_switches(file, switches);
        for section in sections(file) {
            switches.read_off_list(file, &[section.as_slice(), &[OFF_IN_MCP_JSON]].concat());
        }
    },
    import_warning: Some(
        "Claude Code reportedly ignores `mcpServers` in its settings, so this gateway entry may never load; \
         move it to .mcp.json",
    ),
    ..IN_ANY_FILE
};

const IN_ANY_FILE: Client = Client {
    entry_keys: &[("headersHelper", Meaning::NeedsClient("the client runs a program to make its headers"))],
    variables: Some(&BRACED),
    call_timeout: CallTimeout { default_seconds: 600.0, ..CallTimeout::MILLISECONDS },
    shows_forms: true,
    settings_files,
    ..Client::USUAL
};

const OFF_IN_MCP_JSON: &str = "disabledMcpjsonServers";
const MOVED_BY: &str = "CLAUDE_CONFIG_DIR";

fn settings_files(places: &Places, servers: &Path) -> Vec<PathBuf> {
    let usual = [".claude/settings.json", ".claude.json"].map(|file| places.home.join(file));
    let moved = places.named_by(MOVED_BY).filter(|_| usual.iter().all(|file| file != servers));
    let user = moved.map_or(usual, |folder| ["settings.json", ".claude.json"].map(|file| folder.join(file)));
    let project = [".claude/settings.local.json", ".claude/settings.json"].map(|file| places.project.join(file));
    [project, user].concat()
}

/// The paths of the top level, and of each project's settings that apply.
fn sections<'a>(file: &SettingsFile<'a>) -> Vec<Vec<&'a str>> {
    let projects = file.document.get(&["projects"]).and_then(Value::as_object).into_iter().flat_map(|map| map.keys());
    // A user-level server that one project has turned off must not start there behind the gateway.
    let projects = projects.filter(|key| file.project.is_none_or(|project| is_same_file(key, project)));
    std::iter::once(Vec::new()).chain(projects.map(|key| vec!["projects", key])).collect()
}

pub(super) fn read_switches(file: &SettingsFile<'_>, switches: &mut Switches) {
    for section in sections(file) {
        let path = |key| [section.as_slice(), &[key]].concat();
        switches.read_off_list(file, &path("disabledMcpServers"));
        if file.servers_path.ends_with(".mcp.json") {
            switches.read_off_list(file, &path(OFF_IN_MCP_JSON));
            switches.read_allow_list(file, &path("enabledMcpjsonServers"), Unlisted::IsAskedAbout);
        }
    }
    let rules = ["permissions", "hooks"].iter().filter_map(|key| file.document.get(&[key]));
    switches.tool_rules.push(ToolRules {
        file: file.path.to_owned(),
        prefix: |name| format!("mcp__{}", name.replace(|each: char| !each.is_ascii_alphanumeric() && each != '-', "_")),
        deny: words(file.document.get(&["permissions", "deny"])),
        text: rules.map(Value::to_string).collect(),
    });
}
