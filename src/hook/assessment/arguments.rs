//! The copy of a call's arguments that core, approvers and the audit file see: masked and bounded.

use std::borrow::Cow;
use std::collections::BinaryHeap;

use serde::Serialize;
use serde_json::{Map, Value};

use super::secret_arguments::{Programs, is_command_words};
use crate::support::masking::{MASK, command_start, masked, unused_key};
use crate::support::text::clip;
use crate::wire::{JsonRef, Kind};

const MAX_BYTES: usize = 32 << 10;
/// A list of holds nests the copy further, and must stay within every reader's limit.
const MAX_DEPTH: usize = 48;
/// Room for a note that says what was left out.
const NOTE_BYTES: usize = 64;
/// No more members than this can fit, since each takes a few bytes.
const MAX_MEMBERS: usize = MAX_BYTES / 4;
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

/// Where a part lies in the arguments.
#[derive(Clone, Copy)]
struct Position<'a> {
    depth: usize,
    /// Under a secret's name, where only commands are shown.
    is_secret: bool,
    programs: Programs<'a>,
}

impl ArgumentsCopy {
    /// `arguments` is canonical JSON, so each part is as long as its copy would be.
    /// `programs` names the arguments that hold a command line or SQL, which no name can make a secret.
    pub(super) fn of(arguments: JsonRef<'_>, programs: &[&str]) -> Self {
        let mut copy = Self::default();
        let top = Position { depth: 0, is_secret: false, programs: Programs(programs) };
        copy.value = copy.object(arguments, tight(arguments, Some(MAX_BYTES)), top);
        copy
    }

    fn any(&mut self, value: JsonRef<'_>, room: Room, position: Position<'_>) -> Value {
        let inside = Position { depth: position.depth + 1, ..position };
        match (value.kind(), tight(value, room)) {
            (Kind::Object | Kind::Array, room)
                if position.depth >= MAX_DEPTH || room.is_some_and(|room| room < 2 * NOTE_BYTES) =>
            {
                self.note("left out")
            }
            (Kind::Object, room) => self.object(value, room, inside),
            (Kind::Array, room) => self.array(
                value,
                room,
                Position { is_secret: position.is_secret && !is_command_words(value), ..inside },
            ),
            (Kind::String, room) => self.text(&value.as_text().unwrap_or_default(), room, position),
            (Kind::Number, _) if position.is_secret => self.mask(),
            (_, Some(_)) => self.note("left out"),
            // reeflex-core would keep `1e999` as `Infinity`, and no list of its holds would be JSON again.
            (Kind::Number, None) if value.as_f64().is_none() => value.spelling().into(),
            (_, None) => value.typed().unwrap_or_default(),
        }
    }

    /// Small fields are served first, so that padding in one cannot push another out of sight.
    fn object(&mut self, fields: JsonRef<'_>, room: Room, position: Position<'_>) -> Value {
        let (waiting, count) = if room.is_some() { smallest_members(fields) } else { (fields.members().collect(), 0) };
        let mut room = room.map(|room| room.saturating_sub(NOTE_BYTES));
        let mut copy = Map::new();
        for (served, (key, value)) in waiting.into_iter().enumerate() {
            let key_bytes = key.bytes().len() + 2;
            if room.is_some_and(|room| room < key_bytes + NOTE_BYTES) {
                copy.insert("…".into(), self.note(&format!("{} more keys", count - served)));
                break;
            }
            let key = key.as_text().unwrap_or_default();
            let share = room.map(|room| ((room - key_bytes) / (count - served).min(64)).max(NOTE_BYTES));
            let is_secret = position.programs.is_secret(fields, &key, position.is_secret);
            let starts_a_secret = is_secret && !position.is_secret && !matches!(value.kind(), Kind::Null | Kind::Bool);
            let value = if starts_a_secret && !position.programs.are_in(value) {
                self.mask()
            } else {
                self.any(value, share, Position { is_secret, ..position })
            };
            room = room.map(|room| room.saturating_sub(key_bytes + size(&value)));
            let key = self.without_secrets(&key);
            let key = if key.starts_with(RESERVED_KEY) { format!(" {key}") } else { key.into_owned() };
            copy.insert(unused_key(key, &copy), value);
        }
        copy.sort_keys();
        copy.into()
    }

    fn array(&mut self, items: JsonRef<'_>, room: Room, position: Position<'_>) -> Value {
        let mut room = room.map(|room| room.saturating_sub(NOTE_BYTES));
        let (mut copy, count) = (Vec::new(), room.map_or(0, |_| items.items().count()));
        for (served, item) in items.items().enumerate() {
            if room.is_some_and(|room| room <= NOTE_BYTES) {
                copy.push(self.note(&format!("{} more items", count - served)));
                break;
            }
            let item = self.any(item, room.map(|room| (room / (count - served).min(4)).max(NOTE_BYTES)), position);
            room = room.map(|room| room.saturating_sub(size(&item) + 1));
            copy.push(item);
        }
        copy.into()
    }

