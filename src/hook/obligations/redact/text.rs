//! Masks a text, and keeps the JSON and the tables inside it well formed.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::editor::TextEditor;
use super::kind::PiiKind;
use super::label::Label;
use super::{email, numbers};

/// JSON in a string of JSON is decoded this many times over. Deeper down it counts as plain text.
const MAX_LAYERS: usize = 4;

pub(super) fn redact_text(text: &str) -> Cow<'_, str> {
    redact_labelled(text, Label::None)
}

pub(super) fn redact_labelled(text: &str, label: Label) -> Cow<'_, str> {
    redact_layer(text, label, MAX_LAYERS)
}

/// What a JSON number is, if it must be masked.
pub(super) fn number_kind(number: &str, label: Label) -> Option<PiiKind> {
    // Data frames export whole numbers with a `.0`.
    let whole = number.strip_suffix(".0").unwrap_or(number);
    let found = whole.bytes().all(|byte| byte.is_ascii_digit()).then(|| numbers::find(whole, label))?;
    found.first().map(|(_, kind)| *kind)
}

fn redact_layer(text: &str, label: Label, layers: usize) -> Cow<'_, str> {
    if layers > 0 && text.trim_start().starts_with('"') && serde_json::from_str::<IgnoredAny>(text).is_ok() {
        return redact_json_text(text, label, layers - 1);
    }
    let mut editor = TextEditor::new(text);
    let mut done = 0;
    while let Some(json) = next_json(text, done).filter(|_| layers > 0) {
        let json_label = Label::before(&text[done..json.start], label);
        editor.rewrite(done..json.start, |prose| redact_prose(prose, label));
        done = json.end;
        editor.rewrite(json, |json| redact_json_text(json, json_label, layers - 1));
    }
    editor.rewrite(done..text.len(), |prose| redact_prose(prose, label));
    editor.finish()
}

/// The next well-formed object or array. What a failed attempt has read is not tried again.
fn next_json(text: &str, mut from: usize) -> Option<Range<usize>> {
    loop {
        let start = from + text.as_bytes().get(from..)?.iter().position(|byte| b"{[".contains(byte))?;
        let mut unread = &text.as_bytes()[start..];
        let parsed = IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(&mut unread));
        let end = text.len() - unread.len();
        if parsed.is_ok() {
            return Some(start..end);
        }
        from = (end - 1).max(start + 1);
    }
}

/// Rewrites single strings and numbers of well-formed JSON, so that its layout stays.
fn redact_json_text(json: &str, outer: Label, layers: usize) -> Cow<'_, str> {
    let mut editor = TextEditor::new(json);
    let (mut label, mut enclosing) = (outer, Vec::new());
    let (mut at, mut masked_keys) = (0, 0);
    while let Some(byte) = json.as_bytes().get(at) {
        let token = at..at + token_length(&json.as_bytes()[at..]);
        at = token.end;
        match byte {
            b'{' | b'[' => enclosing.push(label),
            b'}' | b']' => label = enclosing.pop().unwrap_or(outer),
            b'-' | b'0'..=b'9' => {
                if let Some(kind) = number_kind(&json[token.clone()], label) {
                    editor.replace(token, &format!("\"{}\"", kind.mask()));
                }
            }
            b'"' => {
                let Ok(string) = serde_json::from_str::<String>(&json[token.clone()]) else {
                    // Half of a surrogate pair, which no Rust string can hold.
                    editor.rewrite(token, |literal| redact_plain(literal, label));
                    continue;
                };
                let is_key = json[at..].trim_ascii_start().starts_with(':');
                if is_key {
                    label = Label::ending(&string, enclosing.last().copied().unwrap_or(outer));
                }
                if let Cow::Owned(mut masked) = redact_layer(&string, label, layers) {
                    masked_keys += usize::from(is_key);
                    if is_key && masked_keys > 1 {
                        masked = format!("{masked} #{masked_keys}");
                    }
                    editor.replace(token, &Value::String(masked).to_string());
                }
            }
            _ => {}
        }
    }
    editor.finish()
}

fn token_length(json: &[u8]) -> usize {
    match json {
        [b'"', rest @ ..] => {
            let mut is_escaped = false;
            let closes = |byte: &u8| {
                let closes = !is_escaped && *byte == b'"';
                is_escaped = !is_escaped && *byte == b'\\';
                closes
            };
            rest.iter().position(closes).map_or(json.len(), |length| length + 2)
        }
        [b'-' | b'0'..=b'9', ..] => json.iter().take_while(|byte| b"0123456789+-.eE".contains(byte)).count(),
        _ => 1,
    }
}

/// Under a header line such as `name,phone`, each cell takes the label of its column.
fn redact_prose(text: &str, label: Label) -> Cow<'_, str> {
    if !text.contains('\n') {
        return redact_plain(text, label);
    }
    let mut editor = TextEditor::new(text);
    let mut header: Option<(char, Vec<Label>)> = None;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        match header.as_ref().filter(|(delimiter, labels)| cells(line, *delimiter).count() == labels.len()) {
            Some((delimiter, labels)) => {
                for (cell, label) in cells(line, *delimiter).zip(labels) {
                    editor.rewrite(start..start + cell.len(), |cell| redact_plain(cell, *label));
                    start += cell.len();
                }
            }
            None => {
                header = as_header(line).or(header.filter(|_| !line.trim().is_empty()));
                editor.rewrite(start..start + line.len(), |line| redact_plain(line, label));
                start += line.len();
            }
        }
    }
    editor.finish()
}

fn as_header(line: &str) -> Option<(char, Vec<Label>)> {
    let delimiter = ['\t', '|', ';', ','].into_iter().find(|delimiter| line.contains(*delimiter))?;
    let is_title = |cell: &str| cell.split_whitespace().count() <= 5 && !cell.contains([':', '=']);
    let labels = cells(line, delimiter).map(|cell| is_title(cell).then(|| Label::ending(cell, Label::None)));
    let labels: Vec<_> = labels.collect::<Option<_>>()?;
    labels.iter().any(|label| *label != Label::None).then_some((delimiter, labels))
}

/// Each cell with the delimiter that ends it.
fn cells(line: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    line.split_inclusive(move |next| {
        is_quoted ^= next == '"';
        next == delimiter && !is_quoted
    })
}

fn redact_plain(text: &str, label: Label) -> Cow<'_, str> {
    let mut found = numbers::find(text, label);
    found.extend(email::find(text).map(|range| (range, PiiKind::Email)));
    found.sort_unstable_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let mut editor = TextEditor::new(text);
    for (range, kind) in found {
        editor.replace(range, kind.mask());
    }
    editor.finish()
}
