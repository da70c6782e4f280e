//! Makes our edits on any text, and panics unless a second reading shows that only the intended entry changed.
//!
//! The seeded property tests and the coverage-guided fuzzer share it.

use std::path::Path;

use serde_json::{Value, json};
use serde_yaml::{Mapping, Value as Yaml};

use super::document::Document;
use super::syntax::Syntax;
use super::toml_values::to_json;
use super::yaml::{self, ListItem};
use crate::support::error::Result;

const NEW_ENTRY: &str = "gateway";
/// Each edit parses the whole text several times, so a map of many entries has only its first ones edited.
const ENTRIES_EDITED: usize = 16;

/// Tries `data` as each format. Text that does not parse, and an edit that is refused, both pass.
pub fn check_edits(data: &[u8]) {
    let Ok(text) = std::str::from_utf8(data) else { return };
    // The input also chooses the entries to remove, and the text to write.
    let doomed = data.iter().map(|byte| u16::from(*byte)).reduce(|sum, byte| sum.rotate_left(3) ^ byte).unwrap_or(0);
    let word: String = text.chars().rev().take(8).collect();
    for syntax in [Syntax::Json, Syntax::JsonWithComments, Syntax::Jsonc, Syntax::Toml] {
        let _ = edit_document(text, syntax, doomed, &word);
    }
    let _ = edit_yaml(text, &word);
}

/// Reads `text` without `Document`: by serde_json if it is `plain`, and else by the format's own library.
fn reference_value(text: &str, syntax: Syntax, plain: bool) -> Option<Value> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    match syntax {
        _ if plain => serde_json::from_str(text).ok(),
        Syntax::Toml => Some(to_json(&text.parse::<toml_edit::DocumentMut>().ok()?.into_item().into_value().ok()?)),
        _ => jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value.map(Value::from),
    }
}

/// A document, and the value that the edits so far should have given it.
struct Checked {
    document: Document,
    expected: Value,
    syntax: Syntax,
    /// The text began as JSON that serde_json reads, and so it must stay.
    plain: bool,
}

impl Checked {
    fn apply(&mut self, edit: impl FnOnce(&mut Document) -> Result<()>, meant: impl FnOnce(&mut Value)) -> Result<()> {
        let before = self.document.text();
        let outcome = edit(&mut self.document);
        let after = self.document.text();
        if outcome.is_err() {
            assert_eq!(after, before, "a refused edit changed the text");
            return outcome;
        }
        meant(&mut self.expected);
        let read = reference_value(&after, self.syntax, self.plain);
        assert_eq!(read.as_ref(), Some(&self.expected), "{before:?} became {after:?}");
        assert_eq!(after.starts_with('\u{feff}'), before.starts_with('\u{feff}'));
        Ok(())
    }

    /// Gives the entry at `path` a variable and an argument, as `import` does to the gateway's.
    fn extend_entry(&mut self, path: &[&str], word: &str) -> Result<()> {
        self.apply(
            |document| document.set(&[path, &["env", "ADDED"]].concat(), &word.into()),
            |value| *at(value, &[path, &["env", "ADDED"]].concat()) = word.into(),
        )?;
        let args = [path, &["args"]].concat();
        self.apply(
            |document| document.push(&args, word),
            |value| match at(value, &args) {
                Value::Array(items) => items.push(word.into()),
                other => *other = json!([word]),
            },
        )
    }
}

/// The value at `path`, with a map put in the place of anything else on the way.
fn at<'a>(mut value: &'a mut Value, path: &[&str]) -> &'a mut Value {
    for key in path {
        if !value.is_object() {
            *value = json!({});
        }
        value = &mut value[key];
    }
    value
}

/// In the first map of the file, adds an entry, removes those whose bit is set in `doomed`, extends the rest, and
/// puts the removed ones back. Returns the text before that last step.
pub(super) fn edit_document(text: &str, syntax: Syntax, doomed: u16, word: &str) -> Result<String> {
    let original = Document::parse(text, syntax)?;
    // serde_json gives its own private keys a meaning.
    let plain =
        syntax != Syntax::Toml && !text.contains("$serde_json") && reference_value(text, syntax, true).is_some();
    let expected = reference_value(text, syntax, plain).unwrap_or_else(|| json!({}));
    let mut members = expected.as_object().into_iter().flatten();
    let map = members.find_map(|(key, value)| Some((key.as_str(), value.as_object()?)));
    let parent = map.map_or("servers", |(key, _)| key);
    let entries = map.into_iter().flat_map(|(_, entries)| entries).take(ENTRIES_EDITED).enumerate();
    let (removed, kept): (Vec<_>, Vec<_>) = entries.partition(|(index, _)| doomed >> index & 1 == 1);
    let names: Vec<_> = removed.iter().map(|(_, (name, _))| name.as_str()).collect();

    let mut checked = Checked { document: original.clone(), expected: expected.clone(), syntax, plain };
    let (new, entry) = ([parent, NEW_ENTRY], json!({"command": word, "args": [word]}));
    checked.apply(|document| document.set(&new, &entry), |value| *at(value, &new) = entry.clone())?;
    checked.apply(
        |document| document.remove(&[parent], &names),
        |value| {
            if let Value::Object(entries) = &mut value[parent] {
                entries.retain(|name, _| !names.contains(&name.as_str()));
            }
        },
    )?;
    for name in kept.iter().map(|(_, (name, _))| name.as_str()).chain([NEW_ENTRY]) {
        checked.extend_entry(&[parent, name], word)?;
    }
    let edited = checked.document.text();
    for (_, (name, entry)) in removed {
        let path = [parent, name];
        checked.apply(|document| document.copy_from(&original, &path), |value| *at(value, &path) = entry.clone())?;
    }
    Ok(edited)
}

/// Adds an upstream and a setting, and comments each upstream out. Returns the text with the two additions.
pub(super) fn edit_yaml(text: &str, word: &str) -> Result<String> {
    // The commands edit only what passes the limits of this reader.
    let mut expected = crate::config::yaml::parse::<Option<Mapping>>(text, Path::new(""))?.unwrap_or_default();
    let assert_reads_as = |edited: &str, expected: &Mapping| {
        let read = serde_yaml::from_str::<Mapping>(edited.trim_start_matches('\u{feff}')).ok();
        assert_eq!(read.as_ref(), Some(expected), "{text:?} became {edited:?}");
    };

    let upstream = json!({"name": word, "command": [word], "env": {format!("K{word}"): word}});
    let edited = yaml::append_upstreams(text, &[ListItem { comment: Some("# new".into()), value: &upstream }])?;
    let mut upstreams = expected.get("upstreams").and_then(Yaml::as_sequence).cloned().unwrap_or_default();
    upstreams.extend(serde_yaml::to_value(&upstream));
    expected.insert("upstreams".into(), upstreams.clone().into());
    assert_reads_as(&edited, &expected);

    let edited = yaml::add_setting(&edited, "added", &word.into(), "why")?;
    expected.insert("added".into(), word.into());
    assert_reads_as(&edited, &expected);

    for index in 0..upstreams.len().min(ENTRIES_EDITED) {
        let Ok(commented) = yaml::comment_out(&edited, index) else { continue };
        let mut rest = upstreams.clone();
        rest.remove(index);
        expected.insert("upstreams".into(), if rest.is_empty() { Yaml::Null } else { rest.into() });
        assert_reads_as(&commented, &expected);
    }
    Ok(edited)
}