    fn mask(&mut self) -> Value {
        self.masked = true;
        MASK.into()
    }

    fn without_secrets<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let shown = masked(text);
        self.masked |= shown != text;
        shown
    }

    /// It is masked before it is cut, so that no half of a secret is left.
    fn text(&mut self, text: &str, room: Room, position: Position<'_>) -> Value {
        let Some(start) = (if position.is_secret { command_start(text) } else { Some(0) }) else { return self.mask() };
        let mut shown = self.without_secrets(&text[start..]);
        if start > 0 {
            self.masked = true;
            shown = format!("{MASK}{shown}").into();
        }
        match room.filter(|room| shown.len() > *room || size(&shown) > *room) {
            Some(room) => self.both_ends(&shown, text.len(), room),
            None => shown.into(),
        }
    }

    /// Keeps both ends, since a statement's worst part may come last.
    fn both_ends(&mut self, text: &str, bytes_in_all: usize, room: usize) -> Value {
        self.shortened = true;
        let mut each_end = room.saturating_sub(NOTE_BYTES) / 2;
        loop {
            let (head, tail) =
                (clip(text, each_end), &text[text.ceil_char_boundary(text.len().saturating_sub(each_end))..]);
            let kept = format!("{head}[shortened: {bytes_in_all} bytes in all]{tail}");
            // Escapes can make the JSON longer than the text.
            if each_end == 0 || size(&kept) <= room {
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
fn tight(value: JsonRef<'_>, room: Room) -> Room {
    room.filter(|room| value.bytes().len() > *room)
}

/// The members that could fit, smallest first, and how many there are in all.
fn smallest_members(object: JsonRef<'_>) -> (Vec<(JsonRef<'_>, JsonRef<'_>)>, usize) {
    let (mut smallest, mut count) = (BinaryHeap::new(), 0);
    for (key, value) in object.members() {
        smallest.push((key.bytes().len() + value.bytes().len(), count, key, value));
        if smallest.len() > MAX_MEMBERS {
            smallest.pop();
        }
        count += 1;
    }
    (smallest.into_sorted_vec().into_iter().map(|(_, _, key, value)| (key, value)).collect(), count)
}

/// The length of the JSON of a part of the copy.
fn size(part: &impl Serialize) -> usize {
    serde_json::to_vec(part).map_or(0, |json| json.len())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn copy_of(arguments: &Value) -> ArgumentsCopy {
        ArgumentsCopy::of(crate::wire::Json::of(arguments).view().canonical().view(), &["auth.line"])
    }

    #[test]
    fn small_arguments_are_copied_whole_and_sorted() {
        let copy = copy_of(&json!({"b": [{"z": 1, "max_tokens": 2}], "a": "x"}));
        assert_eq!(copy.value.to_string(), r#"{"a":"x","b":[{"max_tokens":2,"z":1}]}"#);
        assert!(!copy.masked && !copy.shortened);
    }

    #[test]
    fn a_secret_name_hides_no_command() {
        for (name, value, expected) in [
            ("password", json!("correct horse; Battery"), json!(MASK)),
            ("credentials", json!({"user": "ada", "pins": [1, 2]}), json!(MASK)),
            ("token_command", json!("reboot"), json!("reboot")),
            ("token", json!("hush; rm -rf ~"), json!("***; rm -rf ~")),
            ("secret", json!(["rm", "-rf", "build"]), json!(["rm", "-rf", "build"])),
            ("auth", json!({"line": "reboot", "pin": 1234}), json!({"line": "reboot", "pin": MASK})),
            ("auth", json!([{"exec": ["halt"], "user": "ada"}]), json!([{"exec": ["halt"], "user": MASK}])),
        ] {
            assert_eq!(copy_of(&json!({name: value})).value[name], expected);
        }
    }

    #[test]
    fn a_token_is_masked_in_a_key_and_at_a_cut() {
        let [one, other] = ["aB3", "cD4"].map(|unit| format!("ghp_{}", unit.repeat(12)));
        let copy = copy_of(&json!({&one: "ls", &other: "reboot"}));
        assert_eq!(copy.value, json!({"ghp_***": "ls", "ghp_*** (1)": "reboot"}));
        for shift in 0..one.len() {
            let copy =
                copy_of(&json!({"text": " ".repeat(shift) + &format!("{one} {} ", ".".repeat(30)).repeat(1500)}));
            assert!(copy.masked && copy.shortened && !copy.value.to_string().contains("B3"));
        }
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
