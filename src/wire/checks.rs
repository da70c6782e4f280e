//! What must hold for any bytes at all. The fuzzers and the property tests call these.
#![allow(clippy::unwrap_used, reason = "a failed check is meant to panic")]

use futures::executor::block_on;
use serde_json::Value;
use sse_stream::Sse;

use super::{Collector, EventReader, Json, JsonRef, Key, Kind, LineReader, Message, Sender, Unreadable};
use crate::decision::canonical::Sorted;
use crate::support::budget::FROM_CLIENTS;

/// Our reader and serde_json agree on what is valid and on what it says, apart from half pairs and private keys.
pub fn check_frame(data: &[u8]) {
    let (ours, message) = (Json::parse(data), Message::read_now(data.to_vec().into(), Sender::Client));
    let is_not_json = |problem| matches!(problem, Unreadable::NotJson | Unreadable::TooDeep);
    assert_eq!(ours.is_err(), message.as_ref().is_err_and(|garbled| is_not_json(garbled.problem)));
    let _ = Message::read_now(data.to_vec().into(), Sender::Upstream);
    let Ok(ours) = ours else {
        // A private key makes serde_json stricter, never more lenient.
        return assert!(serde_json::from_slice::<Value>(data).is_err());
    };
    let settled = ours.clone().settle(&FROM_CLIENTS);
    if settled.canonical.view().spelling().contains("$serde_json::private::") || has_private_key(ours.view()) {
        return;
    }
    let reference = serde_json::from_slice::<Value>(data).unwrap_or_else(|_| {
        let replaced = |text: &[u8]| memchr::memmem::find_iter(text, br"\ufffd").count();
        assert!(replaced(ours.view().bytes()) > replaced(data), "only half a pair may be valid for us alone");
        serde_json::from_slice(ours.view().bytes()).unwrap()
    });
    assert!(!ours.view().bytes().iter().any(|byte| b"\r\n".contains(byte)));
    assert_eq!(settled.canonical.view().spelling(), serde_json::to_string(&Sorted(&reference)).unwrap());
    assert_eq!(ours.view().without_repeats().view().spelling(), reference.to_string());
    assert_eq!(built(settled.json.view()).to_string(), reference.to_string());
    assert_eq!(settled.json.view().scalars().count(), scalars_in(&reference));
    match message {
        Ok(message) => check_message(message, &reference),
        Err(_) if settled.json == ours => {
            assert!(Message::read_now(reference.to_string().into_bytes().into(), Sender::Client).is_err())
        }
        // A repeated member of the frame is refused.
        Err(_) => {}
    }
}

/// Even one that a later repeat of its key hides.
fn has_private_key(value: JsonRef<'_>) -> bool {
    let is_private = |key: JsonRef<'_>| key.as_text().unwrap().starts_with("$serde_json::private::");
    value.members().any(|(key, value)| is_private(key) || has_private_key(value)) || value.items().any(has_private_key)
}

/// The value as our own views show it. It must have no repeated key.
fn built(value: JsonRef<'_>) -> Value {
    match value.kind() {
        Kind::Object => {
            let object: Value = value.members().map(|(key, value)| (key.as_text().unwrap(), built(value))).collect();
            assert_eq!(object.as_object().unwrap().len(), value.members().count());
            object
        }
        Kind::Array => value.items().map(built).collect(),
        Kind::String => value.as_text().into(),
        Kind::Bool | Kind::Null => value.as_bool().into(),
        Kind::Number => value.typed().unwrap(),
    }
}

fn scalars_in(value: &Value) -> usize {
    match value {
        Value::Object(members) => members.values().map(scalars_in).sum(),
        Value::Array(items) => items.iter().map(scalars_in).sum(),
        _ => 1,
    }
}

