//! Masks any JSON value, and leaves media whole. Strings and keys are masked, and so are numbers, which become strings.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};

use super::kind::PiiKind;
use super::label::Label;
use super::text::{number_kind, redact_labelled, redact_text};
use crate::wire::{JsonRef, JsonWriter, Kind};

pub(super) fn redact_value(value: JsonRef<'_>, label: Label, out: &mut JsonWriter) {
    match value.kind() {
        Kind::String => match redact_labelled(&value.as_text().unwrap_or_default(), label) {
            Cow::Owned(masked) => out.text(&masked),
            Cow::Borrowed(_) => out.value(value),
        },
        Kind::Number => match number_kind(value.spelling(), label) {
            Some(kind) => out.text(kind.mask()),
            None => out.value(value),
        },
        Kind::Array => out.array(|out| value.items().for_each(|item| redact_value(item, label, out))),
        Kind::Object => {
            let holder = Holder::of(value);
            redact_members(value.members(), out, |key, member, out| redact_member(&holder, key, member, label, out));
        }
        Kind::Null | Kind::Bool => out.value(value),
    }
}

/// Writes an object with its keys masked. `write` gets each key as it was, and writes the member's value.
pub(super) fn redact_members<'a>(
    members: impl Iterator<Item = (JsonRef<'a>, JsonRef<'a>)>,
    out: &mut JsonWriter,
    mut write: impl FnMut(&str, JsonRef<'a>, &mut JsonWriter),
) {
    let mut keys = MaskedKeys::default();
    out.object(|out| {
        for (key, value) in members {
            let key = key.as_text().unwrap_or_default();
            write(&key, value, out.key(&keys.unique(redact_text(&key))));
        }
    });
}

/// Numbers the masked keys of one object where they would collide, so that no entry is lost.
#[derive(Default)]
struct MaskedKeys {
    hasher: RandomState,
    /// Hashes, because an object may have millions of keys. A false match only adds a number.
    taken: HashSet<u64>,
    collisions: usize,
}

impl MaskedKeys {
    fn unique<'a>(&mut self, key: Cow<'a, str>) -> Cow<'a, str> {
        let mut unique = key.clone();
        while key.contains("[REDACTED:") && !self.taken.insert(self.hasher.hash_one(&unique)) {
            self.collisions += 1;
            unique = format!("{key} #{}", self.collisions + 1).into();
        }
        unique
    }
}

/// What an object says about the `data` or `blob` in it.
pub(super) struct Holder {
    is_media: bool,
    is_resource: bool,
    is_media_file: bool,
}

impl Holder {
    /// Looked up only when it is needed, since that takes another pass over the object.
    pub(super) fn of(object: JsonRef<'_>) -> LazyCell<Self, impl FnOnce() -> Self> {
        LazyCell::new(move || {
            let field = |key| object.get(key).and_then(JsonRef::as_text).unwrap_or_default();
            let mime_type = field("mimeType");
            Self {
                is_media: matches!(&*field("type"), "image" | "audio"),
                is_resource: object.get("uri").is_some(),
                is_media_file: ["image/", "audio/", "video/", "application/pdf"]
                    .iter()
                    .any(|it| mime_type.starts_with(it)),
            }
        })
    }
}

pub(super) fn redact_member(
    holder: &LazyCell<Holder, impl FnOnce() -> Holder>,
    key: &str,
    value: JsonRef<'_>,
    label: Label,
    out: &mut JsonWriter,
) {
    let text = matches!(key, "data" | "blob" | "uri" | "url").then(|| value.as_text()).flatten();
    match (key, text) {
        ("data", Some(data)) if holder.is_media && is_base64(&data) => out.value(value),
        ("blob", Some(blob)) if holder.is_resource && is_base64(&blob) => {
            match Some(&blob).filter(|_| !holder.is_media_file).and_then(|blob| redact_blob(blob)) {
                Some(masked) => out.text(&masked),
                None => out.value(value),
            }
        }
        ("uri" | "url", Some(uri)) => out.text(&redact_uri(&uri)),
        _ => redact_value(value, Label::ending(key, label), out),
    }
}

/// Clients parse these, and brackets are not allowed everywhere in one.
fn redact_uri(uri: &str) -> Cow<'_, str> {
    let Cow::Owned(masked) = redact_text(uri) else { return uri.into() };
    let without_brackets = |kind: PiiKind| kind.mask().trim_matches(['[', ']']).replace(':', "-");
    PiiKind::ALL.into_iter().fold(masked, |uri, kind| uri.replace(kind.mask(), &without_brackets(kind))).into()
}

fn is_base64(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=\r\n".contains(&byte))
}

/// `None` if the blob is binary or has nothing to mask. Bytes that are not UTF-8 stay as they are.
fn redact_blob(blob: &str) -> Option<String> {
    let bytes = STANDARD_PAD_INDIFFERENT.decode(blob.replace(['\r', '\n'], "")).ok()?;
    if bytes.contains(&0) {
        return None;
    }
    let mut masked = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        masked.extend_from_slice(redact_text(chunk.valid()).as_bytes());
        masked.extend_from_slice(chunk.invalid());
    }
    (masked != bytes).then(|| STANDARD.encode(masked))
}
