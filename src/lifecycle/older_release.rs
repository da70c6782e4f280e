//! Recognises an older release of this program, which cannot open the database once this one has upgraded it.

use std::path::Path;

use regex::bytes::Regex;

use super::role::NAME;
use crate::support::http_client::USER_AGENT;

/// Reads the file and does not run it, since a project's client config can name any program.
pub(super) fn is_an_older_release(program: &Path) -> bool {
    let is_named_as_we_are = program.is_absolute() && program.file_stem().is_some_and(|stem| stem == NAME);
    let bytes = (is_named_as_we_are && program.is_file()).then(|| std::fs::read(program).ok()).flatten();
    bytes.and_then(|bytes| release_in(&bytes)).is_some_and(|theirs| Some(theirs) < release_in(USER_AGENT.as_bytes()))
}

/// The major and minor version in the user agent, which every release holds as text.
fn release_in(bytes: &[u8]) -> Option<(u32, u32)> {
    let (_, numbers) = Regex::new(r"(?-u)reeflex-mcp/(\d+)\.(\d+)\.").ok()?.captures(bytes)?.extract();
    let [major, minor] = numbers.map(|digits| str::from_utf8(digits).ok()?.parse().ok());
    major.zip(minor)
}
