//! The small JSON files that we keep in the state folder. Each says which version of its format it has.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{limits, platform};

#[derive(Serialize)]
pub(crate) struct Versioned<T> {
    pub version: u32,
    #[serde(flatten)]
    pub content: T,
}

pub(crate) fn version_of(bytes: &[u8]) -> serde_json::Result<u32> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    serde_json::from_slice(bytes).map(|Header { version }| version)
}

/// Opens only a plain file, since opening a named pipe would wait for ever.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    if fs::metadata(path)?.is_file() { File::open(path) } else { Err(io::Error::other("it is not a file")) }
}

/// Reads no more than a file of ours can hold.
pub(crate) fn read(file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(limits::FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A private file in `folder`, which is made if need be. Renaming it into place lets no reader see a part of it.
pub(crate) fn draft(folder: &Path, content: &impl Serialize) -> io::Result<NamedTempFile> {
    platform::create_private_folder(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(&serde_json::to_vec(content)?)?;
    Ok(draft)
}
