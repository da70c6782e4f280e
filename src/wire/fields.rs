//! The params or the result of a message.
//!
//! The members that have a [`Key`] are set apart when the message is read, so that reading or changing one takes no
//! time, however large the message is. The others stay as the runs of bytes that they came in.

use std::borrow::Cow;
use std::ops::Range;

use bytes::Bytes;
use serde::Serialize;

use super::json::scan;
use super::{Encoded, Json, JsonRef, Key, Kind, Unreadable};
use crate::support::limits;

/// More runs than this are joined, which only a message that repeats its keys needs.
const MOST_RUNS: usize = 16;

/// If a key was repeated, only its last value is here. So the value that we route by is the one that we pass on.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fields {
    known: Vec<(Key, Json)>,
    /// A `_meta` that is not an object stays among the known members.
    meta: Option<Box<Fields>>,
    /// Each holds whole members, with commas between them.
    others: Vec<Bytes>,
}

impl Fields {
    pub(crate) const fn new() -> Self {
        Self { known: Vec::new(), meta: None, others: Vec::new() }
    }

    /// `None` for anything but an object.
    pub(crate) fn of(object: &Json) -> Option<Self> {
        Self::scan(&object.0, 0, 0).ok().map(|(fields, _)| fields)
    }

    /// Reads the object at `at`, which lies `depth` deep in `text`. Also returns the offset after it.
    pub(super) fn scan(text: &Bytes, at: usize, depth: usize) -> Result<(Self, usize), Unreadable> {
        Self::scan_with(Key::in_body, text, at, depth)
    }

    fn scan_with(
        key_named: fn(&str) -> Option<Key>,
        text: &Bytes,
        at: usize,
        depth: usize,
    ) -> Result<(Self, usize), Unreadable> {
        let (mut fields, mut runs, mut is_in_run) = (Self::new(), Vec::<Range<u32>>::new(), false);
        let end = scan::object(text, at, |name, start| {
            let key = JsonRef(&text[name.clone()]).as_text().and_then(|name| key_named(&name));
            let continues_run = std::mem::replace(&mut is_in_run, key.is_none());
            if let Some(key) = key {
                fields.remove(key);
            }
            if key == Some(Key::Meta) && text.get(start) == Some(&b'{') {
                let (meta, end) = Self::scan_with(Key::in_meta, text, start, depth + 1)?;
                fields.meta = Some(Box::new(meta));
                return Ok(end);
            }
            let end = scan::value(text, start, depth + 1)?;
            match (key, runs.last_mut()) {
                (Some(key), _) if JsonRef(&text[start..end]).is(Kind::Null) && !key.may_be_null() => {}
                (Some(key), _) => fields.known.push((key, Json(part(text, start..end)))),
                (None, Some(run)) if continues_run => run.end = end as u32,
                (None, _) => runs.push(name.start as u32..end as u32),
            }
            Ok(end)
        })?;
        let runs = runs.into_iter().map(|run| run.start as usize..run.end as usize);
        fields.others =
            if runs.len() > MOST_RUNS { vec![joined(text, runs)] } else { runs.map(|run| part(text, run)).collect() };
        Ok((fields, end))
    }

    pub(crate) fn get(&self, key: Key) -> Option<&Json> {
        self.known.iter().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    pub(crate) fn view(&self, key: Key) -> Option<JsonRef<'_>> {
        self.get(key).map(Json::view)
    }

