//! Cuts and replacements in text, which keep its line endings.

use std::ops::Range;

pub(super) fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

pub(super) fn replaced(text: &str, range: Range<usize>, with: &str) -> Option<String> {
    Some([text.get(..range.start)?, with, text.get(range.end..)?].concat())
}

/// The space before `at`, if nothing else precedes it on its line.
fn indent_at(text: &str, at: usize) -> Option<&str> {
    let before = text.get(..at)?;
    let start = before.trim_end_matches([' ', '\t']);
    (start.is_empty() || start.ends_with('\n')).then(|| before.strip_prefix(start))?
}

/// Where the line that holds `at` starts. The first starts after a byte order mark.
pub(super) fn line_start(text: &str, at: usize) -> usize {
    let first = text.len() - text.trim_start_matches('\u{feff}').len();
    text.get(..at).and_then(|before| before.rfind('\n')).map_or(first, |newline| newline + 1)
}

/// Where the line that holds `at` ends, before its line break.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    text.get(at..).and_then(|rest| rest.find(['\r', '\n'])).map_or(text.len(), |offset| at + offset)
}

/// Removes `ranges`, and each line that this leaves blank.
pub(super) fn without(text: &str, mut ranges: Vec<Range<usize>>) -> Option<String> {
    ranges.sort_by_key(|range| range.start);
    let mut kept = String::with_capacity(text.len());
    let mut from = 0;
    for range in ranges {
        kept.push_str(text.get(from..range.start.max(from))?);
        let rest = text.get(range.end..)?.trim_start_matches([' ', '\t']);
        let next_line = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n'));
        let indent = indent_at(&kept, kept.len()).map(str::len);
        let resume = match (indent, next_line) {
            (Some(indent), Some(next_line)) => {
                kept.truncate(kept.len() - indent);
                text.len() - next_line.len()
            }
            _ if kept.ends_with([' ', '\t']) => text.len() - rest.len(),
            _ => range.end,
        };
        from = from.max(resume);
    }
    Some(kept + text.get(from..)?)
}
