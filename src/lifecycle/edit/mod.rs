//! Changes the text of a JSON, TOML or YAML file and leaves the rest of it, comments included, as it was.
//!
//! Every edit is read back and compared with the value that it should give. One that differs is refused.

#[cfg(any(test, fuzzing))]
mod checks;
mod document;
mod json;
#[cfg(test)]
mod properties;
mod syntax;
mod text;
mod toml;
mod toml_values;
pub(super) mod yaml;
pub(super) mod yaml_style;

#[cfg(any(test, fuzzing))]
pub use checks::check_edits;
pub(super) use document::{Document, words};
pub(super) use syntax::Syntax;
