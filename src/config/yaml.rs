//! Reads the YAML files that people write, with errors that name the file, the line and the fix.

use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::error::{Context, Error, Result};
use crate::limits;

/// The text of a config, mapping or lock file, byte for byte.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes))
        .context(format_args!("cannot read {}", path.display()))?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(Error::new(format!("{} is over the limit of {} MiB", path.display(), limits::FILE_BYTES >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| {
        Error::new(format!("{} is not UTF-8 text", path.display())).with_hint("save it with the UTF-8 encoding")
    })
}

/// Parses `text`, which came from `origin`.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, origin: &Path) -> Result<T> {
    let text = text.trim_start_matches('\u{feff}');
    match serde_yaml::from_str(text) {
        // Merging loses line numbers, so it is done only for files that use it.
        Err(cause) if cause.to_string().contains("unknown field `<<`") => {
            parse_merged(text).map_err(|cause| explain(&cause, origin.display().to_string()))
        }
        parsed => parsed.map_err(|cause| {
            let line = cause.location().map(|at| format!(":{}", at.line())).unwrap_or_default();
            explain(&cause, format!("{}{line}", origin.display()))
        }),
    }
}

fn parse_merged<T: DeserializeOwned>(text: &str) -> serde_yaml::Result<T> {
    let mut document: serde_yaml::Value = serde_yaml::from_str(text)?;
    document.apply_merge()?;
    serde_yaml::from_str(&serde_yaml::to_string(&document)?)
}

fn explain(cause: &serde_yaml::Error, place: String) -> Error {
    let message = cause.to_string();
    let error = Error::new(message.replace("unknown field", "unknown key")).within(place);
    match nearest_valid_word(&message) {
        Some(word) => error.with_hint(format!("did you mean `{word}`?")),
        None if message.contains("cannot start any token") || message.contains("tab character") => {
            error.with_hint("indent with spaces, not tabs, and quote values that start with @ or %")
        }
        None => error,
    }
}

/// Serde's message quotes the unknown word first, and then every valid one.
fn nearest_valid_word(message: &str) -> Option<&str> {
    let mut quoted = message.split_once("unknown ")?.1.split('`').skip(1).step_by(2);
    let unknown = quoted.next()?.to_lowercase();
    quoted.min_by_key(|valid| strsim::damerau_levenshtein(&unknown, valid))
}

/// Refuses a file that a later release wrote in a format that this one does not know.
pub(crate) fn check_version(version: Option<u32>, origin: &Path) -> Result<()> {
    match version {
        None | Some(1) => Ok(()),
        Some(other) => Err(Error::new(format!(
            "{}: format version {other} is not supported; this release reads version 1",
            origin.display()
        ))
        .with_hint("upgrade reeflex-mcp")),
    }
}
