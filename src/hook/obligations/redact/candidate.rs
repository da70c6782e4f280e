//! A run of digits, before it is known what they are.

use super::label::Label;

/// Groups of digits that may be one number, with what surrounds them.
pub(super) struct Candidate<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub digits: &'a [u8],
    /// As written, with `d` for each digit and plain spaces and dashes: `(ddd) ddd-dddd`.
    pub shape: &'a str,
    pub label: Label,
}

impl Candidate<'_> {
    /// The length of each group of digits.
    pub(super) fn groups(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.shape.split(|next| next != 'd').map(str::len).filter(|length| *length > 0)
    }

    /// It is called an order or the like, or is the tail of a code such as `INV-555-010-2233`.
    pub(super) fn is_reference(&self) -> bool {
        let is_tail = matches!(self.before.as_bytes(), [.., b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9', b'-' | b'_']);
        self.label == Label::Reference || self.label == Label::None && is_tail
    }
}
