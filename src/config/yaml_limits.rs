//! Refuses YAML that is within the size limit, but would still take minutes or gigabytes to load.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use crate::support::error::{Error, Result};
use crate::support::limits;

pub(super) fn check(text: &str) -> Result<()> {
    // The parser's time grows with the square of this depth, and its own limit applies only afterwards.
    if bracket_depth(text) > limits::JSON_DEPTH {
        return Err(Error::new(format!("its brackets nest deeper than the limit of {}", limits::JSON_DEPTH)));
    }
    let size = Cell::new(0);
    if text.contains('&') && text.contains('*') {
        // Any other fault is reported by the real parse, which knows what it expects.
        let _ = Expansion(&size).deserialize(serde_yaml::Deserializer::from_str(text));
    }
    if size.get() > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 20;
        return Err(Error::new(format!("with its aliases written out it is over the limit of {limit} MiB")));
    }
    Ok(())
}

/// Brackets in strings count too, but no real file leaves so many open.
fn bracket_depth(text: &str) -> usize {
    let content = text.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(str::bytes);
    let depths = content.scan(0_usize, |depth, byte| {
        match byte {
            b'[' | b'{' => *depth += 1,
            b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Walks the document as loading would, adding up its size and keeping nothing.
#[derive(Clone, Copy)]
struct Expansion<'a>(&'a Cell<u64>);

impl Expansion<'_> {
    /// Every value takes a separator or a bracket too.
    fn add<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.0.set(self.0.get() + bytes as u64 + 1);
        if self.0.get() > limits::FILE_BYTES { Err(E::custom("too large")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for Expansion<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($kind:ty)),+) => {$(
        fn $visit<E: de::Error>(self, _: $kind) -> Result<(), E> {
            self.add(1)
        }
    )+};
}

impl<'de> Visitor<'de> for Expansion<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128), visit_f64(f64));

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.add(0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.add(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        self.add(0)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        self.add(0)
    }

    /// A value with a `!tag`.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        tagged.variant_seed(self)?.1.newtype_variant_seed(self)
    }
}
