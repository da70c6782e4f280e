//! The state folder: the bundled core's database, sign-ins, agents' ids, and the files of running gateways.
//!
//! A gateway and its commands must agree on it, though a client may start the gateway with other variables than the
//! user's shell has. So the config can name it.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::values::anchored;
use super::{environment, yaml};
use crate::support::error::{Error, Result};
use crate::support::platform;

/// `REEFLEX_MCP_STATE_DIR`, else the config's `state_dir`, else one in the user's data folder.
pub(crate) fn choose(configured: Option<&Path>) -> Result<PathBuf> {
    environment::path("REEFLEX_MCP_STATE_DIR")
        .or_else(|| configured.map(Path::to_owned))
        .or_else(platform::own_state_folder)
        .ok_or_else(|| {
            Error::new("this user has no data folder")
                .with_hint("set REEFLEX_MCP_STATE_DIR, or `state_dir` in the config")
        })
}

/// The one for the config file at `path`, if there is a file.
pub(crate) fn of_file(path: Option<&Path>) -> Result<PathBuf> {
    choose(path.and_then(named_in).as_deref())
}

/// `state_dir` alone is read, so that a typo elsewhere in the file cannot send a freeze to another database.
pub(crate) fn named_in(path: &Path) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Setting {
        state_dir: Option<PathBuf>,
    }

    let (text, path) = (yaml::read_text(path).ok()?, std::path::absolute(path).ok()?);
    let own_line = || text.trim_start_matches('\u{feff}').lines().find(|line| line.starts_with("state_dir:"));
    let parsed = |text: &str| yaml::parse::<Setting>(text, &path).ok();
    let Setting { state_dir } = parsed(&text).or_else(|| parsed(own_line()?))?;
    checked(state_dir, path.parent()?).ok()?
}

pub(super) fn checked(written: Option<PathBuf>, base: &Path) -> Result<Option<PathBuf>> {
    if written
        .as_ref()
        .is_some_and(|path| path.to_string_lossy().starts_with('$') || path.to_string_lossy().contains("${"))
    {
        return Err(Error::new("`state_dir` takes no variable, since it must be the same for every process")
            .with_hint("write the path, which may start with ~/, or set REEFLEX_MCP_STATE_DIR"));
    }
    anchored(written, base, "state_dir")
}

/// The folder that is in use here, as a new config names it. Nothing that is stored already is left behind.
pub(crate) fn for_a_new_file() -> Option<String> {
    let folder = std::path::absolute(choose(None).ok()?).ok()?;
    let at_home = dirs::home_dir().and_then(|home| Some(Path::new("~").join(folder.strip_prefix(home).ok()?)));
    at_home.unwrap_or(folder).into_os_string().into_string().ok().filter(|text| !text.contains("${"))
}
