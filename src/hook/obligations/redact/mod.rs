//! The `redact:pii` masker: e-mail addresses, phone, card and social security numbers, and IBANs.
//!
//! Every step takes time in proportion to the length of its input.

mod checksum;
mod email;
mod label;
mod numbers;
mod phone;
mod text;
mod value;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use value::redact_result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Email,
    Phone,
    Card,
    Iban,
    Ssn,
}

impl Kind {
    const ALL: [Self; 5] = [Self::Email, Self::Phone, Self::Card, Self::Iban, Self::Ssn];

    /// Holds nothing that has a meaning inside a JSON string or a CSV cell.
    fn mask(self) -> &'static str {
        match self {
            Self::Email => "[REDACTED:email]",
            Self::Phone => "[REDACTED:phone]",
            Self::Card => "[REDACTED:card]",
            Self::Iban => "[REDACTED:iban]",
            Self::Ssn => "[REDACTED:ssn]",
        }
    }
}

/// Replaces parts of a text from left to right, and copies it only if something changes.
struct Rewriter<'a> {
    source: &'a str,
    written: String,
    done: usize,
}

impl<'a> Rewriter<'a> {
    fn new(source: &'a str) -> Self {
        Self { source, written: String::new(), done: 0 }
    }

    /// A range that overlaps the previous one only extends it.
    fn replace(&mut self, range: Range<usize>, replacement: &str) {
        if let Some(kept) = self.source.get(self.done..range.start) {
            self.written.extend([kept, replacement]);
        }
        self.done = self.done.max(range.end);
    }

    fn rewrite(&mut self, range: Range<usize>, rewrite: impl FnOnce(&'a str) -> Cow<'a, str>) {
        if let Cow::Owned(changed) = rewrite(&self.source[range.clone()]) {
            self.replace(range, &changed);
        }
    }

    fn finish(self) -> Cow<'a, str> {
        if self.done == 0 { Cow::Borrowed(self.source) } else { Cow::Owned(self.written + &self.source[self.done..]) }
    }
}

#[cfg(test)]
mod tests;
