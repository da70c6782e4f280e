//! Gathers what each finder has found in a text, and puts masks in its place.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Map, Value};

use super::{escapes, private_keys, tokens, url_passwords};
use crate::support::text::clip;

pub(crate) const MASK: &str = "***";
/// No shorter text can hold a secret: this is the length of `a://:b@c`.
const SHORTEST_TEXT: usize = 8;
/// How far past the end of an excerpt we look for the rest of a secret.
const LOOK_AHEAD: usize = 16 << 10;

/// `text` without its tokens, private keys and passwords of URLs. Each keeps its prefix, as in `ghp_***`.
pub(crate) fn masked(text: &str) -> Cow<'_, str> {
    replaced(text, hidden_parts(text))
}

/// The first `max_bytes` of `text`, masked. Cutting first would leave half of a secret unrecognised.
pub(crate) fn excerpt(text: &str, max_bytes: usize) -> Cow<'_, str> {
    replaced(clip(text, max_bytes), hidden_parts(clip(text, max_bytes.saturating_add(LOOK_AHEAD))))
}

/// Whether `text` holds a token, a key id or a private key.
///
/// A URL's password does not count, since most are like that of `postgres://postgres:postgres@localhost`.
pub(crate) fn holds_secret(text: &str) -> bool {
    let holds_token = |text: &str| tokens::find(text).any(|part| !tokens::is_public(&text[part]));
    let holds_key = |text: &str| !private_keys::find(text).is_empty();
    text.len() >= SHORTEST_TEXT
        && (holds_token(text)
            || escapes::decoded(text).map_or_else(|| holds_key(text), |plain| holds_token(&plain) || holds_key(&plain)))
}

/// Masks can make two keys alike, and one member would then hide the other. So a key that `object` has gets a number.
pub(crate) fn unused_key(mut key: String, object: &Map<String, Value>) -> String {
    while object.contains_key(&key) {
        key = format!("{key} ({})", object.len());
    }
    key
}

/// In no order, and they may overlap.
fn hidden_parts(text: &str) -> Vec<Range<usize>> {
    if text.len() < SHORTEST_TEXT {
        return Vec::new();
    }
    // What looks like an escape may be none, as in `C:\npm_…`, so both readings are searched.
    let mut parts = words(text);
    match escapes::decoded(text) {
        Some(plain) => parts.extend(escapes::in_original(text, [words(&plain), private_keys::find(&plain)].concat())),
        None => parts.extend(private_keys::find(text)),
    }
    parts.into_iter().flat_map(|part| around_comment_marks(text.as_bytes(), part)).collect()
}

fn words(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    tokens::find(text).for_each(|token| found.push(token));
    url_passwords::find(text).for_each(|password| found.push(password));
    found
}

/// Splits a part at the marks of SQL's comments. A mask over `--` would make a WHERE after it seem to count.
fn around_comment_marks(text: &[u8], part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_mark = move |at: &usize| {
        let is_beside = |byte: u8| [at.wrapping_sub(1), at + 1].iter().any(|side| text.get(*side) == Some(&byte));
        text[*at] == b'-' && is_beside(b'-') || text[*at] == b'/' && is_beside(b'*')
    };
    let (mut start, end) = (part.start, part.end);
    let pieces = part.filter(is_mark).chain([end]).map(move |mark| std::mem::replace(&mut start, mark + 1)..mark);
    pieces.filter(|piece| !piece.is_empty())
}

fn replaced(text: &str, mut parts: Vec<Range<usize>>) -> Cow<'_, str> {
    parts.retain(|part| part.start < text.len());
    if parts.is_empty() {
        return Cow::Borrowed(text);
    }
    parts.sort_unstable_by_key(|part| part.start);
    let (mut copy, mut done) = (String::new(), 0);
    for part in parts {
        if part.start >= done {
            copy.extend([&text[done..part.start], MASK]);
        }
        done = done.max(part.end).min(text.len());
    }
    Cow::Owned(copy + &text[done..])
}
