//! Finds values in a call's arguments, and argument names in a tool's schema.

use std::borrow::Cow;

use crate::wire::{Json, JsonRef, Kind};

/// An object in which no key is repeated, at any depth.
pub(super) type Arguments<'a> = JsonRef<'a>;

/// Every value that `name` can mean. Dots lead into objects, and through lists of objects.
pub(super) fn find<'a>(arguments: Arguments<'a>, name: &'a str) -> Box<dyn Iterator<Item = JsonRef<'a>> + 'a> {
    let nested = name.split_once('.').into_iter().flat_map(move |(outer, inner)| {
        let items = arguments.get(outer).into_iter().flat_map(JsonRef::flattened);
        items.filter(|item| item.is(Kind::Object)).flat_map(move |object| find(object, inner))
    });
    Box::new(arguments.get(name).into_iter().chain(nested))
}

/// A list sent as JSON inside a string, which servers built on FastMCP decode and accept.
pub(super) fn quoted_list(value: JsonRef<'_>) -> Option<Json> {
    value
        .as_text()
        .filter(|text| text.trim_start().starts_with('['))
        .and_then(|text| Json::parse(text.into_owned()).ok())
}

fn list_length(value: JsonRef<'_>) -> Option<u64> {
    let length = |list: JsonRef<'_>| list.items().count() as u64;
    if value.is(Kind::Array) { Some(length(value)) } else { quoted_list(value).map(|list| length(list.view())) }
}

/// How many things the argument `name` lists, and at least 1.
pub(super) fn count(arguments: Arguments<'_>, name: &str) -> u64 {
    find(arguments, name).map(|value| list_length(value).unwrap_or(1)).sum::<u64>().max(1)
}

pub(super) fn first_list(arguments: Arguments<'_>) -> u64 {
    let list = arguments.members().find(|(_, value)| value.is(Kind::Array));
    list.map_or(1, |(_, list)| list.items().count().max(1) as u64)
}

pub(super) fn longest_list(arguments: Arguments<'_>) -> u64 {
    arguments.members().filter_map(|(_, value)| list_length(value)).fold(1, u64::max)
}

/// The names of a tool's arguments, with those of nested objects.
pub(super) fn declared_names(schema: JsonRef<'_>) -> Vec<Cow<'_, str>> {
    let mut names = Vec::new();
    add_declared_names(schema, &mut names);
    names
}

fn add_declared_names<'a>(schema: JsonRef<'a>, names: &mut Vec<Cow<'a, str>>) {
    for (keyword, value) in schema.members() {
        match &*keyword.as_text().unwrap_or_default() {
            keyword @ ("properties" | "$defs" | "definitions") => {
                for (name, inner) in value.members() {
                    names.extend(name.as_text().filter(|_| keyword == "properties"));
                    add_declared_names(inner, names);
                }
            }
            "items" | "anyOf" | "oneOf" | "allOf" => {
                value.flattened().for_each(|inner| add_declared_names(inner, names))
            }
            _ => {}
        }
    }
}