    pub(crate) fn text(&self, key: Key) -> Option<Cow<'_, str>> {
        self.view(key)?.as_text()
    }

    pub(crate) fn has(&self, key: Key) -> bool {
        self.get(key).is_some()
    }

    pub(crate) fn has_a(&self, key: Key, kind: Kind) -> bool {
        self.view(key).is_some_and(|value| value.is(kind))
    }

    pub(crate) fn may_have_a(&self, key: Key, kind: Kind) -> bool {
        self.view(key).is_none_or(|value| value.is(kind))
    }

    /// The id of the legacy task that this message belongs to.
    pub(crate) fn related_task(&self) -> Option<Cow<'_, str>> {
        self.meta().view(Key::RelatedTask)?.get("taskId")?.as_text()
    }

    /// Sets a member, or with `None` removes it.
    pub(crate) fn set(&mut self, key: Key, value: impl Into<Option<Json>>) {
        match (self.known.iter_mut().find(|(known, _)| *known == key), value.into()) {
            (Some((_, old)), Some(value)) => *old = value,
            (None, Some(value)) => self.known.push((key, value)),
            (_, None) => drop(self.remove(key)),
        }
    }

    pub(crate) fn set_if_absent(&mut self, key: Key, value: impl FnOnce() -> Json) {
        if !self.has(key) {
            self.known.push((key, value()));
        }
    }

    pub(crate) fn with(mut self, key: Key, value: &(impl Serialize + ?Sized)) -> Self {
        self.set(key, Json::of(value));
        self
    }

    pub(crate) fn remove(&mut self, key: Key) -> Option<Json> {
        self.meta.take_if(|_| key == Key::Meta);
        let at = self.known.iter().position(|(known, _)| *known == key)?;
        Some(self.known.remove(at).1)
    }

    /// Drops every member but these and `_meta`.
    pub(crate) fn keep_only(&mut self, keys: &[Key]) {
        self.known.retain(|(key, _)| keys.contains(key));
        self.others.clear();
    }

    /// Adds a member that has no [`Key`], and that is known not to be there yet.
    pub(super) fn add_other(&mut self, name: &str, value: &impl Serialize) {
        self.others.push([&Json::of(name).0[..], b":", &Json::of(value).0].concat().into());
    }

    /// Adds the members of an object, which are known not to be there yet.
    pub(crate) fn add_members_of(&mut self, object: &Json) {
        let member =
            |(key, value): (JsonRef<'_>, JsonRef<'_>)| Bytes::from([key.bytes(), b":", value.bytes()].concat());
        self.others.extend(object.view().members().map(member));
    }

    pub(crate) fn meta(&self) -> &Self {
        static NONE: Fields = Fields::new();
        self.meta.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn meta_mut(&mut self) -> &mut Self {
        self.known.retain(|(key, _)| *key != Key::Meta);
        self.meta.get_or_insert_default()
    }

    pub(crate) fn take_meta(&mut self) -> Self {
        self.meta.take().map(|meta| *meta).unwrap_or_default()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.known.is_empty() && self.others.is_empty() && self.meta.as_deref().is_none_or(Self::is_empty)
    }

    /// About how long its JSON is.
    pub(crate) fn len(&self) -> usize {
        let known: usize = self.known.iter().map(|(key, value)| key.as_str().len() + value.len()).sum();
        known + self.others.iter().map(Bytes::len).sum::<usize>() + self.meta.as_deref().map_or(0, Self::len)
    }

    pub(super) fn encode(&self, out: &mut Encoded) {
        let mut opener: &[u8] = b"{";
        let mut next_member = |out: &mut Encoded| out.push(std::mem::replace(&mut opener, b","));
        for (key, value) in &self.known {
            next_member(out);
            [b"\"", key.as_str().as_bytes(), b"\":"].into_iter().for_each(|part| out.push(part));
            out.share(&value.0);
        }
        for run in &self.others {
            next_member(out);
            out.share(run);
        }
        if !self.meta().is_empty() {
            next_member(out);
            out.push(b"\"_meta\":");
            self.meta().encode(out);
        }
        out.push(if self.is_empty() { b"{}" } else { b"}" });
    }

    /// A copy of all of it, in one piece.
    pub(crate) fn to_json(&self) -> Json {
        let mut out = Encoded::new();
        self.encode(&mut out);
        Json(out.into_vec().into())
    }
}

/// A small part of a large message is copied, so that keeping it does not keep the whole.
fn part(text: &Bytes, range: Range<usize>) -> Bytes {
    match text.len() > limits::SMALL_MESSAGE_BYTES && range.len() <= limits::SMALL_MESSAGE_BYTES {
        true => Bytes::copy_from_slice(&text[range]),
        false => text.slice(range),
    }
}

/// The copy keeps `text` alive, and so stays charged for as long as the message would have been.
fn joined(text: &Bytes, runs: impl Iterator<Item = Range<usize>>) -> Bytes {
    struct Joined {
        members: Vec<u8>,
        _charged: Bytes,
    }

    impl AsRef<[u8]> for Joined {
        fn as_ref(&self) -> &[u8] {
            &self.members
        }
    }

    let mut members = Vec::with_capacity(text.len());
    for run in runs {
        members.extend_from_slice(&text[run]);
        members.push(b',');
    }
    members.pop();
    Bytes::from_owner(Joined { members, _charged: text.clone() })
}
