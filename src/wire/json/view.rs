//! Reads checked JSON where it lies.
//!
//! Finding a member or an item means passing over those before it, so keep what you have found.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::scan;

/// More values than this are never built into a typed value.
const MOST_TYPED_VALUES: usize = 50_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// One valid JSON value in UTF-8, on one line, with no space around it and no half of a surrogate pair in it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct JsonRef<'a>(pub(in crate::wire) &'a [u8]);

impl<'a> JsonRef<'a> {
    pub(crate) const EMPTY_OBJECT: JsonRef<'static> = JsonRef(b"{}");
    pub(crate) const NULL: JsonRef<'static> = JsonRef(b"null");

    pub(crate) fn bytes(self) -> &'a [u8] {
        self.0
    }

    /// The JSON itself, as it was written.
    pub(crate) fn spelling(self) -> &'a str {
        str::from_utf8(self.0).unwrap_or_default()
    }

    pub(crate) fn kind(self) -> Kind {
        match self.0.first() {
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::Array,
            Some(b'"') => Kind::String,
            Some(b't' | b'f') => Kind::Bool,
            Some(b'n') | None => Kind::Null,
            Some(_) => Kind::Number,
        }
    }

    pub(crate) fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub(crate) fn as_bool(self) -> Option<bool> {
        self.is(Kind::Bool).then_some(self.0 == b"true")
    }

    /// `None` also for a number that is too large for a double.
    pub(crate) fn as_f64(self) -> Option<f64> {
        self.is(Kind::Number).then(|| self.spelling().parse().ok()).flatten().filter(|number: &f64| number.is_finite())
    }

    pub(crate) fn as_text(self) -> Option<Cow<'a, str>> {
        let inside = self.0.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
        match inside.contains(&b'\\') {
            false => str::from_utf8(inside).ok().map(Cow::Borrowed),
            true => serde_json::from_slice(self.0).ok().map(Cow::Owned),
        }
    }

    pub(crate) fn is_text(self, expected: &str) -> bool {
        match self.0 {
            // An escape spells one byte with at most six.
            spelt if spelt.len() > 6 * expected.len() + 2 => false,
            [b'"', inside @ .., b'"'] if !inside.contains(&b'\\') => inside == expected.as_bytes(),
            _ => self.as_text().is_some_and(|text| text == expected),
        }
    }

    /// An object's keys, which are strings, with their values. Any other value has none.
    pub(crate) fn members(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut at = if self.is(Kind::Object) { 1 } else { self.0.len() };
        std::iter::from_fn(move || {
            let key = self.value_at(&mut at)?;
            Some((key, self.value_at(&mut at)?))
        })
    }

    /// An array's items. Any other value has none.
    pub(crate) fn items(self) -> impl Iterator<Item = Self> + Clone {
        let mut at = if self.is(Kind::Array) { 1 } else { self.0.len() };
        std::iter::from_fn(move || self.value_at(&mut at))
    }

    /// Reads the value at `at`, and moves past the comma, colon or bracket behind it.
    fn value_at(self, at: &mut usize) -> Option<Self> {
        let start = scan::space(self.0, *at);
        let end = scan::value(self.0, start, 0).ok()?;
        *at = scan::space(self.0, end) + 1;
        self.0.get(start..end).map(Self)
    }

    /// If the key is repeated, its last value counts.
    pub(crate) fn get(self, key: &str) -> Option<Self> {
        self.members().filter(|(name, _)| name.is_text(key)).last().map(|(_, value)| value)
    }

    /// The items of an array, however deeply arrays are nested in it. Any other value is its own only item.
    pub(crate) fn flattened(self) -> impl Iterator<Item = Self> + Clone {
        let mut at = 0;
        std::iter::from_fn(move || {
            at += self.0.get(at..)?.iter().position(|byte| !b"[], \t".contains(byte))?;
            self.value_at(&mut at)
        })
    }

    /// Every string, number, boolean and null at any depth, apart from keys.
    pub(crate) fn scalars(self) -> impl Iterator<Item = Self> {
        let is_key = move |end: usize| scan::colon(self.0, end).is_ok();
        self.tokens()
            .filter(move |(token, end)| !is_key(*end) && !b"[]{}".contains(&token[0]))
            .map(|(token, _)| Self(token))
    }

    /// Every string at any depth, keys included.
    pub(crate) fn strings(self) -> impl Iterator<Item = Self> {
        self.tokens().map(|(token, _)| Self(token)).filter(|token| token.is(Kind::String))
    }

    /// Each bracket, key and scalar in order, with the offset of its end. None is empty.
    pub(super) fn tokens(self) -> impl Iterator<Item = (&'a [u8], usize)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let start = at + self.0.get(at..)?.iter().position(|byte| !matches!(byte, b',' | b':' | b' ' | b'\t'))?;
            at = match self.0[start] {
                b'[' | b']' | b'{' | b'}' => start + 1,
                b'"' => scan::string(self.0, start).ok()?,
                _ => scan::value(self.0, start, 0).ok()?,
            };
            Some((&self.0[start..at], at))
        })
    }

    /// Reads a small part of the protocol, such as a handshake, as a Rust type. Never use it for a payload.
    pub(crate) fn typed<T: DeserializeOwned>(self) -> Option<T> {
        let is_small = self.0.len() <= MOST_TYPED_VALUES || self.tokens().nth(MOST_TYPED_VALUES).is_none();
        is_small.then(|| serde_json::from_slice(self.0).ok()).flatten()
    }
}

impl std::fmt::Debug for JsonRef<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.spelling())
    }
}
