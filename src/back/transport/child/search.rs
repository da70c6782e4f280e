//! Finds a child's program, with the few variables that a desktop client gives us.

use std::env::{join_paths, split_paths};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::support::error::{Error, Result};
use crate::support::platform::System;

/// Clients do not pass `PATHEXT` on, and `npx` is `npx.cmd`. These are the endings that Windows can start.
const WINDOWS_ENDINGS: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];
/// Homebrew and Node's own installer put programs here, and uv and pipx in the home folder.
const MACOS_FOLDERS: [&str; 2] = ["/opt/homebrew/bin", "/usr/local/bin"];
const MACOS_FOLDER_IN_HOME: &str = ".local/bin";

pub(super) struct Search<'a> {
    pub system: System,
    /// The child's own `PATH`.
    pub path: OsString,
    /// The child's working folder.
    pub folder: &'a Path,
}

impl Search<'_> {
    /// An app that is started from the Dock has only the system's folders on its `PATH`, and so have its servers.
    ///
    /// The program's own folder is added too, because `npx` looks for `node` on `PATH`. All of them come last, so
    /// whatever was found without them is still found first.
    pub(super) fn add_usual_folders(&mut self, program: &str, home: Option<&Path>) {
        if self.system != System::MacOs {
            return;
        }
        let beside = Path::new(program).parent().filter(|folder| folder.is_absolute()).map(Path::to_owned);
        let in_home = home.map(|home| home.join(MACOS_FOLDER_IN_HOME));
        let mut folders = Vec::from_iter(split_paths(&self.path).filter(|_| !self.path.is_empty()));
        for usual in beside.into_iter().chain(MACOS_FOLDERS.map(PathBuf::from)).chain(in_home) {
            if !folders.contains(&usual) {
                folders.push(usual);
            }
        }
        if let Ok(path) = join_paths(folders) {
            self.path = path;
        }
    }

    /// A bare name is searched on `PATH`. A relative path starts at the working folder, or else at `config_folder`.
    pub(super) fn find(&self, program: &str, config_folder: &Path) -> Result<PathBuf> {
        let is_bare = Path::new(program).components().count() <= 1;
        let folders = match is_bare {
            true => Vec::from_iter(split_paths(&self.path).map(|folder| self.folder.join(folder))),
            false => vec![self.folder.to_owned(), config_folder.to_owned()],
        };
        folders.iter().find_map(|folder| self.find_in(folder, program)).ok_or_else(|| {
            let searched = match is_bare {
                true => {
                    format!("on PATH={}; give its full path, or set PATH in the upstream's env", self.path.display())
                }
                false => format!("at {}, or it is not executable", self.folder.join(program).display()),
            };
            let advice =
                if program.contains(' ') { " (`command` is a list, and a single string is not split)" } else { "" };
            Error::new(format!("cannot find the program '{program}' {searched}{advice}"))
        })
    }

    fn find_in(&self, folder: &Path, program: &str) -> Option<PathBuf> {
        let endings = WINDOWS_ENDINGS.into_iter().filter(|_| self.system == System::Windows);
        let mut names = endings.chain([""]).map(|ending| format!("{program}{ending}"));
        names.find_map(|name| which::which_in(name, Some(folder), folder).ok())
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    const BARE_PATH: &str = "/usr/bin:/bin:/usr/sbin:/sbin";

    fn install(program: &Path) {
        std::fs::create_dir_all(program.parent().unwrap()).unwrap();
        std::fs::write(program, "").unwrap();
        std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
    }

    #[test]
    fn on_macos_a_bare_path_still_finds_what_the_user_has_installed() {
        let home = tempfile::tempdir().unwrap();
        let program = home.path().join(".local/bin/a-server");
        install(&program);
        for (system, expected) in [(System::MacOs, Some(&program)), (System::Linux, None)] {
            let mut search = Search { system, path: BARE_PATH.into(), folder: home.path() };
            search.add_usual_folders("a-server", Some(home.path()));
            assert_eq!(search.find("a-server", home.path()).ok().as_ref(), expected);
        }
    }

    #[test]
    fn on_macos_a_launcher_finds_the_programs_beside_it() {
        let mut search = Search { system: System::MacOs, path: "/usr/local/bin:/bin".into(), folder: "/".as_ref() };
        search.add_usual_folders("/Users/ada/.nvm/v22/bin/npx", None);
        assert_eq!(search.path, "/usr/local/bin:/bin:/Users/ada/.nvm/v22/bin:/opt/homebrew/bin");
    }

    #[test]
    fn on_windows_the_first_folder_wins_and_a_shim_comes_before_the_shell_script_beside_it() {
        let root = tempfile::tempdir().unwrap();
        ["a/npx", "a/npx.cmd", "b/npx.exe"].iter().for_each(|program| install(&root.path().join(program)));
        let search = Search { system: System::Windows, path: "a:b".into(), folder: root.path() };
        assert_eq!(search.find("npx", root.path()).unwrap(), root.path().join("a/npx.cmd"));
    }
}
