//! The id of a stdio agent whose config names none. People's decisions belong to it, so it must not drift.
//!
//! It starts as a digest of the host's name and the config's real path. It is then kept in the state folder, under the
//! config's path as it was given, so that a new host name or a swapped link loses nothing.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::{Config, Endpoint};
use crate::decision::canonical::sha256;
use crate::support::text::clip;
use crate::support::{platform, state_file};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct KeptId {
    version: u32,
    id: String,
}

pub(super) fn of(config: &Config) -> String {
    file_of(config).and_then(|file| read(&file)).unwrap_or_else(|| {
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone()).display().to_string();
        let digest =
            sha256(&(gethostname::gethostname().to_string_lossy(), config.path.as_ref().map(real), wrapped(config)));
        format!("agent:mcp-client/{}", clip(&digest, 16))
    })
}

/// Serving does not depend on it.
pub(super) fn keep(config: &Config, id: &str) {
    let Some(file) = file_of(config).filter(|file| !file.exists()) else { return };
    if let Err(cause) = write(&file, id) {
        tracing::info!(
            "cannot keep the agent's id in {}, so set agent.id if this host's name may change: {cause}",
            file.display()
        );
    }
}

fn wrapped(config: &Config) -> Option<&Vec<String>> {
    config.upstreams.iter().find_map(|upstream| match &upstream.endpoint {
        Endpoint::Child(child) if child.wrapped => Some(&child.command),
        _ => None,
    })
}

fn file_of(config: &Config) -> Option<PathBuf> {
    let name = sha256(&(config.path.as_deref().map(Path::to_string_lossy), wrapped(config)));
    Some(config.state_dir().ok()?.join("agents").join(format!("{}.json", clip(&name, 32))))
}

fn read(file: &Path) -> Option<String> {
    let KeptId { id, .. } = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
    Some(id).filter(|id| !id.trim().is_empty())
}

fn write(file: &Path, id: &str) -> io::Result<()> {
    let kept = KeptId { version: VERSION, id: id.to_owned() };
    platform::replace(state_file::draft(file.parent().unwrap_or(file), &kept)?, file)
}
