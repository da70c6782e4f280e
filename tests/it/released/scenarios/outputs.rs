//! Turns what the program prints, serves and writes into JSON, so that it can be compared field by field.

use regex::Regex;
use serde_json::{Map, Value, json};

/// Of `-h`: each flag with the values that it lists, and the names of the commands below it.
pub(super) fn help(text: &str) -> (Value, Vec<String>) {
    let section = |title| text.split_once(title).map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
    // An entry's further lines are indented more deeply than any name.
    let unwrapped = |title| Regex::new(r"\n {8,}").unwrap().replace_all(section(title), " ").into_owned();
    let (names, listed) = (Regex::new(r"(?:^ *|, |alias(?:es)?: )(--?[A-Za-z][\w-]*)").unwrap(), "[possible values: ");
    let mut flags = Map::new();
    for entry in unwrapped("\nOptions:\n").lines() {
        let values = entry.split_once(listed).map(|(_, rest)| rest.split(']').next().unwrap());
        let values = Vec::from_iter(values.into_iter().flat_map(|values| values.split(", ")));
        flags.extend(names.captures_iter(entry).map(|name| (name[1].to_owned(), json!({"values": values}))));
    }
    let commands = unwrapped("\nCommands:\n");
    let commands = commands.lines().filter_map(|entry| entry.split_whitespace().next()).filter(|name| *name != "help");
    (flags.into(), commands.map(str::to_owned).collect())
}

/// Each series with its value, and each metric with its type.
fn metrics(text: &str) -> Value {
    let lines = text.lines().filter(|line| !line.starts_with("# HELP"));
    lines.filter_map(|line| line.rsplit_once(' ')).collect()
}

pub(super) async fn response(response: reqwest::Response) -> Value {
    let mut saw = json!({"status": response.status().as_u16()});
    for name in ["content-type", "www-authenticate"] {
        if let Some(value) = response.headers().get(name) {
            saw[name] = value.to_str().unwrap().into();
        }
    }
    let is_metrics = response.url().path() == "/metrics";
    let body = response.text().await.unwrap();
    if let Some(body) = if is_metrics { Some(metrics(&body)) } else { serde_json::from_str(&body).ok() } {
        saw["body"] = body;
    }
    saw
}

/// A YAML, JSON or JSON-lines file.
pub(super) fn document(path: &str, text: &str) -> Value {
    if path.ends_with(".jsonl") {
        json!({"records": Vec::from_iter(text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()))})
    } else {
        serde_yaml::from_str(text).unwrap()
    }
}

/// Opens each text that holds a JSON object, such as the copy of its input that a policy returns.
pub(super) fn opened(value: Value) -> Value {
    match value {
        Value::String(text) => serde_json::from_str::<Map<_, _>>(&text).map_or(text.into(), Value::Object),
        Value::Array(items) => items.into_iter().map(opened).collect(),
        Value::Object(map) => map.into_iter().map(|(key, value)| (key, opened(value))).collect(),
        other => other,
    }
}
