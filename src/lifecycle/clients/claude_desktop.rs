//! Claude Desktop.

use std::path::PathBuf;

use super::client::Client;

pub(super) static CLIENT: Client = Client {
    id: "claude-desktop",
    user_files: |places| std::iter::once(places.config.join(FILE)).chain(packaged_files()).collect(),
    unique_file_name: Some("claude_desktop_config.json"),
    prefixes_tool_names: false,
    ..Client::USUAL
};

const FILE: &str = "Claude/claude_desktop_config.json";

/// The Microsoft Store's edition keeps its file inside its package folder.
fn packaged_files() -> impl Iterator<Item = PathBuf> {
    let packages = dirs::data_local_dir().and_then(|folder| folder.join("Packages").read_dir().ok());
    let packages = packages.into_iter().flatten().flatten();
    packages
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache/Roaming").join(FILE))
}
