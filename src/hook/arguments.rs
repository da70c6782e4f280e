//! The copy of a call's arguments that core, approvers and the audit file see: masked and bounded.

use std::borrow::Cow;
use std::io;

use rmcp::model::JsonObject;
use serde::Serialize;
use serde_json::Value;
use url::Url;

use crate::support::secret::is_secret_name;
use crate::support::text::clip;

const MAX_BYTES: usize = 32 << 10;
/// A list of holds nests the copy further, and must stay within every reader's limit.
const MAX_DEPTH: usize = 48;
/// Room for a note that says what was left out.
const NOTE_BYTES: usize = 64;
const MASK: &str = "***";
/// serde_json gives an object's first key a meaning of its own if it starts so, and sorting can put it first.
const RESERVED_KEY: &str = "$serde_json::private::";

#[derive(Default)]
pub(super) struct ArgumentsCopy {
    pub value: Value,
    pub masked: bool,
    pub shortened: bool,
}

/// The bytes that a part may take. `None` once it is known to fit.
type Room = Option<usize>;

impl ArgumentsCopy {
    pub(super) fn of(arguments: &JsonObject) -> Self {
        let mut copy = Self::default();
        copy.value = copy.object(arguments, tight(arguments, Some(MAX_BYTES)), 0);
        copy
    }

    fn any(&mut self, value: &Value, room: Room, depth: usize) -> Value {
        match (value, tight(value, room)) {
            (Value::Object(_) | Value::Array(_), room)
                if depth >= MAX_DEPTH || room.is_some_and(|room| room < 2 * NOTE_BYTES) =>
            {
                self.note("left out")
            }
            (Value::Object(fields), room) => self.object(fields, room, depth + 1),
            (Value::Array(items), room) => self.array(items, room, depth + 1),
            (Value::String(text), room) => match (self.without_password(text), room) {
                (text, Some(room)) => self.text(&text, room),
                (text, None) => text.into(),
            },
            (_, Some(_)) => self.note("left out"),
            // reeflex-core would keep `1e999` as `Infinity`, and no list of its holds would be JSON again.
            (Value::Number(number), None) if number.as_f64().is_none() => number.as_str().into(),
            (scalar, None) => scalar.clone(),
        }
    }

    /// Small fields are served first, so that padding in one cannot push another out of sight.
    fn object(&mut self, fields: &JsonObject, mut room: Room, depth: usize) -> Value {
        let mut waiting: Vec<_> = fields.iter().collect();
        if let Some(room) = &mut room {
            waiting.sort_by_cached_key(|field| (size(field, MAX_BYTES), field.0));
            *room = room.saturating_sub(NOTE_BYTES);
        }
        // Headers and variables often come as `{"name": "Authorization", "value": …}`.
        let names_a_secret = |label| fields.get(label).and_then(Value::as_str).is_some_and(is_secret_name);
        let mut copy = JsonObject::new();
        for (served, (key, value)) in waiting.into_iter().enumerate() {
            let key_bytes = room.map_or(0, |_| size(key, MAX_BYTES) + 2);
            if room.is_some_and(|room| room < key_bytes + NOTE_BYTES) {
                copy.insert("…".into(), self.note(&format!("{} more keys", fields.len() - served)));
                break;
            }
            let share = room.map(|room| ((room - key_bytes) / (fields.len() - served).min(64)).max(NOTE_BYTES));
            let is_secret = is_secret_name(key) || key == "value" && (names_a_secret("name") || names_a_secret("key"));
            let value = if is_secret && !matches!(value, Value::Null | Value::Bool(_)) {
                self.masked = true;
                MASK.into()
            } else {
                self.any(value, share, depth)
            };
            room = room.map(|room| room.saturating_sub(key_bytes + size(&value, MAX_BYTES)));
            copy.insert(if key.starts_with(RESERVED_KEY) { format!(" {key}") } else { key.clone() }, value);
        }
        copy.sort_keys();
        copy.into()
    }

