//! Writes YAML as people do, and adds to it without moving a byte of what is there.
//!
//! An edit is a guess at where the text goes. It is taken only if the result reads as intended.

use serde_json::Value;
use serde_yaml::Value as Yaml;

use super::document::splice::{newline, replaced};
use crate::support::error::{Error, Result};

/// Plain only if no version of YAML reads it as anything else.
pub(super) fn string(text: &str) -> String {
    let keywords = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        && text.chars().all(|each| each.is_ascii_alphanumeric() || "_-./".contains(each))
        && !keywords.contains(&text.to_lowercase().as_str());
    if is_plain {
        return text.to_owned();
    }
    let escape = |each: char| match each {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(each))
        }
        _ => each.to_string(),
    };
    Value::from(text).to_string().chars().map(escape).collect()
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let pairs: Vec<_> = map.iter().map(|(key, value)| format!("{}: {}", string(key), flow(value))).collect();
            format!("{{{}}}", pairs.join(", "))
        }
        _ => value.to_string(),
    }
}

fn block(value: &Value) -> Vec<String> {
    let member = |(key, value): (&String, &Value)| {
        let lines = block(value);
        if lines.is_empty() {
            return vec![format!("{}: {}", string(key), flow(value))];
        }
        std::iter::once(format!("{}:", string(key))).chain(lines.iter().map(|line| format!("  {line}"))).collect()
    };
    match value {
        Value::Object(map) => map.iter().flat_map(member).collect(),
        Value::Array(items) => items.iter().map(|item| format!("- {}", flow(item))).collect(),
        _ => Vec::new(),
    }
}

/// One item of `upstreams`, and the comment above it.
pub(super) struct Item<'a> {
    pub comment: Option<String>,
    pub value: &'a Value,
}

pub(super) fn list(items: &[Item<'_>], indent: &str) -> String {
    let mut text = String::new();
    for item in items {
        text.extend(item.comment.iter().map(|comment| format!("{indent}{comment}\n")));
        for (index, line) in block(item.value).iter().enumerate() {
            text += &format!("{indent}{} {line}\n", if index == 0 { '-' } else { ' ' });
        }
    }
    text
}

fn read(text: &str) -> Option<serde_yaml::Mapping> {
    serde_yaml::from_str::<Option<_>>(text.trim_start_matches('\u{feff}')).ok().map(Option::unwrap_or_default)
}

fn first_that_reads_as(
    mut guesses: impl Iterator<Item = String>,
    expected: Option<serde_yaml::Mapping>,
) -> Result<String> {
    expected.and_then(|expected| guesses.find(|guess| read(guess).as_ref() == Some(&expected))).ok_or_else(|| {
        Error::new("it is laid out in a way that cannot be edited safely")
            .with_hint("the file was left alone; edit it by hand")
    })
}

struct Line<'a> {
    start: usize,
    end: usize,
    indent: &'a str,
    content: &'a str,
}

/// The lines that are neither blank nor comments.
fn content_lines(text: &str) -> Vec<Line<'_>> {
    let mut end = text.len() - text.trim_start_matches('\u{feff}').len();
    let lines = text.trim_start_matches('\u{feff}').split_inclusive('\n').map(|line| {
        end += line.len();
        let (indent, content) = line.split_at(line.len() - line.trim_start_matches(' ').len());
        Line { start: end - line.len(), end, indent, content: content.trim() }
    });
    lines.filter(|line| !line.content.is_empty() && !line.content.starts_with('#')).collect()
}

/// `lines` at `at`, in the file's own line endings.
fn with_lines(text: &str, at: usize, lines: &str) -> Option<String> {
    let before = text.get(..at)?.trim_start_matches('\u{feff}');
    let start = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
    replaced(text, at..at, &format!("{start}{lines}").replace('\n', newline(text)))
}

/// The line of `upstreams:`, and the lines of its block.
fn upstreams_block<'a>(lines: &'a [Line<'a>]) -> Option<(&'a Line<'a>, &'a [Line<'a>])> {
    let is_key = |line: &Line<'_>| {
        line.content.split(':').next().is_some_and(|key| key.trim_matches([' ', '"', '\'']) == "upstreams")
    };
    let (key, rest) = lines.get(lines.iter().position(is_key)?..)?.split_first()?;
    let is_inside = |line: &&Line<'_>| {
        line.indent.len() > key.indent.len() || line.content == "-" || line.content.starts_with("- ")
    };
    Some((key, rest.get(..rest.iter().take_while(is_inside).count())?))
}

