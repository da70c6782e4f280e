//! Finds e-mail addresses, by growing outwards from each `@`.

use std::ops::Range;

const MAX_PART_CHARS: usize = 255;
/// `logo@2x.png` is a file.
const FILE_ENDINGS: [&str; 7] = ["png", "jpg", "jpeg", "gif", "svg", "webp", "avif"];

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    // The second spelling is that of URLs, and the third of JSON that was cut short.
    let signs = text.match_indices('@').chain(text.match_indices("%40")).chain(text.match_indices(r"\u0040"));
    signs.filter_map(|(at, sign)| {
        let (before, after) = (&text[..at], &text[at + sign.len()..]);
        // `git@host:path` is a remote.
        let (name, domain) = (mailbox(before)?, domain(after)?);
        let is_remote = name == "git" && after[domain.len()..].starts_with([':', '/']);
        (!is_remote).then(|| at - name.len()..at + sign.len() + domain.len())
    })
}

/// Scripts that are written without spaces would otherwise draw their whole sentence into an address.
fn same_script_as(first: char) -> impl Fn(char) -> bool {
    let is_spaced = |letter| letter < '\u{e00}' || ('\u{1e00}'..'\u{2000}').contains(&letter);
    move |letter| {
        let is_accent = ('\u{300}'..'\u{370}').contains(&letter);
        (letter.is_alphanumeric() || is_accent) && (is_spaced(letter) || !is_spaced(first))
    }
}

fn mailbox(before: &str) -> Option<&str> {
    let is_letter = same_script_as(before.chars().next_back()?);
    let letters = before.char_indices().rev().take(MAX_PART_CHARS);
    let (start, _) = letters.take_while(|(_, next)| is_letter(*next) || "._%+-'".contains(*next)).last()?;
    let mut name = &before[start..];
    if before[..start].ends_with('\\') {
        name = name.strip_prefix(['n', 'r', 't']).unwrap_or(name);
    }
    Some(name.trim_start_matches(['.', '\'', '-', '+'])).filter(|name| !name.is_empty())
}

fn domain(after: &str) -> Option<&str> {
    let is_letter = same_script_as(after.chars().next()?);
    let letters = after.char_indices().take(MAX_PART_CHARS);
    let (last, letter) = letters.take_while(|(_, next)| is_letter(*next) || ".-".contains(*next)).last()?;
    let run = after[..last + letter.len_utf8()].split("..").next()?;
    // It ends with the last label that can be a top-level domain, which `react@18.2.0` lacks.
    let (dot, ending) = run.rmatch_indices('.').find_map(|(dot, _)| {
        let ending = run[dot + 1..].split(|next: char| !next.is_alphabetic()).next()?;
        ending.chars().nth(1).map(|_| (dot, ending))
    })?;
    let is_version = run.split('.').take(2).all(|label| label.parse::<u32>().is_ok());
    (dot > 0 && !is_version && !FILE_ENDINGS.contains(&ending)).then(|| &run[..dot + 1 + ending.len()])
}
