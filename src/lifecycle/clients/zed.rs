//! Zed.

use serde_json::json;

use super::client::{Client, Likeness};
use super::entry_keys::{LaunchKeys, Meaning};
use crate::lifecycle::edit::Syntax;
use crate::support::platform::System;

pub(super) static CLIENT: Client = Client {
    id: "zed",
    project_files: &[".zed/settings.json"],
    user_files: |places| {
        let config = if places.system == System::MacOs { places.home.join(".config") } else { places.config.clone() };
        vec![config.join("zed/settings.json")]
    },
    resembles: |file| file.has(&["context_servers"]).then_some(Likeness::Certain),
    syntax: Syntax::Jsonc,
    server_maps: &[&["context_servers"]],
    entry_keys: &[("source", Meaning::Understood)],
    launch_keys: |entry| if entry["command"].is_object() { OLDER_LAUNCH_KEYS } else { LaunchKeys::USUAL },
    prefixes_tool_names: false,
    // The releases that wrote `source` also require it.
    new_entry: |replaced| {
        if replaced.iter().any(|entry| entry["source"] == "custom") { json!({"source": "custom"}) } else { json!({}) }
    },
    ..Client::USUAL
};

const OLDER_LAUNCH_KEYS: LaunchKeys = LaunchKeys { inside: Some("command"), program: "path", ..LaunchKeys::USUAL };