    fn array(&mut self, items: &[Value], room: Room, depth: usize) -> Value {
        let mut room = room.map(|room| room.saturating_sub(NOTE_BYTES));
        let mut copy = Vec::new();
        for (served, item) in items.iter().enumerate() {
            if room.is_some_and(|room| room <= NOTE_BYTES) {
                copy.push(self.note(&format!("{} more items", items.len() - served)));
                break;
            }
            let item = self.any(item, room.map(|room| (room / (items.len() - served).min(4)).max(NOTE_BYTES)), depth);
            room = room.map(|room| room.saturating_sub(size(&item, MAX_BYTES) + 1));
            copy.push(item);
        }
        copy.into()
    }

    /// Only a text that is one URL counts, so that no statement can be made to hide a part of itself.
    fn without_password<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let is_url = text.len() <= MAX_BYTES && text.contains('@') && !text.contains(char::is_whitespace);
        let url = is_url.then(|| Url::parse(text).ok()).flatten();
        let login = url.and_then(|url| Some(format!(":{}@", url.password()?)));
        let Some(login) = login.filter(|login| text.contains(login)) else { return text.into() };
        self.masked = true;
        text.replacen(&login, &format!(":{MASK}@"), 1).into()
    }

    /// Keeps both ends, since a statement's worst part may come last.
    fn text(&mut self, text: &str, room: usize) -> Value {
        self.shortened = true;
        let mut each_end = room.saturating_sub(NOTE_BYTES) / 2;
        loop {
            let (head, tail) =
                (clip(text, each_end), &text[text.ceil_char_boundary(text.len().saturating_sub(each_end))..]);
            let kept = format!("{head}[shortened: {} bytes in all]{tail}", text.len());
            // Escapes can make the JSON longer than the text.
            if each_end == 0 || size(&kept, room) <= room {
                return kept.into();
            }
            each_end /= 2;
        }
    }

    fn note(&mut self, what: &str) -> Value {
        self.shortened = true;
        format!("[shortened: {what}]").into()
    }
}

/// `room`, unless the value fits in it.
fn tight(value: &impl Serialize, room: Room) -> Room {
    room.filter(|room| size(value, *room) > *room)
}

/// The length of a value's JSON, counted no further than just past `enough`.
fn size(value: &impl Serialize, enough: usize) -> usize {
    struct Counter(usize, usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            if self.0 > self.1 { Err(io::ErrorKind::Other.into()) } else { Ok(bytes.len()) }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0, enough);
    let _ = serde_json::to_writer(&mut counter, value);
    counter.0
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn copy_of(arguments: &Value) -> ArgumentsCopy {
        ArgumentsCopy::of(arguments.as_object().unwrap())
    }

    #[test]
    fn small_arguments_are_copied_whole_and_sorted() {
        let copy = copy_of(&json!({"b": [{"z": 1, "max_tokens": 2}], "a": "x"}));
        assert_eq!(copy.value.to_string(), r#"{"a":"x","b":[{"max_tokens":2,"z":1}]}"#);
        assert!(!copy.masked && !copy.shortened);
    }

    #[test]
    fn padding_of_any_shape_is_cut_and_hides_nothing_beside_it() {
        let many_keys: Value =
            (0..20_000).map(|number| (format!("key{number}"), Value::from("\u{1}".repeat(50)))).collect();
        let deep = (0..120).fold(json!(1), |inner, _| json!([inner]));
        let long_key = json!({"k".repeat(100_000): 1});
        let paddings = [
            json!("\u{1}é".repeat(100_000)),
            json!(vec![7; 100_000]),
            json!(vec![vec!["x".repeat(500); 40]; 40]),
            many_keys,
            deep,
            long_key,
        ];
        for padding in paddings {
            let copy = copy_of(&json!({"a": padding, "b": padding, "sql": "DROP TABLE t", "token": "hush"}));
            assert!(copy.shortened && copy.masked);
            assert!(copy.value.to_string().len() <= MAX_BYTES);
            assert_eq!((&copy.value["sql"], &copy.value["token"]), (&json!("DROP TABLE t"), &json!(MASK)));
        }
    }
}
