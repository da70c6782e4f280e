//! Finds values in a call's arguments, and argument names in a tool's schema.

use serde_json::{Map, Value};

pub(super) type Arguments = Map<String, Value>;

/// Every value that `name` can mean. Dots lead into objects, and through lists of objects.
pub(super) fn find<'a>(arguments: &'a Arguments, name: &str) -> Vec<&'a Value> {
    let mut found: Vec<_> = arguments.get(name).into_iter().collect();
    if let Some((outer, inner)) = name.split_once('.')
        && let Some(outer) = arguments.get(outer)
    {
        found.extend(items(outer).into_iter().filter_map(Value::as_object).flat_map(|object| find(object, inner)));
    }
    found
}

/// The items of a list, however deeply nested; any other value is its own only item.
pub(super) fn items(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(list) => list.iter().flat_map(items).collect(),
        other => vec![other],
    }
}

/// A list sent as JSON inside a string, which servers built on FastMCP decode and accept.
pub(super) fn quoted_list(value: &Value) -> Option<Vec<Value>> {
    value.as_str().filter(|text| text.trim_start().starts_with('[')).and_then(|text| serde_json::from_str(text).ok())
}

fn list_length(value: &Value) -> Option<u64> {
    value.as_array().map(Vec::len).or_else(|| quoted_list(value).map(|list| list.len())).map(|length| length as u64)
}

/// How many things the argument `name` lists, and at least 1.
pub(super) fn count(arguments: &Arguments, name: &str) -> u64 {
    find(arguments, name).into_iter().map(|value| list_length(value).unwrap_or(1)).sum::<u64>().max(1)
}

pub(super) fn first_list(arguments: &Arguments) -> u64 {
    arguments.values().find_map(Value::as_array).map_or(1, |list| list.len().max(1) as u64)
}

pub(super) fn longest_list(arguments: &Arguments) -> u64 {
    arguments.values().filter_map(list_length).fold(1, u64::max)
}

/// The names of a tool's arguments, with those of nested objects.
pub(super) fn declared_names(schema: &Map<String, Value>) -> Vec<&str> {
    let mut names = Vec::new();
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        for (keyword, value) in schema {
            match (keyword.as_str(), value) {
                ("properties" | "$defs" | "definitions", Value::Object(members)) => {
                    if keyword == "properties" {
                        names.extend(members.keys().map(String::as_str));
                    }
                    pending.extend(members.values().filter_map(Value::as_object));
                }
                ("items" | "anyOf" | "oneOf" | "allOf", _) => {
                    pending.extend(items(value).into_iter().filter_map(Value::as_object));
                }
                _ => {}
            }
        }
    }
    names
}
