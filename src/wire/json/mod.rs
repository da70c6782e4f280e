//! JSON that stays as bytes.
//!
//! A tree of values takes up to a hundred times the memory of its text. So a payload is checked once, when it arrives,
//! and is then read in place. No key has a meaning of its own here, as some have to `serde_json::Value`.

mod mend;
mod owned;
mod rewrite;
pub(super) mod scan;
mod view;
mod writer;

pub(super) use mend::mend;
pub(crate) use owned::Json;
pub(crate) use rewrite::Settled;
pub(crate) use view::{JsonRef, Kind};
pub(crate) use writer::JsonWriter;
