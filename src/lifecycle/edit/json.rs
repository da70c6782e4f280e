//! Reads JSON, with or without comments, and edits it through jsonc-parser's concrete syntax tree.

use std::collections::HashSet;

use jsonc_parser::cst::{CstInputValue, CstNode, CstObjectProp, CstRootNode};
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::Value;

use super::syntax::Syntax;
use crate::support::error::{Context, Error, Result};

/// The deepest key that we edit is a server of one of Claude Code's projects.
const EDITED_DEPTH: usize = 4;

fn options(syntax: Syntax) -> ParseOptions {
    ParseOptions {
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
    }
}

/// The value, and the paths of its repeated keys.
pub(super) fn parse(text: &str, syntax: Syntax) -> Result<(Value, Vec<Vec<String>>)> {
    let mut repeated = Vec::new();
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options(syntax));
    match parsed.context("not valid JSON")?.value {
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
fn member(object: &CstNode, key: &str) -> Option<CstObjectProp> {
    object.as_object()?.properties().into_iter().rfind(|member| member.decoded_name().as_deref() == Some(key))
}

/// The root, which must outlive any use of its nodes, and the value at `path`.
fn find(text: &str, path: &[&str]) -> Option<(CstRootNode, CstNode)> {
    let root = CstRootNode::parse(text, &options(Syntax::Jsonc)).ok()?;
    let found = path.iter().try_fold(root.value()?, |value, key| member(&value, key)?.value())?;
    Some((root, found))
}

pub(super) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(switch) => CstInputValue::Bool(*switch),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

/// The library writes a number's text as it is given, and has no other way to take text.
fn verbatim(source: String) -> CstInputValue {
    CstInputValue::Number(source)
}

pub(super) fn set(text: &str, parent: &[&str], key: &str, value: CstInputValue) -> Option<String> {
    let (root, object) = find(text, parent)?;
    match member(&object, key) {
        Some(member) => member.set_value(value),
        None => drop(object.as_object()?.append(key, value)),
    }
    Some(root.to_string())
}

/// Sets the value at `path` to its text in `original`, with the comments inside it.
pub(super) fn copy(text: &str, original: &str, path: &[&str]) -> Option<String> {
    let (key, parent) = path.split_last()?;
    let source = find(original, path)?.1.to_string();
    set(text, parent, key, verbatim(source))
}

pub(super) fn push(text: &str, path: &[&str], word: &str) -> Option<String> {
    let (root, list) = find(text, path)?;
    list.as_array()?.append(word.into());
    Some(root.to_string())
}

pub(super) fn remove(text: &str, parent: &[&str], keys: &[&str]) -> Option<String> {
    let (root, object) = find(text, parent)?;
    for member in object.as_object()?.properties() {
        if member.decoded_name().is_some_and(|name| keys.contains(&name.as_str())) {
            if has_comment_beside(&member) { erase(&member)? } else { member.remove() }
        }
    }
    Some(root.to_string())
}

/// Whether a comment shares a line with `member` or with its comma, or lies between the two.
fn has_comment_beside(member: &CstObjectProp) -> bool {
    let before = member.previous_siblings().take_while(|node| node.is_trivia() && !node.is_newline());
    let comma = member.trailing_comma();
    let to_comma = member.next_siblings().take_while(|node| comma.is_some() && !node.is_comma());
    let last = comma.clone().map_or_else(|| CstNode::from(member.clone()), CstNode::from);
    let after = last.next_siblings().take_while(|node| node.is_trivia() && !node.is_newline());
    before.chain(to_comma).chain(after).any(|node| node.is_comment())
}

/// Takes out the text of `member` and one comma. The library's `remove` would take the comments beside it too.
fn erase(member: &CstObjectProp) -> Option<()> {
    let comma =
        member.trailing_comma().map(CstNode::from).or_else(|| member.previous_siblings().find(CstNode::is_comma));
    let gap = member.next_siblings().find(|node| !node.is_comma()).filter(CstNode::is_whitespace);
    member.name()?.as_string_lit()?.set_raw_value(String::new());
    member.set_value(verbatim(String::new()));
    let colon_and_space = member.children().into_iter().filter(|node| node.is_token() || node.is_trivia());
    colon_and_space.chain(comma).chain(gap).for_each(CstNode::remove);
    Some(())
}
