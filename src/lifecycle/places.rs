//! The folders in which clients keep their files: the user's home, their config folder, and the project.

use std::path::{Path, PathBuf};

use super::files::real_path;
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
}

pub(super) fn same_folder(one: impl AsRef<Path>, other: impl AsRef<Path>) -> bool {
    real_path(one.as_ref()) == real_path(other.as_ref())
}
