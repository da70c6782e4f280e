//! Edits a text in one pass.

use std::borrow::Cow;
use std::ops::Range;

/// Replaces parts of a text from left to right, and copies it only if something changes.
pub(super) struct TextEditor<'a> {
    source: &'a str,
    written: String,
    done: usize,
}

impl<'a> TextEditor<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, written: String::new(), done: 0 }
    }

    /// A range that overlaps the previous one only extends it.
    pub(super) fn replace(&mut self, range: Range<usize>, replacement: &str) {
        if let Some(kept) = self.source.get(self.done..range.start) {
            self.written.extend([kept, replacement]);
        }
        self.done = self.done.max(range.end);
    }

    pub(super) fn rewrite(&mut self, range: Range<usize>, rewrite: impl FnOnce(&'a str) -> Cow<'a, str>) {
        if let Cow::Owned(changed) = rewrite(&self.source[range.clone()]) {
            self.replace(range, &changed);
        }
    }

    pub(super) fn finish(self) -> Cow<'a, str> {
        if self.done == 0 { Cow::Borrowed(self.source) } else { Cow::Owned(self.written + &self.source[self.done..]) }
    }
}
