//! What is kept beside a client's file so that our edits can be undone: a backup, and a journal.
//!
//! The backup is the file as we first found it. It cannot say what we changed later, or what the user did, so the
//! journal has each edit whole.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::client_file::ClientFile;
use super::edit::Document;
use super::files::{Files, Readers, beside};
use super::names;
use crate::config::yaml::check_version;
use crate::support::error::{Context, Result};

pub(super) const BACKUP: &str = ".reeflex-mcp-backup";
const JOURNAL: &str = ".reeflex-mcp-undo";

#[derive(Debug, Serialize, Deserialize)]
struct Journal {
    version: u32,
    /// Oldest first. Empty once they have been undone.
    edits: Vec<Edit>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Edit {
    pub before: String,
    pub after: String,
}

pub(super) fn read_journal(file: &Path, files: &mut Files) -> Result<Option<Vec<Edit>>> {
    let path = beside(file, JOURNAL);
    let Some(text) = files.read(&path)? else { return Ok(None) };
    let journal: Journal = serde_json::from_str(&text)
        .context(format_args!("cannot read {}", path.display()))
        .map_err(|error| error.with_hint("move it away; `restore` then works from the backup alone"))?;
    check_version(Some(journal.version), &path)?;
    Ok(Some(journal.edits))
}

pub(super) fn write_journal(file: &Path, edits: Vec<Edit>, files: &mut Files) -> Result<()> {
    let text = serde_json::to_string(&Journal { version: 1, edits }).context("cannot record the edit")?;
    files.write(&beside(file, JOURNAL), &text, Readers::Owner)
}

/// Backs up and records the pending edit of each client file, which is then written last.
pub(super) fn record(edited: &[PathBuf], files: &mut Files) -> Result<()> {
    for path in edited {
        let (Some(before), Some(after)) = (files.on_disk(path)?, files.read(path)?) else { continue };
        if before == after {
            continue;
        }
        let backup = beside(path, BACKUP);
        if backup.symlink_metadata().is_err() {
            files.write(&backup, &before, Readers::Like(path.clone()))?;
        }
        let mut edits = read_journal(path, files)?.unwrap_or_default();
        edits.push(Edit { before: before.to_string(), after: after.to_string() });
        write_journal(path, edits, files)?;
        files.write(path, &after, Readers::Same)?;
    }
    Ok(())
}

/// `file` before and after each of our edits, the newest first. The last pair is the backup and the file as it is.
pub(super) fn history(file: &ClientFile, files: &mut Files) -> Result<Vec<(Document, Document)>> {
    let mut edits = read_journal(&file.path, files)?.unwrap_or_default();
    edits.reverse();
    if let Some((before, after)) = files.read(&beside(&file.path, BACKUP))?.zip(files.on_disk(&file.path)?) {
        edits.push(Edit { before: before.to_string(), after: after.to_string() });
    }
    let parse = |text: &str| Document::parse(text, file.client.syntax).ok();
    Ok(edits.iter().filter_map(|edit| parse(&edit.before).zip(parse(&edit.after))).collect())
}

/// Saves `text` beside the client's `file`, under a name that is free.
pub(super) fn keep_copy(file: &Path, text: &str, files: &mut Files) -> Result<PathBuf> {
    let mut paths = names::numbered(".reeflex-mcp-replaced").map(|suffix| beside(file, &suffix));
    let copy = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    files.write(&copy, text, Readers::Owner)?;
    Ok(copy)
}
