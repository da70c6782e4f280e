//! Writes values as YAML in the way that people do. Text is quoted wherever YAML 1.1 or 1.2 could misread it.

use serde_json::Value;

/// Plain only if no version of YAML reads it as anything else.
pub(crate) fn string(text: &str) -> String {
    let keywords = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        && text.chars().all(|each| each.is_ascii_alphanumeric() || "_-./".contains(each))
        && !keywords.contains(&text.to_lowercase().as_str());
    if is_plain { text.to_owned() } else { json(&text.into()) }
}

/// JSON, with an escape for each character that YAML does not take as it stands.
pub(super) fn json(value: &Value) -> String {
    let escape = |each: char| match each {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(each))
        }
        _ => each.to_string(),
    };
    value.to_string().chars().map(escape).collect()
}

pub(super) fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let pairs: Vec<_> = map.iter().map(|(key, value)| format!("{}: {}", string(key), flow(value))).collect();
            format!("{{{}}}", pairs.join(", "))
        }
        _ => value.to_string(),
    }
}

fn block_lines(value: &Value) -> Vec<String> {
    let member = |(key, value): (&String, &Value)| {
        let lines = block_lines(value);
        if lines.is_empty() {
            return vec![format!("{}: {}", string(key), flow(value))];
        }
        std::iter::once(format!("{}:", string(key))).chain(lines.iter().map(|line| format!("  {line}"))).collect()
    };
    match value {
        Value::Object(map) => map.iter().flat_map(member).collect(),
        Value::Array(items) => items.iter().map(|item| format!("- {}", flow(item))).collect(),
        _ => Vec::new(),
    }
}

/// A map, with each key and each item of a list on a line of its own.
pub(crate) fn block(map: &Value) -> String {
    block_lines(map).join("\n") + "\n"
}
