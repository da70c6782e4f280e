//! A client's JSON or TOML file: its text, the value that it holds, and the edits that keep the two in step.

use serde_json::Value;

use super::syntax::Syntax;
use super::{json, toml};
use crate::support::error::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) struct Document {
    syntax: Syntax,
    has_bom: bool,
    body: String,
    value: Value,
    /// The paths of keys that are written twice.
    repeated: Vec<Vec<String>>,
}

impl Document {
    /// A file with nothing but space and comments is an empty map.
    pub(crate) fn parse(text: &str, syntax: Syntax) -> Result<Self> {
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (value, repeated) = match syntax {
            Syntax::Toml => (toml::parse(body)?, Vec::new()),
            _ => json::parse(body, syntax)?,
        };
        Ok(Self { syntax, has_bom: body.len() < text.len(), body: body.to_owned(), value, repeated })
    }

    pub(crate) fn text(&self) -> String {
        if self.has_bom { format!("\u{feff}{}", self.body) } else { self.body.clone() }
    }

    pub(crate) fn value(&self) -> &Value {
        &self.value
    }

    pub(crate) fn get(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(&self.value, |value, key| value.get(key))
    }

    pub(crate) fn is_repeated(&self, path: &[&str]) -> bool {
        self.repeated.iter().any(|repeated| repeated == path)
    }

    /// Adds or replaces the value at `path`, and any map on the way to it.
    pub(crate) fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let Some((key, parent)) = path.split_last() else { return Err(unsafe_edit(path)) };
        if !self.get(parent).is_some_and(Value::is_object) {
            return self.set(parent, &serde_json::json!({ *key: value }));
        }
        let body = match self.syntax {
            Syntax::Toml => toml::set(&self.body, parent, key, value),
            _ => json::set(&self.body, parent, key, json::input(value)),
        };
        self.accept(body, parent, |map| insert(map, key, value))
    }

    /// Adds the value at `path` in `original`, as it was written there if that fits here.
    pub(crate) fn copy_from(&mut self, original: &Self, path: &[&str]) -> Result<()> {
        let (Some((key, parent)), Some(value)) = (path.split_last(), original.get(path)) else { return Ok(()) };
        let body = match self.syntax {
            Syntax::Toml => toml::copy(&self.body, &original.body, path),
            _ => json::copy(&self.body, &original.body, path),
        };
        self.accept(body, parent, |map| insert(map, key, value)).or_else(|_| self.set(path, value))
    }

    /// Appends to the list at `path`, or starts one.
    pub(crate) fn push(&mut self, path: &[&str], word: &str) -> Result<()> {
        if !self.get(path).is_some_and(Value::is_array) {
            return self.set(path, &serde_json::json!([word]));
        }
        let body = match self.syntax {
            Syntax::Toml => toml::push(&self.body, path, word),
            _ => json::push(&self.body, path, word),
        };
        self.accept(body, path, |list| list.as_array_mut().into_iter().for_each(|list| list.push(word.into())))
    }

    /// Removes `keys` from the map at `parent`.
    pub(crate) fn remove(&mut self, parent: &[&str], keys: &[&str]) -> Result<()> {
        let body = match self.syntax {
            Syntax::Toml => toml::remove(&self.body, parent, keys),
            _ => json::remove(&self.body, parent, keys),
        };
        self.accept(body, parent, |map| {
            map.as_object_mut().into_iter().for_each(|map| map.retain(|key, _| !keys.contains(&key.as_str())));
        })
    }

    /// Takes `body` only if it reads as the present value with `change` made at `path`.
    fn accept(&mut self, body: Option<String>, path: &[&str], change: impl FnOnce(&mut Value)) -> Result<()> {
        let mut expected = self.value.clone();
        path.iter().try_fold(&mut expected, |value, key| value.get_mut(key)).map(change);
        let edited = body.and_then(|body| Self::parse(&body, self.syntax).ok());
        let edited = edited.filter(|edited| edited.value == expected).ok_or_else(|| unsafe_edit(path))?;
        *self = Self { has_bom: self.has_bom, ..edited };
        Ok(())
    }
}

/// The strings of a list, and none if it is missing or no list.
pub(crate) fn words(list: Option<&Value>) -> Vec<String> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

fn insert(map: &mut Value, key: &str, value: &Value) {
    if let Some(map) = map.as_object_mut() {
        map.insert(key.to_owned(), value.clone());
    }
}

fn unsafe_edit(path: &[&str]) -> Error {
    Error::new(format!("`{}` is laid out in a way that cannot be edited safely", path.join(".")))
        .with_hint("the file was left alone; edit it by hand")
}
