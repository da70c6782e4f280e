//! Where the gateway keeps its own files when nothing names a place.
//!
//! On Windows that is not `AppData`. A packaged app, such as Claude Desktop, has its children's writes there redirected
//! to a private copy, so the user's commands would see none of a gateway's holds or audit records.

use std::path::PathBuf;

use super::system::System;

const NAME: &str = "reeflex-mcp";

/// For the configs that `setup` writes, with their audit files, and for the mappings of `wrap`.
pub(crate) fn own_config_folder() -> Option<PathBuf> {
    choose(dirs::config_dir(), ".config")
}

pub(crate) fn own_state_folder() -> Option<PathBuf> {
    choose(dirs::data_local_dir(), ".local/share")
}

fn choose(of_the_system: Option<PathBuf>, in_home: &str) -> Option<PathBuf> {
    let usual = of_the_system?.join(NAME);
    if System::THIS != System::Windows {
        return Some(usual);
    }
    let outside_app_data: PathBuf = dirs::home_dir()?.join(in_home).join(NAME).components().collect();
    // Release 0.2.0 used `AppData`, and what it stored stays in use.
    Some(if usual.exists() && !outside_app_data.exists() { usual } else { outside_app_data })
}
