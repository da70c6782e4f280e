//! Reads TOML, and edits it one statement at a time, at the places that toml_edit finds.
//!
//! Printing a whole `DocumentMut` would turn CRLF into LF, regroup dotted keys, and drop the comments above a table
//! that is removed. So the library prints only the inline table or list that changes.

use std::ops::Range;

use serde_json::Value;
use toml_edit::Item;

use super::text::{line_end, line_start, newline, replaced, without};
use super::toml_values::{self, dotted, inline, pair, to_json};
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

fn find<'a>(root: &'a Item, path: &[&str]) -> Option<&'a Item> {
    path.iter().try_fold(root, |item, key| item.get(key))
}

/// Applies `change` to the value at `path`, which is part or all of the right side of one `key = value`.
fn edit_value(
    text: &str,
    root: &Item,
    path: &[&str],
    change: impl FnOnce(&mut toml_edit::Value) -> Option<()>,
) -> Option<String> {
    let starts_a_value =
        |depth: &usize| path.get(..*depth).and_then(|path| find(root, path)).is_some_and(Item::is_value);
    let (outer, inner) = path.split_at_checked((1..=path.len()).find(starts_a_value)?)?;
    let span = find(root, outer)?.span()?;
    let mut whole: toml_edit::Value = text.get(span.clone())?.parse().ok()?;
    change(inner.iter().try_fold(&mut whole, |value, key| value.as_inline_table_mut()?.get_mut(key))?)?;
    replaced(text, span, &whole.to_string().replace("\r\n", "\n").replace('\n', newline(text)))
}

/// Every header and `key = value` that makes up `item`. Comments between them are not included.
fn statements(text: &str, item: &Item, found: &mut Vec<Range<usize>>) -> Option<()> {
    let tables: Vec<_> = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter().collect(),
        _ => {
            let value = item.span()?;
            found.push(line_start(text, value.start)..value.end);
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
    let newline = newline(text);
    let gap = newline.repeat(if text.ends_with('\n') { 1 } else { 2 });
    format!("{text}{gap}{}{newline}", lines.join(newline))
}

pub(super) fn set(text: &str, parent: &[&str], key: &str, value: &Value) -> Option<String> {
    let root = tree(text).ok()?;
    let holder = find(&root, parent)?;
    if let Some(present) = holder.get(key) {
        return replaced(text, present.span()?, &inline(value));
    }
    if holder.is_inline_table() {
        return edit_value(text, &root, parent, |table| toml_values::insert(table.as_inline_table_mut()?, key, value));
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
    let (table, line, newline) = (table_at(depth)?, pair(rest, value), newline(text));
    if header.is_empty() {
        Some(format!("{line}{newline}{text}"))
    } else if table.is_implicit() {
        Some(section(header, vec![line]))
    } else {
        let last = table.get_values().iter().filter_map(|(_, value)| value.span()).map(|span| span.end).max();
        let at = line_end(text, last.unwrap_or(table.span()?.end));
        replaced(text, at..at, &format!("{newline}{line}"))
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
    edit_value(text, &tree(text).ok()?, path, |list| toml_values::push(list.as_array_mut()?, word))
}

pub(super) fn remove(text: &str, parent: &[&str], keys: &[&str]) -> Option<String> {
    let root = tree(text).ok()?;
    let holder = find(&root, parent)?;
    if holder.is_inline_table() {
        return edit_value(text, &root, parent, |table| {
            table.as_inline_table_mut().map(|table| toml_values::remove(table, keys))
        });
    }
    let mut found = Vec::new();
    keys.iter().filter_map(|key| holder.get(key)).try_for_each(|item| statements(text, item, &mut found))?;
    // The blank line that set a header apart goes with it.
    let newline = newline(text);
    for range in &mut found {
        let (before, statement) = text.split_at_checked(range.start)?;
        if statement.starts_with('[') && before.ends_with(&newline.repeat(2)) {
            range.start -= newline.len();
        }
    }
    without(text, found)
}