/// What is passed on says what came.
fn check_message(message: Message, reference: &Value) {
    let body = match &message {
        Message::Request { .. } | Message::Notification { .. } => "params",
        Message::Reply { answer: Ok(_), .. } => "result",
        Message::Reply { answer: Err(_), .. } => "error",
    };
    let relayed: Value = serde_json::from_slice(&message.encode().into_vec()).unwrap();
    assert_eq!((&relayed["jsonrpc"], &relayed["method"]), (&reference["jsonrpc"], &reference["method"]));
    assert_eq!((relayed["id"].as_str(), relayed["id"].as_f64()), (reference["id"].as_str(), reference["id"].as_f64()));
    let mut expected = without_known_nulls(&reference[body], Key::in_body);
    if let Some(meta) = expected.get_mut("_meta").filter(|meta| meta.is_object()) {
        *meta = without_known_nulls(meta, Key::in_meta);
    }
    expected.as_object_mut().unwrap().retain(|key, value| key != "_meta" || *value != serde_json::json!({}));
    if body == "error" {
        expected["code"] = expected["code"].as_i64().into();
    }
    assert_eq!(relayed[body], expected);
}

fn without_known_nulls(object: &Value, key_named: fn(&str) -> Option<Key>) -> Value {
    let members = object.as_object().into_iter().flatten();
    let kept = members.filter(|(key, value)| !value.is_null() || key_named(key).is_none_or(Key::may_be_null));
    kept.map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// However a stream is cut into pieces, its events are those of the HTML standard, and its lines are its lines.
/// The first byte chooses the size of the pieces.
pub fn check_streams(data: &[u8]) {
    const LIMIT: usize = 40;
    let Some((size, stream)) = data.split_first() else { return };
    let size = usize::from(*size) + 1;

    let (mut reader, mut events) = (EventReader::new(Collector::for_upstream(stream.len())), Vec::new());
    for mut piece in stream.chunks(size) {
        while let Some(event) = block_on(reader.next(&mut piece)).unwrap() {
            events.push((event.head, event.data.bytes));
        }
    }
    assert_eq!(events, plain_events(stream));

    let pieces = futures::stream::iter(stream.chunks(size).map(std::io::Result::Ok));
    let mut reader = LineReader::new(tokio_util::io::StreamReader::new(pieces), Collector::for_upstream(LIMIT));
    let lines = std::iter::from_fn(|| block_on(reader.next())).map(|line| line.ok().map(|line| line.bytes));
    let expected = stream.split(|byte| *byte == b'\n').filter_map(|line| {
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
        if line.len() > LIMIT { Some(None) } else { (!text.is_empty()).then(|| Some(text.to_vec())) }
    });
    assert_eq!(Vec::from_iter(lines), Vec::from_iter(expected));
}

/// The same rules, on a stream that is all there.
fn plain_events(stream: &[u8]) -> Vec<(Sse, Vec<u8>)> {
    let stream = regex::bytes::Regex::new("\r\n?").unwrap().replace_all(stream, b"\n");
    let (mut events, mut head, mut data) = (Vec::new(), Sse::default(), Vec::new());
    for line in stream.split_inclusive(|byte| *byte == b'\n').filter_map(|line| line.strip_suffix(b"\n")) {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let mut parts = line.splitn(2, |byte| *byte == b':');
        let (name, value) = (parts.next().unwrap(), parts.next().unwrap_or_default());
        let value = value.strip_prefix(b" ").unwrap_or(value);
        let text = String::from_utf8_lossy(value).into_owned();
        match name {
            _ if line.is_empty() => events.push((std::mem::take(&mut head), std::mem::take(&mut data).join(&b'\n'))),
            b"data" => data.push(value),
            b"event" => head.event = Some(text),
            b"id" if !value.contains(&0) => head.id = Some(text),
            b"retry" if value.iter().all(u8::is_ascii_digit) => head.retry = text.parse().ok().or(head.retry),
            _ => {}
        }
    }
    events.retain(|(head, data)| *head != Sse::default() || !data.is_empty());
    events
}