pub(super) fn append_upstreams(text: &str, items: &[Item<'_>]) -> Result<String> {
    let expected = read(text).and_then(|mut document| {
        let mut upstreams = document.get("upstreams").and_then(Yaml::as_sequence).cloned().unwrap_or_default();
        upstreams.extend(serde_yaml::from_str::<Vec<Yaml>>(&list(items, "")).ok()?);
        document.insert("upstreams".into(), upstreams.into());
        Some(document)
    });
    let lines = content_lines(text);
    let mut guesses = Vec::new();
    if let Some((key, body)) = upstreams_block(&lines) {
        let new =
            list(items, &body.first().map_or_else(|| format!("{}  ", key.indent), |first| first.indent.to_owned()));
        let end = body.last().unwrap_or(key).end;
        let next_key = lines.iter().find(|line| line.start >= end).map_or(text.len(), |line| line.start);
        guesses.extend([end, next_key].into_iter().filter_map(|at| with_lines(text, at, &new)));
        for nothing in [" []", " null", " ~"] {
            let at = text.get(key.start..key.end).and_then(|line| line.find(nothing)).map(|at| key.start + at);
            guesses.extend(at.and_then(|at| replaced(&with_lines(text, key.end, &new)?, at..at + nothing.len(), "")));
        }
    } else {
        let end = lines.iter().find(|line| line.content == "...").map_or(text.len(), |line| line.start);
        guesses.extend(with_lines(text, end, &format!("upstreams:\n{}", list(items, "  "))));
    }
    let inline = items.iter().map(|item| flow(item.value)).collect::<Vec<_>>().join(", ");
    let forms = [format!(", {inline}"), inline];
    let brackets = text.rmatch_indices(']').take(BRACKETS_TRIED);
    let in_brackets = brackets.flat_map(|(at, _)| forms.iter().filter_map(move |form| replaced(text, at..at, form)));
    first_that_reads_as(guesses.into_iter().chain(in_brackets), expected)
}

/// A list in brackets ends near the end of the file, and each guess costs a parse.
const BRACKETS_TRIED: usize = 64;

/// Adds a top-level setting that is not there yet.
pub(super) fn add_setting(text: &str, key: &str, value: &Value, comment: &str) -> Result<String> {
    let expected = read(text).and_then(|mut document| {
        document.insert(key.into(), serde_yaml::from_str(&flow(value)).ok()?);
        Some(document)
    });
    let (lines, setting) = (content_lines(text), format!("{key}: {}", flow(value)));
    let indent = lines.iter().find(|line| line.content != "---").map_or("", |line| line.indent);
    let end = lines.iter().find(|line| line.content == "...").map_or(text.len(), |line| line.start);
    let as_lines = with_lines(text, end, &format!("\n{indent}# {comment}\n{indent}{setting}\n"));
    // A file in braces may be JSON, and must stay so.
    let in_braces = text.find('{').and_then(|at| replaced(text, at + 1..at + 1, &format!("\"{key}\": {value}, ")));
    first_that_reads_as(as_lines.into_iter().chain(in_braces), expected)
}

/// Turns the upstream at `index` into a comment.
pub(super) fn comment_out(text: &str, index: usize) -> Result<String> {
    let expected = read(text).and_then(|mut document| {
        let upstreams = document.get_mut("upstreams")?;
        upstreams.as_sequence_mut().filter(|list| index < list.len())?.remove(index);
        if upstreams.as_sequence().is_some_and(Vec::is_empty) {
            *upstreams = Yaml::Null;
        }
        Some(document)
    });
    let lines = content_lines(text);
    let guess = upstreams_block(&lines).and_then(|(_, body)| {
        let indent = body.first()?.indent;
        let item = body.chunk_by(|_, next| next.indent != indent).nth(index)?;
        let range = item.first()?.start..item.last()?.end;
        let commented = |line: &str| format!("{indent}# {}", line.strip_prefix(indent).unwrap_or(line));
        replaced(text, range.clone(), &text.get(range)?.split_inclusive('\n').map(commented).collect::<String>())
    });
    first_that_reads_as(guess.into_iter(), expected)
}
