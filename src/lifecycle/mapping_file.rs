//! Where `mappings init` puts a new mapping, and the writing of it.

use std::path::{Path, PathBuf};

use crate::config::{Config, draft_of, mappings};
use crate::support::error::{Context, Error, Result};

/// Beside the config, when that names no folder.
pub(crate) const NEW_FOLDER: &str = "mappings";

/// Where the gateway reads mappings, or will once the config says so.
pub(crate) fn folder(config: &Config) -> Result<PathBuf> {
    let unnamed =
        || config.path.as_ref().map_or_else(mappings::folder_for_wrap, |file| Some(file.with_file_name(NEW_FOLDER)));
    let folder = config.mappings_dir.clone().or_else(unnamed);
    folder.ok_or_else(|| Error::new("this user has no config folder").with_hint("set REEFLEX_MCP_MAPPINGS_DIR"))
}

/// It never overwrites a file.
pub(crate) fn create(folder: &Path, system: &str, draft: &str) -> Result<PathBuf> {
    if system.contains(['/', '\\']) || system.starts_with('.') {
        return Err(Error::new(format!("the system '{system}' cannot be the name of a mapping file"))
            .with_hint("give the upstream a target.system with no slash, and no dot at its start"));
    }
    let path = folder.join(format!("{system}.yaml"));
    let write = || {
        std::fs::create_dir_all(folder)?;
        draft_of(&path, draft)?.persist_noclobber(&path).map(drop).map_err(|cause| cause.error)
    };
    write().context(format_args!("cannot write {}", path.display()))?;
    Ok(path)
}
