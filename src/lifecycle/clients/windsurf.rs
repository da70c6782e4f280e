//! Windsurf, and its plugins for other editors.

use super::client::{Client, Likeness};
use super::entry_keys::Meaning;
use super::variables::EDITOR;

pub(super) static CLIENT: Client = Client {
    id: "windsurf",
    user_files: |places| {
        vec![places.home.join(".codeium/windsurf/mcp_config.json"), places.home.join(".codeium/mcp_config.json")]
    },
    unique_file_name: Some("mcp_config.json"),
    resembles: |file| file.any_entry_has(&["serverUrl"]).then_some(Likeness::Fair),
    merges_levels: false,
    entry_keys: &[("serverUrl", Meaning::Url), ("disabledTools", Meaning::DeniedTools)],
    variables: Some(&EDITOR),
    prefixes_tool_names: false,
    ..Client::USUAL
};
