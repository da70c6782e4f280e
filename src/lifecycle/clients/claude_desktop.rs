//! Claude Desktop.

use std::path::PathBuf;

use super::client::Client;
use crate::lifecycle::places::{Places, paths_in};

pub(super) static CLIENT: Client = Client {
    id: "claude-desktop",
    user_files: |places| packaged_files(places).chain([places.config.join(FILE)]).collect(),
    unique_file_name: Some("claude_desktop_config.json"),
    prefixes_tool_names: false,
    ..Client::USUAL
};

const FILE: &str = "Claude/claude_desktop_config.json";

/// On Windows it is now an MSIX package, and reads the file in its package's folder in preference to the usual one.
fn packaged_files(places: &Places) -> impl Iterator<Item = PathBuf> {
    paths_in(&places.local_data.join("Packages"))
        .into_iter()
        .filter(|package| package.file_name().is_some_and(|name| name.to_string_lossy().starts_with("Claude_")))
        .map(|package| package.join("LocalCache/Roaming").join(FILE))
}
