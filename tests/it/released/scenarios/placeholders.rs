//! Names such as `<ROOT>` stand in the fixtures for what belongs to one run, so that no machine's path is stored.

use serde_json::Value;

#[derive(Default)]
pub(super) struct Placeholders(Vec<(String, String)>);

impl Placeholders {
    pub(super) fn set(&mut self, name: &str, value: impl ToString) {
        let name = format!("<{name}>");
        self.0.retain(|(other, _)| *other != name);
        self.0.push((name, value.to_string()));
        // Longest first, because one value may hold another, as a URL holds its port.
        self.0.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    }

    /// Puts the values in the place of the names.
    pub(super) fn fill(&self, value: &Value) -> Value {
        replace(value, &Vec::from_iter(self.0.iter().map(|(name, value)| (name, value))))
    }

    /// Puts the names in the place of the values. A short value, such as a port, could be part of any digest.
    pub(super) fn blank(&self, value: &Value) -> Value {
        let distinct = self.0.iter().filter(|(_, value)| value.len() > 8);
        replace(value, &Vec::from_iter(distinct.map(|(name, value)| (value, name))))
    }
}

fn replace(value: &Value, pairs: &[(&String, &String)]) -> Value {
    let in_text = |text: &String| pairs.iter().fold(text.clone(), |text, (from, to)| text.replace(*from, to));
    match value {
        Value::String(text) => in_text(text).into(),
        Value::Array(items) => items.iter().map(|item| replace(item, pairs)).collect(),
        Value::Object(map) => map.iter().map(|(key, value)| (in_text(key), replace(value, pairs))).collect(),
        other => other.clone(),
    }
}
