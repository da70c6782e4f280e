//! Paths as text with forward slashes: joining them, and taking them apart.

use unicode_normalization::UnicodeNormalization;

use crate::support::text::clip;

/// No system takes a longer path.
const LONGEST_PATH: usize = 4096;

/// On macOS the whole disk is found under these too.
const MACOS_VOLUMES: [&str; 2] = ["/system/volumes/data", "/volumes/macintosh hd"];

/// The same for every spelling that macOS or Windows takes for one path: in lower case, composed, and past macOS's links.
pub(super) fn folded(path: &str) -> String {
    let mut folded = if path.is_ascii() { path.to_ascii_lowercase() } else { path.to_lowercase().nfc().collect() };
    let mut rest = MACOS_VOLUMES.iter().find_map(|volume| below(&folded, volume)).unwrap_or(&folded);
    if ["/private/etc", "/private/tmp", "/private/var"].iter().any(|target| below(rest, target).is_some()) {
        rest = below(rest, "/private").unwrap_or(rest);
    }
    let skipped = folded.len() - rest.len();
    folded.replace_range(..skipped, if skipped > 0 && skipped == folded.len() { "/" } else { "" });
    folded
}

/// What follows `folder` in `path`: nothing, or a slash and more.
pub(super) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder.trim_end_matches('/')).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(super) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub(in crate::classify) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path == "~" || path.starts_with("~/") || has_drive(path)
}

pub(in crate::classify) fn name_of(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

pub(super) fn joined(folder: Option<&str>, path: &str) -> String {
    match folder.filter(|_| !is_absolute(path)) {
        Some(folder) => normalised(&format!("{folder}/{path}")),
        None => normalised(path),
    }
}

/// Resolves `.`, `..` and repeated slashes.
pub(in crate::classify) fn normalised(path: &str) -> String {
    let mut resolved = String::with_capacity(path.len().min(LONGEST_PATH));
    if path.starts_with('/') {
        resolved.push('/');
    }
    for segment in path.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
        if segment == ".." {
            let start = resolved.rfind('/').map_or(0, |at| at + 1);
            match resolved.get(start..).unwrap_or_default() {
                "" if start > 0 => continue,
                drive if start == 0 && has_drive(drive) => continue,
                // What lies above a computed folder may be anywhere.
                "**" => {
                    resolved.replace_range(.., "/**");
                    continue;
                }
                "" | ".." => {}
                "~" if start == 0 => {}
                _ => {
                    resolved.truncate(if start > 1 { start - 1 } else { start });
                    continue;
                }
            }
        }
        if !resolved.is_empty() && !resolved.ends_with('/') {
            resolved.push('/');
        }
        resolved.push_str(segment);
    }
    match resolved.len() {
        0 => ".".into(),
        1..=LONGEST_PATH => resolved,
        _ => format!("{}/**", clip(&resolved, LONGEST_PATH)),
    }
}
