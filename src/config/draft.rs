//! Writes a lock or mapping file in one step, so that a gateway never reads half of it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// A temporary file beside `path` that holds `text`, for the caller to move into place. It has the permissions of the
/// file that it replaces. A new one is not private, since the gateway may run as another user.
pub(crate) fn draft_of(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
