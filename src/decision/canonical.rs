//! Canonical JSON: keys sorted by code point, no spaces, UTF-8, numbers as they were written.

use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

/// Serialises a value with the keys of every object sorted.
pub(crate) struct Sorted<'a>(pub &'a Value);

/// [`Sorted`], for an object that is not inside a [`Value`].
struct SortedObject<'a>(&'a Map<String, Value>);

impl Serialize for Sorted<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Object(object) => SortedObject(object).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Sorted)),
            scalar => scalar.serialize(serializer),
        }
    }
}

impl Serialize for SortedObject<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries: Vec<_> = self.0.iter().collect();
        entries.sort_unstable_by_key(|(key, _)| *key);
        serializer.collect_map(entries.into_iter().map(|(key, value)| (key, Sorted(value))))
    }
}

/// The SHA-256 of a value's compact JSON, in hex, without holding that JSON in memory.
pub(crate) fn sha256(value: &impl Serialize) -> String {
    let mut hasher = Sha256::new();
    // Hashing cannot fail, and neither can serialising JSON values and plain structs.
    let _ = serde_json::to_writer(BufWriter::with_capacity(1024, Hashing(&mut hasher)), value);
    hex::encode(hasher.finalize())
}

struct Hashing<'a>(&'a mut Sha256);

impl Write for Hashing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
