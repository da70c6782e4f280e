//! The folders in which clients keep their files: the user's home, their config folder, and the project.

use std::path::{Path, PathBuf};

use crate::config::environment;
use crate::support::error::{Context, Error, Result};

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
