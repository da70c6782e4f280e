//! `setup`, `restore`, `add`, `import`, `remove` and `doctor`, on client files in a scratch home.

mod add;
mod carrying;
mod client_rules;
mod doctor;
mod files;
mod finding;
mod lasting_path;
mod launching;
mod no_server_is_lost;
mod recognising;
mod remove;
mod restore;
mod samples;
mod several_clients;
mod sign_ins;
mod surroundings;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Finished, Scratch};

const DESKTOP: &str = if cfg!(target_os = "macos") {
    "../home/Library/Application Support/Claude/claude_desktop_config.json"
} else {
    "../home/.config/Claude/claude_desktop_config.json"
};

/// The core is always named, so that no test probes a port of the machine's.
fn setup(scratch: &Scratch, flags: &[&str]) -> Finished {
    scratch.run_with(&[&["setup"], flags].concat(), &[("REEFLEX_CORE_URL", "local")])
}

fn import(scratch: &Scratch, name: &str) -> Finished {
    scratch.run_with(&["import", name, "--no-reload"], &[("REEFLEX_CORE_URL", "local")])
}

fn node(script: &str) -> Value {
    json!({"command": "node", "args": [script]})
}

fn write_servers(scratch: &Scratch, path: &str, servers: Value) -> String {
    let text = format!("{:#}\n", json!({"mcpServers": servers}));
    scratch.write(path, &text);
    text
}

/// A client's file or a YAML, by its extension.
fn parse(scratch: &Scratch, path: impl AsRef<Path>) -> Value {
    fn from_toml(value: &toml_edit::Value) -> Value {
        match value {
            toml_edit::Value::InlineTable(table) => table.iter().map(|(key, value)| (key, from_toml(value))).collect(),
            toml_edit::Value::Array(items) => items.iter().map(from_toml).collect(),
            toml_edit::Value::String(text) => text.value().as_str().into(),
            other => other.as_integer().map(Value::from).or(other.as_bool().map(Value::from)).unwrap_or_default(),
        }
    }
    let text = scratch.read(&path);
    let text = text.trim_start_matches('\u{feff}');
    match path.as_ref().extension().and_then(|extension| extension.to_str()) {
        Some("yaml") => serde_yaml::from_str(text).unwrap(),
        Some("toml") => from_toml(&toml_edit::Document::parse(text).unwrap().into_item().into_value().unwrap()),
        _ => jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).unwrap().value.unwrap().into(),
    }
}

/// The YAML that a gateway entry names.
fn config_of(entry: &Value) -> PathBuf {
    entry["args"].as_array().unwrap().last().unwrap().as_str().unwrap().into()
}

/// The upstreams of a YAML, by name.
fn upstreams(scratch: &Scratch, config: impl AsRef<Path>) -> Value {
    let listed = parse(scratch, config)["upstreams"].as_array().unwrap().clone();
    listed.into_iter().map(|upstream| (upstream["name"].as_str().unwrap().to_owned(), upstream)).collect()
}

fn keys(map: &Value) -> Vec<&str> {
    map.as_object().unwrap().keys().map(String::as_str).collect()
}

/// Every file in the home and the project.
fn snapshot(scratch: &Scratch) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![scratch.home.clone(), scratch.project.clone()]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                files.insert(path.clone(), std::fs::read(path).unwrap());
            }
        }
    }
    files
}
