//! Finds values in JSON text, and writes new ones in the style of their neighbours.

use std::collections::HashSet;
use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde::Serialize;
use serde_json::Value;

use super::Syntax;
use super::splice::{self, List};
use crate::support::error::{Context, Error, Result};

/// The deepest key that we edit is a server of one of Claude Code's projects.
const EDITED_DEPTH: usize = 4;

pub(super) enum Source<'a> {
    Value(&'a Value),
    Text(&'a str),
}

fn tree(text: &str, syntax: Syntax) -> Result<Option<ast::Value<'_>>> {
    let options = ParseOptions {
        allow_comments: syntax != Syntax::Json,
        allow_trailing_commas: syntax == Syntax::Jsonc,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).context("not valid JSON")?.value)
}

/// The value, and the paths of its repeated keys.
pub(super) fn parse(text: &str, syntax: Syntax) -> Result<(Value, Vec<Vec<String>>)> {
    let mut repeated = Vec::new();
    match tree(text, syntax)? {
        None => Ok((serde_json::json!({}), repeated)),
        Some(root @ ast::Value::Object(_)) => {
            find_repeats(&root, &mut Vec::new(), &mut repeated);
            Ok((root.into(), repeated))
        }
        Some(_) => Err(Error::new("the top level must be a JSON object")),
    }
}

fn find_repeats(value: &ast::Value<'_>, path: &mut Vec<String>, found: &mut Vec<Vec<String>>) {
    let mut seen = HashSet::new();
    for member in value.as_object().into_iter().flat_map(|object| &object.properties) {
        path.push(member.name.as_str().to_owned());
        if !seen.insert(member.name.as_str()) {
            found.push(path.clone());
        }
        if path.len() < EDITED_DEPTH {
            find_repeats(&member.value, path, found);
        }
        path.pop();
    }
}

/// Of two equal keys the last one counts, as it does for the clients.
fn find<'a>(text: &'a str, path: &[&str]) -> Option<ast::Value<'a>> {
    path.iter().try_fold(tree(text, Syntax::Jsonc).ok()??, |value, key| match value {
        ast::Value::Object(object) => {
            object.properties.into_iter().rfind(|member| member.name.as_str() == *key).map(|member| member.value)
        }
        _ => None,
    })
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn members<'a>(text: &'a str, object: &ast::Object<'_>) -> List<'a> {
    List { text, whole: span(object), items: object.properties.iter().map(span).collect() }
}

pub(super) fn source<'a>(text: &'a str, path: &[&str]) -> Option<&'a str> {
    text.get(span(&find(text, path)?))
}

pub(super) fn set(text: &str, parent: &[&str], key: &str, source: Source<'_>) -> Option<String> {
    let parent = find(text, parent)?;
    let object = parent.as_object()?;
    let list = members(text, object);
    let written = match (source, list.indents()) {
        (Source::Text(source), _) => source.to_owned(),
        (Source::Value(value), None) => value.to_string(),
        (Source::Value(value), Some((indent, closing))) => {
            let step = indent.strip_prefix(closing).filter(|step| !step.is_empty()).unwrap_or("  ");
            pretty(value, step)?.replace('\n', &format!("{}{indent}", splice::newline(text)))
        }
    };
    match object.properties.iter().rfind(|member| member.name.as_str() == key) {
        Some(member) => splice::replaced(text, span(&member.value), &written),
        None => list.append(&format!("{}: {written}", Value::from(key))),
    }
}

fn pretty(value: &Value, step: &str) -> Option<String> {
    let mut bytes = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(step.as_bytes());
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter)).ok()?;
    String::from_utf8(bytes).ok()
}

pub(super) fn push(text: &str, path: &[&str], word: &str) -> Option<String> {
    let found = find(text, path)?;
    let items = found.as_array()?.elements.iter().map(span).collect();
    List { text, whole: span(&found), items }.append(&Value::from(word).to_string())
}

pub(super) fn remove(text: &str, parent: &[&str], keys: &[&str]) -> Option<String> {
    let parent = find(text, parent)?;
    let object = parent.as_object()?;
    let doomed: Vec<_> = object.properties.iter().map(|member| keys.contains(&member.name.as_str())).collect();
    members(text, object).remove(&doomed)
}
