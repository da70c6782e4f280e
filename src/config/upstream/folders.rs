//! The folders against which the paths in an upstream's calls are resolved.

use std::path::{Path, PathBuf};

use super::UpstreamConfig;
use super::endpoint::Endpoint;
use crate::classify::Folders;
use crate::config::variables::{expand, from_process};
use crate::support::platform::System;

impl UpstreamConfig {
    /// Where the server's relative paths start, and what `~` is to it.
    pub(crate) fn folders(&self) -> Folders {
        // The file server takes a relative path from the first folder that it serves, wherever it runs.
        let started_in = self.folders_at_start();
        match self.served_folders().first() {
            Some(first) => started_in.working_in(&first.to_string_lossy()),
            None => started_in,
        }
    }

    /// The folders in the command of a file server.
    pub(crate) fn served_folders(&self) -> Vec<PathBuf> {
        let (Endpoint::Child(child), "filesystem") = (&self.endpoint, self.target.system.as_str()) else {
            return Vec::new();
        };
        let (folders, words) = (self.folders_at_start(), child.command.iter().skip(1));
        // What comes before the server's own name is its launcher's, as in `npx --prefix DIR`.
        let start = child.command.iter().position(|word| word.contains("server-filesystem")).unwrap_or(0);
        let words =
            words.skip(start).filter_map(|word| expand(word, from_process).ok()).filter(|word| !word.is_empty());
        // A resolved path no longer shows that it lies on a network share.
        let folder = |word: String| if word.starts_with(r"\\") { word } else { folders.resolve(&word) };
        words.map(|word| PathBuf::from(folder(word))).filter(|path| path.is_dir()).collect()
    }

    fn folders_at_start(&self) -> Folders {
        let child = match &self.endpoint {
            Endpoint::Child(child) => Some(child),
            Endpoint::Http(_) => None,
        };
        let own_home = child.and_then(|child| expand(child.env.get(System::THIS.home_variable())?, from_process).ok());
        let home = own_home.or_else(|| Some(dirs::home_dir()?.to_string_lossy().into_owned()));
        let working = child.and_then(|child| match &child.cwd {
            Some(cwd) => Some(child.base.join(expand(cwd, from_process).ok()?)),
            None => Some(child.base.clone()),
        });
        Folders::new(home.as_deref(), working.as_deref().map(Path::to_string_lossy).as_deref())
    }
}
