//! The many ways in which Windows lets one path be written.

use super::segments::Segments;
use super::text::{has_drive, normalised};

/// Each of these stands before a path that is handed to the kernel as it is.
const DEVICE_PREFIXES: [&str; 3] = ["//?/", "//./", "/??/"];

/// `text` with forward slashes, and without what Windows ignores. A network share keeps its two leading slashes.
pub(in crate::classify) fn as_windows_reads(text: &str) -> String {
    let path = Vec::from_iter(with_slashes(text).split('/').map(plain_name)).join("/");
    match share_of(&path) {
        // `..` cannot leave a share.
        Some(share) => {
            let inside = path.get(share.len() + 1..).unwrap_or_default();
            format!("/{share}{}", normalised(&format!("/{inside}")))
        }
        None => path,
    }
}

/// `text` with forward slashes, and without a prefix such as `\\?\`.
pub(super) fn with_slashes(text: &str) -> String {
    let text = text.replace('\\', "/");
    let Some(rest) = DEVICE_PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix)) else { return text };
    match rest.split_once('/') {
        // After such a prefix, `..` can climb out of a drive or a share and into another.
        _ if rest.split('/').any(|name| plain_name(name) == "..") => "/**".to_owned(),
        _ if has_drive(rest) => rest.to_owned(),
        Some((first, share)) if first.eq_ignore_ascii_case("unc") => format!("//{share}"),
        // A volume by its id or its number, which could be any drive.
        Some((first, _)) if !first.eq_ignore_ascii_case("pipe") => "/**".to_owned(),
        _ => format!("/{rest}"),
    }
}

/// `.env::$DATA`, `.env.` and `.env ` all open `.env`.
fn plain_name(name: &str) -> &str {
    // The colon of `C:.env` follows a drive, and starts no stream.
    let is_after_a_drive = |colon: usize| colon == 1 && name.matches(':').count() > 2;
    let stream = name.match_indices(':').map(|(colon, _)| colon).find(|colon| !is_after_a_drive(*colon));
    let name = stream.filter(|_| name.contains(":$")).and_then(|colon| name.get(..colon)).unwrap_or(name);
    match name.trim_end_matches(' ') {
        dots @ ("." | "..") => dots,
        name => Some(name.trim_end_matches(['.', ' '])).filter(|plain| !plain.is_empty()).unwrap_or(name),
    }
}

/// `/server/share`, of a path that starts with `//server/share`.
pub(super) fn share_of(path: &str) -> Option<&str> {
    let mut names = path.strip_prefix("//")?.split('/').take_while(|name| !matches!(*name, "" | "." | ".."));
    let (server, share) = (names.next()?, names.next()?);
    path.get(1..server.len() + share.len() + 3)
}

/// `C:notes` starts in the working folder if that is on `C:`. We take it from the drive's root if not.
pub(super) fn from_drives_folder(working: Option<&str>, path: &str) -> Option<String> {
    let (drive, rest) = path.split_at_checked(2).filter(|(drive, _)| has_drive(drive) && !has_drive(path))?;
    let on_that_drive = working.filter(|folder| folder.get(..2).is_some_and(|own| own.eq_ignore_ascii_case(drive)));
    Some(format!("{}/{rest}", on_that_drive.unwrap_or(drive)))
}

/// The rest of a path that may start with another name for a drive: Git Bash's `/c`, WSL's `/mnt/c`, or `\\host\c$`.
pub(super) fn past_a_drives_alias(path: &Segments) -> Option<Segments> {
    let is_letter = |name: &str| matches!(name.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    let is_share = |name: &str| name.strip_suffix('$').is_some_and(is_letter);
    let mut names = path.names();
    let (length, letter) = match (names.next().filter(|_| path.is_absolute && path.drive.is_none())?, names.next()?) {
        ("mnt" | "cygdrive", second) if is_letter(second) => (2, second),
        (_, second) if is_share(second) => (2, second),
        (first, _) if is_letter(first) || is_share(first) => (1, first),
        _ => return None,
    };
    Some(Segments {
        list: path.list.iter().skip(length).cloned().collect(),
        is_absolute: true,
        drive: letter.chars().next(),
    })
}
