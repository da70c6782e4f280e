//! Cuts and insertions in text, for the bracketed lists that JSON and TOML share.

use std::ops::Range;

pub(in crate::lifecycle) fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

pub(in crate::lifecycle) fn replaced(text: &str, range: Range<usize>, with: &str) -> Option<String> {
    Some([text.get(..range.start)?, with, text.get(range.end..)?].concat())
}

/// The space before `at`, if nothing else precedes it on its line.
pub(super) fn indent_at(text: &str, at: usize) -> Option<&str> {
    let before = text.get(..at)?;
    let start = before.trim_end_matches([' ', '\t']);
    (start.is_empty() || start.ends_with('\n')).then(|| before.strip_prefix(start))?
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

/// Items between brackets, separated by commas.
pub(super) struct List<'a> {
    pub text: &'a str,
    /// From the opening bracket to just past the closing one.
    pub whole: Range<usize>,
    pub items: Vec<Range<usize>>,
}

impl List<'_> {
    /// The text has parsed, so whatever lies between an item and its comma is space or a comment.
    fn comma_after(&self, item: &Range<usize>) -> Option<usize> {
        let mut rest = self.text.get(item.end..)?.trim_start();
        while rest.starts_with(['/', '#']) {
            let comment = rest.strip_prefix("/*").map_or_else(|| rest.split_once('\n'), |block| block.split_once("*/"));
            rest = comment?.1.trim_start();
        }
        rest.starts_with(',').then(|| self.text.len() - rest.len())
    }

    /// The indent of its items, if they and the closing bracket start lines.
    pub(super) fn indents(&self) -> Option<(&str, &str)> {
        let closing = indent_at(self.text, self.whole.end.checked_sub(1)?)?;
        Some((self.items.iter().rev().find_map(|item| indent_at(self.text, item.start))?, closing))
    }

    pub(super) fn append(&self, item: &str) -> Option<String> {
        let Some(last) = self.items.last() else {
            let inside = self.whole.start + 1;
            return replaced(self.text, inside..inside, item);
        };
        let Some((indent, closing)) = self.indents() else {
            return replaced(self.text, last.end..last.end, &format!(", {item}"));
        };
        let line = self.whole.end - 1 - closing.len();
        let (before, after) = if self.comma_after(last).is_some() { ("", ",") } else { (",", "") };
        let text = replaced(self.text, line..line, &format!("{indent}{item}{after}{}", newline(self.text)))?;
        replaced(&text, last.end..last.end, before)
    }

    /// `doomed` tells, for each item, whether it goes.
    pub(super) fn remove(&self, doomed: &[bool]) -> Option<String> {
        let items = || self.items.iter().zip(doomed);
        let comma = |item| self.comma_after(item).map(|at| at..at + 1);
        let mut cuts = Vec::new();
        for (item, _) in items().filter(|(_, doomed)| **doomed) {
            cuts.push(item.clone());
            cuts.extend(comma(item));
        }
        // The item that becomes the last has a comma only if the last one had.
        if self.items.last().is_some_and(|last| comma(last).is_none()) {
            cuts.extend(items().rfind(|(_, doomed)| !**doomed).and_then(|(item, _)| comma(item)));
        }
        without(self.text, cuts)
    }
}
