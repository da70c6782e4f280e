//! The folders in which clients keep their files: the user's home, their config folder, and the project.

use std::path::{Path, PathBuf};

use crate::config::environment;
use crate::support::error::{Context, Error, Result};
use crate::support::platform::{self, System};

#[derive(Debug, Clone)]
pub(crate) struct Places {
    pub(super) system: System,
    pub(super) home: PathBuf,
    pub(super) config: PathBuf,
    pub(super) local_data: PathBuf,
    /// Where the configs go that belong to no project.
    pub(super) own_config: PathBuf,
    pub(super) project: PathBuf,
}

impl Places {
    pub(crate) fn here() -> Result<Self> {
        let homeless = || Error::new("this user has no home folder").with_hint("set HOME");
        Ok(Self {
            system: System::THIS,
            home: dirs::home_dir().ok_or_else(homeless)?,
            config: dirs::config_dir().ok_or_else(homeless)?,
            local_data: dirs::data_local_dir().ok_or_else(homeless)?,
            own_config: platform::own_config_folder().ok_or_else(homeless)?,
            project: std::env::current_dir().context("cannot find the working directory")?,
        })
    }

    /// The place that a client's own `variable` names, if it is set.
    pub(super) fn named_by(&self, variable: &str) -> Option<PathBuf> {
        environment::path(variable).map(|path| self.project.join(path))
    }

    /// A client's folder: where `variable` has moved it, and then the usual one, which a client started without
    /// that variable still reads.
    pub(super) fn moved_and_usual(&self, variable: &str, usual: &str) -> Vec<PathBuf> {
        self.named_by(variable).into_iter().chain([self.home.join(usual)]).collect()
    }
}

pub(super) fn in_each(folders: Vec<PathBuf>, file: &str) -> Vec<PathBuf> {
    folders.into_iter().map(|folder| folder.join(file)).collect()
}

/// Of a client's `folders`, the one that holds `file`, or else the first.
pub(super) fn folder_of(file: &Path, folders: Vec<PathBuf>) -> PathBuf {
    let own = folders.iter().find(|folder| file.parent() == Some(folder.as_path()));
    own.or(folders.first()).cloned().unwrap_or_default()
}

/// In the order of their names, and none if `folder` cannot be read.
pub(super) fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// With the system's own separator throughout, since people read it and copy it.
pub(super) fn tidied(path: PathBuf) -> PathBuf {
    path.components().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lifecycle::ClientFile;

    fn files_of(client: &str, system: System, home: &Path, [config, local_data]: [&str; 2]) -> Vec<PathBuf> {
        let (config, local_data, project) = (home.join(config), home.join(local_data), home.join("app"));
        let places = Places { system, home: home.into(), own_config: config.clone(), config, local_data, project };
        let files =
            ClientFile::all(&places).into_iter().filter(|file| file.project.is_none() && file.answers_to(client));
        files.map(|file| file.path.strip_prefix(home).unwrap().to_owned()).collect()
    }

    #[test]
    fn on_macos_clients_keep_their_files_in_application_support_but_for_zed() {
        let on_macos =
            |client| files_of(client, System::MacOs, "/Users/ada".as_ref(), ["Library/Application Support"; 2]);
        let desktop = "Library/Application Support/Claude/claude_desktop_config.json";
        assert_eq!(on_macos("claude-desktop"), [Path::new(desktop)]);
        assert!(on_macos("vscode").contains(&"Library/Application Support/Code/User/mcp.json".into()));
        assert_eq!(on_macos("zed"), [Path::new(".config/zed/settings.json")]);
    }

    #[test]
    fn on_windows_the_file_of_a_packaged_claude_desktop_comes_first() {
        let home = tempfile::tempdir().unwrap();
        for package in ["Claude_pzs8sxrjxfjjc", "Microsoft.WindowsTerminal_8wekyb3d8bbwe"] {
            std::fs::create_dir_all(home.path().join("AppData/Local/Packages").join(package)).unwrap();
        }
        let found = files_of("claude-desktop", System::Windows, home.path(), ["AppData/Roaming", "AppData/Local"]);
        let folders = ["AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming", "AppData/Roaming"];
        assert_eq!(found, folders.map(|folder| Path::new(folder).join("Claude/claude_desktop_config.json")));
    }
}
