//! Builds JSON out of parts of other JSON.

use super::{Json, JsonRef, Kind};
use crate::support::budget::Budget;

/// Takes one value. In an object, call [`JsonWriter::key`] before each member's value. Commas are its own business.
#[derive(Default)]
pub(crate) struct JsonWriter(Vec<u8>);

impl JsonWriter {
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes))
    }

    fn separated(&mut self) -> &mut Vec<u8> {
        if !matches!(self.0.last(), None | Some(b'{' | b'[' | b':')) {
            self.0.push(b',');
        }
        &mut self.0
    }

    pub(crate) fn value(&mut self, value: JsonRef<'_>) {
        self.separated().extend_from_slice(value.0);
    }

    pub(crate) fn text(&mut self, text: &str) {
        // Writing to a vector cannot fail.
        let _ = serde_json::to_writer(self.separated(), text);
    }

    pub(crate) fn key(&mut self, key: &str) -> &mut Self {
        self.text(key);
        self.0.push(b':');
        self
    }

    /// A key that was found in another object.
    pub(crate) fn same_key(&mut self, key: JsonRef<'_>) -> &mut Self {
        self.value(key);
        self.0.push(b':');
        self
    }

    /// All the members of an object that we have written, and so has no space in its braces.
    pub(crate) fn members_of(&mut self, object: JsonRef<'_>) {
        if let [b'{', members @ .., b'}'] = object.0
            && !members.is_empty()
        {
            self.separated().extend_from_slice(members);
        }
    }

    pub(crate) fn object<T>(&mut self, members: impl FnOnce(&mut Self) -> T) -> T {
        self.enclosed(*b"{}", members)
    }

    pub(crate) fn array<T>(&mut self, items: impl FnOnce(&mut Self) -> T) -> T {
        self.enclosed(*b"[]", items)
    }

    fn enclosed<T>(&mut self, [open, close]: [u8; 2], inside: impl FnOnce(&mut Self) -> T) -> T {
        self.separated().push(open);
        let outcome = inside(self);
        self.0.push(close);
        outcome
    }

    /// A copy of `value` without the members that are null, down to `levels` objects and arrays, and outside a `_meta`.
    pub(crate) fn without_nulls(&mut self, value: JsonRef<'_>, levels: usize) {
        match value.kind() {
            Kind::Array if levels > 0 => {
                self.array(|out| value.items().for_each(|item| out.without_nulls(item, levels - 1)));
            }
            Kind::Object if levels > 0 => self.object(|out| out.members_without_nulls(value.members(), levels - 1)),
            _ => self.value(value),
        }
    }

    /// `levels` counts from the members' values.
    pub(crate) fn members_without_nulls<'a>(
        &mut self,
        members: impl Iterator<Item = (JsonRef<'a>, JsonRef<'a>)>,
        levels: usize,
    ) {
        for (key, value) in members.filter(|(_, value)| !value.is(Kind::Null)) {
            self.same_key(key).without_nulls(value, if key.is_text("_meta") { 0 } else { levels });
        }
    }

    /// For what is kept, or dropped at once.
    pub(crate) fn finish(self) -> Json {
        Json(self.0.into())
    }

    /// For what may have to wait for a slow peer.
    pub(crate) fn finish_within(self, budget: &'static Budget) -> Json {
        Json(budget.charge(self.0))
    }
}
