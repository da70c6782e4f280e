//! When today's answer counts as the release's: it may add fields, and may change nothing else without leeway.

use indexmap::IndexMap;
use regex::Regex;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A release's `leeway.yaml`, which explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Leeway {
    #[serde(deserialize_with = "replacements")]
    replaced: Vec<(Regex, String)>,
    #[serde(deserialize_with = "any_of")]
    type_only: Regex,
    #[serde(deserialize_with = "any_of")]
    may_grow: Regex,
}

fn replacements<'de, D: Deserializer<'de>>(yaml: D) -> Result<Vec<(Regex, String)>, D::Error> {
    let pairs = IndexMap::<String, String>::deserialize(yaml)?;
    Ok(pairs.into_iter().map(|(pattern, text)| (Regex::new(&pattern).unwrap(), text)).collect())
}

fn any_of<'de, D: Deserializer<'de>>(yaml: D) -> Result<Regex, D::Error> {
    Ok(Regex::new(&format!("/({})$", Vec::<String>::deserialize(yaml)?.join("|"))).unwrap())
}

impl Leeway {
    /// Takes out what differs from run to run, and what is worded for people.
    pub(super) fn settle(&self, saw: &Value, step: &Value) -> Value {
        self.settle_at("", saw, step)
    }

    fn settle_at(&self, pointer: &str, value: &Value, step: &Value) -> Value {
        let varies = step["type_only"].as_array().is_some_and(|pointers| pointers.contains(&pointer.into()));
        let within = |key: &str, value| self.settle_at(&format!("{pointer}/{key}"), value, step);
        match value {
            Value::Object(map) => map.iter().map(|(key, value)| (self.replace(key), within(key, value))).collect(),
            Value::Array(items) => items.iter().zip(0..).map(|(item, at)| within(&format!("{at}"), item)).collect(),
            Value::String(_) if varies || self.type_only.is_match(pointer) => "<text>".into(),
            Value::Number(_) if varies || self.type_only.is_match(pointer) => "<number>".into(),
            Value::String(text) => self.replace(text).into(),
            other => other.clone(),
        }
    }

    fn replace(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (pattern, replacement) in &self.replaced {
            text = pattern.replace_all(&text, replacement.as_str()).into_owned();
        }
        text
    }

    pub(super) fn differences(&self, then: &Value, today: &Value, step: &Value) -> Vec<String> {
        self.differences_at("", then, Some(today), step)
    }

    fn differences_at(&self, pointer: &str, then: &Value, today: Option<&Value>, step: &Value) -> Vec<String> {
        let within = |key: &str, then, today| self.differences_at(&format!("{pointer}/{key}"), then, today, step);
        match (then, today) {
            _ if step["may_differ"].get(pointer).is_some() => Vec::new(),
            (Value::Object(then), Some(Value::Object(today))) => {
                then.iter().flat_map(|(key, value)| within(key, value, today.get(key))).collect()
            }
            (Value::Array(then), Some(Value::Array(today))) if then.len() == today.len() => {
                (0..then.len()).flat_map(|at| within(&at.to_string(), &then[at], today.get(at))).collect()
            }
            (Value::Array(then), Some(Value::Array(today))) if self.may_grow.is_match(pointer) => {
                let is_kept =
                    |at: usize| today.iter().any(|item| within(&at.to_string(), &then[at], Some(item)).is_empty());
                let lost = (0..then.len()).filter(|at| !is_kept(*at));
                lost.map(|at| format!("{pointer} has lost {}", then[at])).collect()
            }
            (_, Some(today)) if then == today => Vec::new(),
            (_, Some(today)) => vec![format!("{pointer} was {then}, and is {today}")],
            (_, None) => vec![format!("{pointer} was {then}, and is gone")],
        }
    }
}

#[test]
fn only_an_addition_or_a_rewording_passes() {
    use serde_json::json;

    let leeway: Leeway = serde_yaml::from_str("{replaced: {}, type_only: [why], may_grow: [notes]}").unwrap();
    let then = json!({"why": "old", "count": 1, "tools": ["a"], "notes": ["x"], "error": null});
    let passes = |key: &str, value: Option<Value>| {
        let (mut today, step) = (then.as_object().unwrap().clone(), &Value::Null);
        today.shift_remove(key);
        today.extend(value.map(|value| (key.to_owned(), value)));
        leeway.differences(&leeway.settle(&then, step), &leeway.settle(&today.into(), step), step).is_empty()
    };
    assert!(
        passes("new", Some(json!(1))) && passes("why", Some(json!("new"))) && passes("notes", Some(json!(["y", "x"])))
    );
    for (key, value) in [("why", json!(1)), ("count", json!(2)), ("tools", json!(["a", "b"])), ("notes", json!([]))] {
        assert!(!passes(key, Some(value)) && !passes(key, None), "{key}");
    }
    assert!(!passes("error", None));
}
