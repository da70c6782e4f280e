//! A JSON value that keeps its bytes alive. Cloning it copies nothing.

use bytes::Bytes;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{JsonRef, mend, scan};
use crate::wire::unreadable::Unreadable;

/// All that is said of a [`JsonRef`] holds for it too.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Json(pub(in crate::wire) Bytes);

impl Json {
    pub(crate) const EMPTY_OBJECT: Self = Self(Bytes::from_static(b"{}"));
    pub(crate) const EMPTY_ARRAY: Self = Self(Bytes::from_static(b"[]"));

    pub(crate) fn parse(text: impl Into<Vec<u8>>) -> Result<Self, Unreadable> {
        let mut text = text.into();
        mend(&mut text)?;
        let start = scan::space(&text, 0);
        let end = scan::value(&text, start, 0)?;
        scan::end(&text, end)?;
        Ok(Self(Bytes::from(text).slice(start..end)))
    }

    /// A value of our own making.
    pub(crate) fn of(value: &(impl Serialize + ?Sized)) -> Self {
        // Only a map whose keys are not text can fail, and we make none.
        Self(serde_json::to_vec(value).map_or(Bytes::from_static(b"null"), Bytes::from))
    }

    pub(crate) fn view(&self) -> JsonRef<'_> {
        JsonRef(&self.0)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Keeps `part`, which must have been found in this value, without a copy.
    pub(crate) fn part(&self, part: JsonRef<'_>) -> Self {
        Self(self.0.slice_ref(part.0))
    }

    /// In hex, of the bytes as they are.
    pub(crate) fn sha256(&self) -> String {
        hex::encode(Sha256::digest(&self.0))
    }
}

/// A copy, which lets the message that it came in be freed.
impl From<JsonRef<'_>> for Json {
    fn from(value: JsonRef<'_>) -> Self {
        Self(Bytes::copy_from_slice(value.0))
    }
}

impl std::fmt::Debug for Json {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.view().fmt(formatter)
    }
}
