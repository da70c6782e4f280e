//! Where each client keeps its servers, and which client a given file belongs to.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::clients::Client;
use super::document::{Document, Syntax};
use super::files;
use crate::support::error::{Context, Error, Result};

const PROJECT_FILES: [(Client, &str); 9] = [
    (Client::ClaudeCode, ".mcp.json"),
    (Client::ClaudeSettings, ".claude/settings.json"),
    (Client::ClaudeSettings, ".claude/settings.local.json"),
    (Client::Cursor, ".cursor/mcp.json"),
    (Client::VsCode, ".vscode/mcp.json"),
    (Client::VsCode, ".vscode/settings.json"),
    (Client::Gemini, ".gemini/settings.json"),
    (Client::Codex, ".codex/config.toml"),
    (Client::Zed, ".zed/settings.json"),
];

const DESKTOP_FILE: &str = "Claude/claude_desktop_config.json";

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ClientFile {
    pub client: Client,
    /// Absolute.
    pub path: PathBuf,
    /// The project that it belongs to. A user-level file has none.
    pub project: Option<PathBuf>,
}

impl ClientFile {
    /// Whether `--client name` chooses this file.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        match name {
            "mcp-json" => self.path.ends_with(".mcp.json"),
            "claude-settings" => self.path.ends_with(".claude/settings.json") && self.project.is_some(),
            "claude-code" => self.client.is_claude_code(),
            _ => self.client.id() == name,
        }
    }
}

/// The folders that client files are found from.
#[derive(Debug, Clone)]
pub(crate) struct Places {
    pub(super) home: PathBuf,
    pub(super) config: PathBuf,
    pub(super) project: PathBuf,
}

impl Places {
    pub(crate) fn here() -> Result<Self> {
        let folders = dirs::home_dir().zip(dirs::config_dir());
        let (home, config) = folders.ok_or_else(|| Error::new("this user has no home folder").with_hint("set HOME"))?;
        Ok(Self { home, config, project: std::env::current_dir().context("cannot find the working directory")? })
    }

    /// The same, seen from the project that `file` belongs to.
    pub(super) fn around(&self, file: &ClientFile) -> Self {
        Self { project: file.project.clone().unwrap_or_else(|| self.project.clone()), ..self.clone() }
    }

    pub(crate) fn existing(&self) -> Vec<ClientFile> {
        self.all().into_iter().filter(|file| file.path.exists()).collect()
    }

    /// Every place where a client may have a file, the project's first.
    pub(crate) fn all(&self) -> Vec<ClientFile> {
        let user = self.user_files();
        let project = PROJECT_FILES.map(|(client, path)| ClientFile {
            client,
            path: self.project.join(path),
            project: Some(self.project.clone()),
        });
        // In the home folder, `./.cursor/mcp.json` is the user's own file.
        let project = project.into_iter().filter(|file| user.iter().all(|other| !same_place(&other.path, &file.path)));
        project.chain(user.iter().cloned()).collect()
    }

    fn user_files(&self) -> Vec<ClientFile> {
        let Self { home, config, .. } = self;
        let codex = crate::config::environment::path("CODEX_HOME").unwrap_or_else(|| home.join(".codex"));
        let zed = if cfg!(target_os = "macos") { home.join(".config") } else { config.clone() };
        let old_cline = "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json";
        let usual = [
            (Client::ClaudeDesktop, config.join(DESKTOP_FILE)),
            (Client::ClaudeCode, home.join(".claude.json")),
            (Client::ClaudeSettings, home.join(".claude/settings.json")),
            (Client::Cursor, home.join(".cursor/mcp.json")),
            (Client::VsCode, config.join("Code/User/mcp.json")),
            (Client::VsCode, config.join("Code/User/settings.json")),
            (Client::Windsurf, home.join(".codeium/windsurf/mcp_config.json")),
            (Client::Windsurf, home.join(".codeium/mcp_config.json")),
            (Client::Cline, home.join(".cline/data/settings/cline_mcp_settings.json")),
            (Client::Cline, config.join(old_cline)),
            (Client::Gemini, home.join(".gemini/settings.json")),
            (Client::Codex, self.project.join(codex).join("config.toml")),
            (Client::Zed, zed.join("zed/settings.json")),
        ];
        let packaged = packaged_desktop_files().map(|path| (Client::ClaudeDesktop, path));
        usual.into_iter().chain(packaged).map(|(client, path)| ClientFile { client, path, project: None }).collect()
    }

    /// Tells the client by the file's place, then its name, then its contents.
    pub(crate) fn recognise(&self, path: &Path) -> Result<ClientFile> {
        let path = files::absolute(path)?;
        if let Some(known) = self.user_files().into_iter().find(|file| same_place(&file.path, &path)) {
            return Ok(known);
        }
        if let Some((client, relative)) = PROJECT_FILES.into_iter().find(|(_, relative)| path.ends_with(relative)) {
            let project = path.ancestors().nth(relative.split('/').count()).map(Path::to_owned);
            return Ok(ClientFile { client, path, project });
        }
        let (client, project) = match path.file_name().and_then(|name| name.to_str()).unwrap_or_default() {
            "claude_desktop_config.json" => (Client::ClaudeDesktop, None),
            ".claude.json" => (Client::ClaudeCode, None),
            "mcp_config.json" => (Client::Windsurf, None),
            "cline_mcp_settings.json" => (Client::Cline, None),
            name if name.ends_with(".toml") => (Client::Codex, Some(self.project.clone())),
            _ => (by_contents(&files::read(&path).ok().flatten().unwrap_or_default()), Some(self.project.clone())),
        };
        Ok(ClientFile { client, path, project })
    }
}

/// Whether two paths name one entry of one folder. The entry itself may be a link.
fn same_place(one: &Path, other: &Path) -> bool {
    one.file_name() == other.file_name() && one.parent().map(files::real_path) == other.parent().map(files::real_path)
}

/// The Microsoft Store's Claude Desktop keeps its file inside its package folder.
fn packaged_desktop_files() -> impl Iterator<Item = PathBuf> {
    let packages = dirs::data_local_dir().and_then(|folder| folder.join("Packages").read_dir().ok());
    let packages = packages.into_iter().flatten().flatten();
    packages
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache/Roaming").join(DESKTOP_FILE))
}

fn by_contents(text: &str) -> Client {
    let Ok(document) = Document::parse(text, Syntax::Jsonc) else {
        return if text.contains("[mcp_servers") { Client::Codex } else { Client::Other };
    };
    let has = |path: &[&str]| document.get(path).is_some();
    let entries = || document.get(&["mcpServers"]).and_then(Value::as_object).into_iter().flat_map(|map| map.values());
    let any_entry_has = |keys: &[&str]| entries().any(|entry| keys.iter().any(|key| entry.get(key).is_some()));
    if has(&["context_servers"]) {
        Client::Zed
    } else if !has(&["mcpServers"]) && Client::VsCode.containers().iter().any(|path| has(path)) {
        Client::VsCode
    } else if has(&["projects"]) {
        Client::ClaudeCode
    } else if has(&["permissions"]) {
        Client::ClaudeSettings
    } else if has(&["mcp"]) || any_entry_has(&["httpUrl", "trust", "includeTools", "excludeTools"]) {
        Client::Gemini
    } else if any_entry_has(&["serverUrl"]) {
        Client::Windsurf
    } else if any_entry_has(&["autoApprove", "transportType"]) {
        Client::Cline
    } else if ["${env:", "${workspaceFolder", "${userHome}"].iter().any(|reference| text.contains(reference)) {
        Client::Cursor
    } else {
        Client::Other
    }
}
