//! Finds values in TOML text, whose tables may be headed, dotted or inline, and scattered.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{InlineTable, Item, Key};

use super::splice::{self, List};
use crate::support::error::{Error, Result};

fn tree(text: &str) -> Result<Item> {
    toml_edit::Document::parse(text).map(toml_edit::Document::into_item).map_err(|cause| {
        // The library's own message quotes the line, which may hold a token.
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Error::new(format!("not valid TOML: {} on line {}", cause.message(), before.split('\n').count()))
    })
}

pub(super) fn parse(text: &str) -> Result<Value> {
    Ok(tree(text)?.into_value().map_or(Value::Null, |root| to_json(&root)))
}

fn to_json(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(switch) => (*switch.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(table) => table.iter().map(|(key, value)| (key, to_json(value))).collect(),
    }
}

fn inline(value: &Value) -> String {
    match value {
        // A basic string with JSON's escapes stays on one line, whatever the file's line endings.
        Value::String(_) => value.to_string().replace('\u{7f}', "\\u007F"),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            format!("{{ {} }}", map.iter().map(|(key, value)| pair(&[key], value)).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

fn dotted(path: &[&str]) -> String {
    path.iter().map(|key| Key::new(*key).to_string()).collect::<Vec<_>>().join(".")
}

fn pair(path: &[&str], value: &Value) -> String {
    format!("{} = {}", dotted(path), inline(value))
}

fn find<'a>(root: &'a Item, path: &[&str]) -> Option<&'a Item> {
    path.iter().try_fold(root, |item, key| item.get(key))
}

/// From a key to the end of its value.
fn inline_pairs<'a>(text: &'a str, table: &InlineTable) -> Option<List<'a>> {
    let pair = |(key, value): (&str, &toml_edit::Value)| Some(table.key(key)?.span()?.start..value.span()?.end);
    Some(List { text, whole: table.span()?, items: table.iter().map(pair).collect::<Option<_>>()? })
}

/// Every header and `key = value` that makes up `item`. Comments between them are not included.
fn statements(text: &str, item: &Item, found: &mut Vec<Range<usize>>) -> Option<()> {
    let tables: Vec<_> = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter().collect(),
        _ => {
            let value = item.span()?;
            found.push(text.get(..value.start)?.rfind('\n').map_or(0, |at| at + 1)..value.end);
            Vec::new()
        }
    };
    for table in tables {
        if !table.is_implicit() && !table.is_dotted() {
            found.push(table.span()?);
        }
        table.iter().try_for_each(|(_, item)| statements(text, item, found))?;
    }
    Some(())
}

fn with_section(text: &str, lines: &[String]) -> String {
    let newline = splice::newline(text);
    let gap = newline.repeat(if text.ends_with('\n') { 1 } else { 2 });
    format!("{text}{gap}{}{newline}", lines.join(newline))
}

pub(super) fn set(text: &str, parent: &[&str], key: &str, value: &Value) -> Option<String> {
    let root = tree(text).ok()?;
    let holder = find(&root, parent)?;
    if let Some(present) = holder.get(key) {
        return splice::replaced(text, present.span()?, &inline(value));
    }
    if let Some(table) = holder.as_inline_table() {
        return inline_pairs(text, table)?.append(&pair(&[key], value));
    }
    let path = [parent, &[key]].concat();
    let section =
        |path: &[&str], pairs: Vec<String>| with_section(text, &[vec![format!("[{}]", dotted(path))], pairs].concat());
    if let Some(map) = value.as_object() {
        return Some(section(&path, map.iter().map(|(key, value)| pair(&[key], value)).collect()));
    }
    // A dotted table is continued under the header that it was started under.
    let table_at = |depth: usize| find(&root, parent.get(..depth)?)?.as_table();
    let depth = (0..=parent.len()).rfind(|depth| table_at(*depth).is_some_and(|table| !table.is_dotted()))?;
    let (header, rest) = path.split_at_checked(depth)?;
    let (table, line, newline) = (table_at(depth)?, pair(rest, value), splice::newline(text));
    if header.is_empty() {
        Some(format!("{line}{newline}{text}"))
    } else if table.is_implicit() {
        Some(section(header, vec![line]))
    } else {
        let last = table.get_values().iter().filter_map(|(_, value)| value.span()).map(|span| span.end).max();
        let at = splice::line_end(text, last.unwrap_or(table.span()?.end));
        splice::replaced(text, at..at, &format!("{newline}{line}"))
    }
}

/// Appends the table at `path` in `original`, line for line.
pub(super) fn copy(text: &str, original: &str, path: &[&str]) -> Option<String> {
    let mut found = Vec::new();
    statements(original, find(&tree(original).ok()?, path)?, &mut found)?;
    found.sort_by_key(|range| range.start);
    let lines: Option<Vec<_>> = found.into_iter().map(|range| original.get(range).map(str::to_owned)).collect();
    Some(with_section(text, &lines?))
}

pub(super) fn push(text: &str, path: &[&str], word: &str) -> Option<String> {
    let root = tree(text).ok()?;
    let array = find(&root, path)?.as_array()?;
    let items = array.iter().map(toml_edit::Value::span).collect::<Option<_>>()?;
    List { text, whole: array.span()?, items }.append(&inline(&word.into()))
}

pub(super) fn remove(text: &str, parent: &[&str], keys: &[&str]) -> Option<String> {
    let root = tree(text).ok()?;
    let holder = find(&root, parent)?;
    if let Some(table) = holder.as_inline_table() {
        let doomed: Vec<_> = table.iter().map(|(key, _)| keys.contains(&key)).collect();
        return inline_pairs(text, table)?.remove(&doomed);
    }
    let mut found = Vec::new();
    keys.iter().filter_map(|key| holder.get(key)).try_for_each(|item| statements(text, item, &mut found))?;
    // The blank line that set a header apart goes with it.
    let newline = splice::newline(text);
    for range in &mut found {
        let (before, statement) = text.split_at_checked(range.start)?;
        if statement.starts_with('[') && before.ends_with(&newline.repeat(2)) {
            range.start -= newline.len();
        }
    }
    splice::without(text, found)
}
