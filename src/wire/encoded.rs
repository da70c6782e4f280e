//! A message on its way out. Large payloads in it are shared with the message that they came in, not copied.

use bytes::Bytes;
use serde::Serialize;

/// Below this, a copy is cheaper than another write.
const SHARED_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Encoded {
    chunks: Vec<Bytes>,
    /// The last chunk, which is the only one of a small message.
    tail: Vec<u8>,
}

impl Encoded {
    pub(super) fn new() -> Self {
        Self { chunks: Vec::new(), tail: Vec::with_capacity(512) }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.tail.extend_from_slice(bytes);
    }

    pub(super) fn push_json(&mut self, value: &(impl Serialize + ?Sized)) {
        // Only a map whose keys are not text can fail, and we make none.
        let _ = serde_json::to_writer(&mut self.tail, value);
    }

    pub(super) fn share(&mut self, bytes: &Bytes) {
        if bytes.len() < SHARED_BYTES {
            return self.push(bytes);
        }
        self.chunks.extend([std::mem::take(&mut self.tail).into(), bytes.clone()]);
    }

    pub(crate) fn len(&self) -> usize {
        self.chunks.iter().map(Bytes::len).sum::<usize>() + self.tail.len()
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = &[u8]> {
        self.chunks.iter().map(|chunk| &chunk[..]).chain([&self.tail[..]])
    }

    pub(crate) fn into_vec(self) -> Vec<u8> {
        if self.chunks.is_empty() { self.tail } else { Vec::from_iter(self.chunks()).concat() }
    }
}
