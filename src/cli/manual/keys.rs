//! Checks `docs/reference/configuration.md` against the config's schema, and against the variables in the source.
//!
//! A table of keys has the heading "Key", or "Key under `a` and `b`" if its keys lie below those.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde_json::Value;

use super::{code_spans, files_under, in_repository, read};
use crate::config::ConfigFile;

fn page() -> String {
    read(&in_repository("docs/reference/configuration.md"))
}

fn below(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.to_owned() } else { format!("{parent}.{key}") }
}

/// Each key in the page's tables, by its full name, with the text of its "Default" cell.
fn documented_keys() -> BTreeMap<String, String> {
    let (page, mut keys) = (page(), BTreeMap::new());
    for table in page.split("\n\n").filter(|block| block.starts_with("| Key")) {
        let rows: Vec<Vec<_>> = table.lines().map(|row| row.split('|').skip(1).map(str::trim).collect()).collect();
        let parents = if rows[0][0] == "Key" { vec![""] } else { code_spans(rows[0][0]).collect() };
        for (parent, row) in parents.iter().flat_map(|parent| rows[2..].iter().map(move |row| (parent, row))) {
            keys.extend(code_spans(row[0]).map(|key| (below(parent, key), row[1].to_owned())));
        }
    }
    keys
}

/// Each key of the schema, by its full name, with its definition. `NAME` stands for a key that the user chooses.
fn schema_keys() -> BTreeMap<String, Value> {
    fn walk(root: &Value, schema: &Value, name: &str, keys: &mut BTreeMap<String, Value>) {
        for (key, definition) in schema["properties"].as_object().into_iter().flatten() {
            keys.insert(below(name, key), definition.clone());
            walk(root, definition, &below(name, key), keys);
        }
        for (keyword, step) in [("items", name.to_owned()), ("additionalProperties", below(name, "NAME"))] {
            schema.get(keyword).into_iter().for_each(|inner| walk(root, inner, &step, keys));
        }
        let choices = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|list| schema[list].as_array()).flatten();
        let referred = schema["$ref"].as_str().map(|target| root.pointer(target.trim_start_matches('#')).unwrap());
        choices.chain(referred).for_each(|inner| walk(root, inner, name, keys));
    }
    let (root, mut keys) = (schemars::schema_for!(ConfigFile).to_value(), BTreeMap::new());
    walk(&root, &root, "", &mut keys);
    keys
}

/// The default that the schema states, as a value or in a description such as "The default is 64."
fn stated_default(definition: &Value) -> Option<String> {
    let phrase = Regex::new(r"[Tt]he default is (`[^`]+`|\d+|true|false)|(`[^`]+`) \(the default\)").unwrap();
    let described = definition["description"].as_str().and_then(|description| phrase.captures(description));
    let described = described.map(|groups| groups.extract::<1>().1[0].to_owned());
    definition.get("default").filter(|value| !value.is_null()).map(Value::to_string).or(described)
}

#[test]
fn the_page_has_every_key_of_the_schema_and_no_other() {
    let (documented, real) = (documented_keys(), schema_keys());
    let is_section = |key: &String| real.keys().any(|other| other.starts_with(&format!("{key}.")));
    let missing: Vec<_> = real.keys().filter(|key| !documented.contains_key(*key) && !is_section(key)).collect();
    let invented: Vec<_> = documented.keys().filter(|key| !real.contains_key(*key)).collect();
    assert!(missing.is_empty() && invented.is_empty(), "not documented: {missing:?}\nnot in the schema: {invented:?}");
}

#[test]
fn the_page_gives_the_defaults_that_the_schema_states() {
    let documented = documented_keys();
    let stated = schema_keys().into_iter().filter_map(|(key, definition)| Some((key, stated_default(&definition)?)));
    let stated: Vec<_> = stated.collect();
    assert!(stated.iter().any(|(key, _)| key == "mode"), "the schema's defaults are no longer found");
    for (key, default) in stated {
        let cell = &documented[&key];
        let first_word = cell.split([' ', ';']).next().unwrap().replace([',', '`'], "");
        assert_eq!(first_word, default.trim_matches(['`', '"']), "the default of {key}");
    }
}

#[test]
fn the_page_has_every_variable_in_the_source_and_no_other() {
    let names = |mark: char, text: &str| -> BTreeSet<String> {
        let name = Regex::new(&format!("{mark}(REEFLEX_[A-Z_]*[A-Z]){mark}")).unwrap();
        name.captures_iter(text).map(|groups| groups[1].to_owned()).collect()
    };
    let source: String = files_under(&in_repository("src"), "rs").iter().map(|file| read(file)).collect();
    let (real, documented) = (names('"', &source), names('`', &page()));
    let missing: Vec<_> = real.difference(&documented).collect();
    let invented: Vec<_> = documented.difference(&real).collect();
    assert!(missing.is_empty() && invented.is_empty(), "not documented: {missing:?}\nnot in the source: {invented:?}");
}
