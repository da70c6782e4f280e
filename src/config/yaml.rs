//! Reads the YAML files that people write, with errors that name the file, the line and the fix.

use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::support::error::{Context, Error, Result};
use crate::support::limits;
use crate::support::text::clip;

const LONGEST_TYPO: usize = 64;
const BACKSLASH_HINT: &str = r"a backslash starts an escape in double quotes; write a Windows path as 'C:\Users'";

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
    super::yaml_limits::check(text).map_err(|error| error.within(origin.display()))?;
    parse_own(text, origin)
}

/// For text that is built in, and so needs no limits.
pub(super) fn parse_own<T: DeserializeOwned>(text: &str, origin: &Path) -> Result<T> {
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
    merge_inside_out(&mut document)?;
    serde_yaml::from_str(&serde_yaml::to_string(&document)?)
}

/// `apply_merge` alone leaves a `<<` behind when what is merged has one of its own.
pub(super) fn merge_inside_out(value: &mut serde_yaml::Value) -> serde_yaml::Result<()> {
    match value {
        serde_yaml::Value::Sequence(items) => items.iter_mut().try_for_each(merge_inside_out)?,
        serde_yaml::Value::Mapping(members) => members.values_mut().try_for_each(merge_inside_out)?,
        _ => {}
    }
    if value.get("<<").is_some() { value.apply_merge() } else { Ok(()) }
}

fn explain(cause: &serde_yaml::Error, place: String) -> Error {
    let message = cause.to_string();
    let error = Error::new(in_plain_words(&message)).within(place);
    let hints = [
        ("unknown field `args`", "put the arguments in `command`, after the program"),
        ("\\u{a0}", "it holds a no-break space; type a plain space in its place"),
        ("cannot start any token", "indent with spaces, not tabs, and quote values that start with @, % or `"),
        ("unknown escape character", BACKSLASH_HINT),
        ("expected hexadecimal number", BACKSLASH_HINT),
        ("tab character", "indent with spaces, not tabs"),
        ("more than one document", "remove each `---` that is not at the top"),
    ];
    let known = hints.into_iter().find(|(sign, _)| message.contains(sign)).map(|(_, hint)| hint.to_owned());
    match known.or_else(|| nearest_valid_word(&message).map(|word| format!("did you mean `{word}`?"))) {
        Some(hint) => error.with_hint(hint),
        None => error,
    }
}

/// Without Rust's names for things, and without the text of a misplaced value, which may be a secret.
fn in_plain_words(message: &str) -> String {
    let misplaced = message.split_once("invalid type: string \"");
    let around = misplaced.and_then(|(before, rest)| Some((before, rest.rsplit_once("\", expected")?.1)));
    let message = around.map_or(message.to_owned(), |(before, after)| format!("{before}found text, expected{after}"));
    let Some((before, expected)) = message.rsplit_once(", expected ") else {
        return message.replace("unknown field", "unknown key");
    };
    let (kind, place) = expected.split_at(expected.find(" at line ").unwrap_or(expected.len()));
    let kind = match kind {
        "u32" | "u64" | "usize" => "a whole number, with no quotes",
        "a nonzero u32" | "a nonzero u64" => "a whole number above 0, with no quotes",
        _ if kind.starts_with("struct ") => "a map",
        _ => kind,
    };
    format!("{before}, expected {kind}{place}").replace("unknown field", "unknown key")
}

/// Serde's message quotes the unknown word first, and then every valid one.
fn nearest_valid_word(message: &str) -> Option<&str> {
    let mut quoted = message.split_once("unknown ")?.1.split('`').skip(1).step_by(2);
    let unknown = clip(quoted.next()?, LONGEST_TYPO).to_lowercase();
    let distance = |valid: &&str| strsim::damerau_levenshtein(&unknown, valid);
    let is_part = |valid: &&str| unknown.len() > 2 && (valid.contains(&unknown) || unknown.contains(*valid));
    quoted.filter(|valid| distance(valid) * 2 <= valid.len().max(unknown.len()) || is_part(valid)).min_by_key(distance)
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
