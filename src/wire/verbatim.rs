//! Carries past rmcp's typed models what they would drop or change.
//!
//! rmcp's server sends only typed results. They lack a tool's `execution`, round a priority to an `f32`, and know
//! no field or content type of a later revision. So such fields ride in `_meta`, and are put back on the way out.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rmcp::model::JsonObject;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::convert;

/// A key of `_meta`. In a result, or an item of one, it holds fields to put back.
/// In a request, it disowns the progress token that rmcp adds to each.
pub(crate) const MARK: &str = "reeflex-mcp/verbatim";

/// Fields that hold a result's payload, which is relayed even if rmcp cannot read it.
const PAYLOADS: [&str; 4] = ["content", "contents", "messages", "inputRequests"];

/// An upstream must not set fields behind the back of the checks on them.
pub(crate) fn unmark(fields: &mut JsonObject) {
    if let Some(Value::Object(meta)) = fields.get_mut("_meta") {
        meta.shift_remove(MARK);
    }
}

/// Reads a result, or an item of a list, so that [`restore`] gives it back as it came.
pub(crate) fn carry<T: Serialize + DeserializeOwned>(mut fields: JsonObject) -> serde_json::Result<T> {
    unmark(&mut fields);
    let typed: T = convert(&fields).or_else(|_| convert(&without_payload(&fields)))?;
    let mut kept: JsonObject = convert(&typed)?;
    fields.retain(|key, value| !matches!(key.as_str(), "_meta" | "resultType") && !survives(value, kept.get(key)));
    if fields.is_empty() {
        return Ok(typed);
    }
    if let Value::Object(meta) = kept.entry("_meta").or_insert_with(|| JsonObject::new().into()) {
        meta.insert(MARK.to_owned(), fields.into());
    }
    convert(&kept)
}

fn without_payload(fields: &JsonObject) -> JsonObject {
    let emptied = |(key, value): (&String, &Value)| match value {
        Value::Array(_) if PAYLOADS.contains(&key.as_str()) => (key.clone(), Value::Array(Vec::new())),
        Value::Object(_) if PAYLOADS.contains(&key.as_str()) => (key.clone(), JsonObject::new().into()),
        _ => (key.clone(), value.clone()),
    };
    fields.iter().map(emptied).collect()
}

/// A null may go: it says nothing, and some clients reject a whole list for one.
fn survives(original: &Value, kept: Option<&Value>) -> bool {
    match (original, kept) {
        (Value::Object(original), Some(Value::Object(kept))) => {
            original.iter().all(|(key, value)| survives(value, kept.get(key)))
        }
        (Value::Array(original), Some(Value::Array(kept))) => {
            original.len() == kept.len() && original.iter().zip(kept).all(|(value, kept)| survives(value, Some(kept)))
        }
        _ => original.is_null() || Some(original) == kept,
    }
}

/// All the fields of something that [`carry`] read.
pub(crate) fn fields_of(typed: &impl Serialize) -> serde_json::Result<Value> {
    let mut fields = convert(typed)?;
    put_back(&mut fields);
    Ok(fields)
}

/// The message as its client must see it, or `None` if it needs no change.
pub(crate) fn restore(message: &[u8]) -> Option<Vec<u8>> {
    static MARKS: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(MARK));
    MARKS.find(message)?;
    let mut message: JsonObject = serde_json::from_slice(message).ok()?;
    if let Some(Value::Object(result)) = message.get_mut("result") {
        let lists = ["tools", "prompts", "resources", "resourceTemplates"];
        let lists = result.iter_mut().filter(|(key, _)| lists.contains(&key.as_str()));
        lists.filter_map(|(_, items)| items.as_array_mut()).flatten().for_each(put_back);
    }
    message.get_mut("result").into_iter().for_each(put_back);
    if message.contains_key("id")
        && let Some(Value::Object(params)) = message.get_mut("params")
    {
        take_mark(params, &["progressToken"]);
    }
    serde_json::to_vec(&message).ok()
}

fn put_back(object: &mut Value) {
    if let Value::Object(fields) = object
        && let Some(Value::Object(carried)) = take_mark(fields, &[])
    {
        fields.extend(carried);
    }
}

/// If there is a mark, it leaves `_meta` along with `companions`.
fn take_mark(fields: &mut JsonObject, companions: &[&str]) -> Option<Value> {
    let meta = fields.get_mut("_meta")?.as_object_mut()?;
    let mark = meta.shift_remove(MARK)?;
    meta.retain(|key, _| !companions.contains(&key.as_str()));
    if meta.is_empty() {
        fields.shift_remove("_meta");
    }
    Some(mark)
}
