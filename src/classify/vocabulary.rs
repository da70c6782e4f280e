//! A set of words, written as plain text and indexed on first use.

use std::sync::OnceLock;

use foldhash::HashSet;

#[derive(Debug)]
pub(super) struct Vocabulary {
    text: &'static str,
    index: OnceLock<HashSet<&'static str>>,
}

impl Vocabulary {
    pub(super) const fn new(text: &'static str) -> Self {
        Self { text, index: OnceLock::new() }
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.text.split_whitespace()
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.index.get_or_init(|| self.words().collect()).contains(word)
    }

    pub(super) fn has_any(&self, words: &[impl AsRef<str>]) -> bool {
        words.iter().any(|word| self.has(word.as_ref()))
    }
}
