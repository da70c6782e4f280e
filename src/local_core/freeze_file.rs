//! The freeze as a file in the state folder, which can be written while another process has the database locked.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;

use super::decide::Freeze;
use crate::support::platform;

const VERSION: u32 = 1;

pub(super) struct FreezeFile(PathBuf);

impl FreezeFile {
    pub(super) fn within(state_dir: &Path) -> Self {
        Self(state_dir.join("freeze.json"))
    }

    /// That the file is there is enough, whatever it holds.
    pub(super) fn exists(&self) -> bool {
        self.0.symlink_metadata().is_ok()
    }

    pub(super) fn read(&self) -> Option<Freeze> {
        let written = || serde_json::from_slice(&std::fs::read(&self.0).ok()?).ok();
        self.exists().then(|| written().unwrap_or(Freeze { since: Timestamp::UNIX_EPOCH, by: "someone".into() }))
    }

    /// Freezing again keeps the first time and name.
    pub(super) fn write(&self, Freeze { since, by }: &Freeze) -> io::Result<()> {
        // Whole seconds, as in the database. Scripts parse this time in `freeze --json`.
        let since = format!("{since:.0}");
        let Some(folder) = self.0.parent().filter(|_| !self.exists()) else { return Ok(()) };
        platform::create_private_folder(folder)?;
        let mut file = platform::open_private_to_append(&self.0)?;
        // On a full disk the empty file still freezes.
        let _ =
            writeln!(file, "{}", json!({"version": VERSION, "since": since, "by": by})).and_then(|()| file.sync_all());
        platform::sync_folder(folder);
        Ok(())
    }

    pub(super) fn remove(&self) -> io::Result<()> {
        std::fs::remove_file(&self.0)
            .or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(cause) })
    }
}
