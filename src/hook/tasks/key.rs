//! The key that signs the ids of tasks. It must last as long as a task may, and be the same on every replica.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use aws_lc_rs::hmac;
use serde::{Deserialize, Serialize};

use crate::support::error::Result;
use crate::support::secret::{Secret, random_hex};
use crate::support::state_file;

const FILE: &str = "task-key.json";
const VERSION: u32 = 1;

#[derive(Clone)]
pub(crate) enum TaskKey {
    /// Made from the key that `audit.signing_key_env` names.
    Configured(Secret),
    /// Kept in the state folder, from the first task on.
    Local { state_dir: Result<PathBuf>, key: Arc<OnceLock<Secret>> },
}

#[derive(Serialize, Deserialize)]
struct KeptKey {
    version: u32,
    key: String,
}

impl TaskKey {
    pub(super) fn get(&self) -> hmac::Key {
        let read_or_make = |state_dir: &Result<PathBuf>| {
            let fresh = random_hex() + &random_hex();
            Secret::new(kept_or(&fresh, state_dir.clone()).unwrap_or_else(|cause| {
                tracing::warn!("tasks will not outlast this process, since {FILE} cannot be used: {cause}");
                fresh
            }))
        };
        let secret = match self {
            Self::Configured(secret) => secret,
            Self::Local { state_dir, key } => key.get_or_init(|| read_or_make(state_dir)),
        };
        let derived = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.expose().as_bytes()), b"task ids");
        hmac::Key::new(hmac::HMAC_SHA256, derived.as_ref())
    }
}

/// Of gateways that get here at once, the first to write wins.
fn kept_or(fresh: &str, state_dir: Result<PathBuf>) -> io::Result<String> {
    let folder = state_dir.map_err(|error| io::Error::other(error.to_string()))?;
    let file = folder.join(FILE);
    if !file.exists() {
        let draft = state_file::draft(&folder, &KeptKey { version: VERSION, key: fresh.to_owned() })?;
        let _ = draft.persist_noclobber(&file);
    }
    let KeptKey { key, .. } = serde_json::from_slice(&std::fs::read(file)?)?;
    if key.len() < fresh.len() { Err(io::Error::other("its key is too short")) } else { Ok(key) }
}
