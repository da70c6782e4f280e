//! Says what a tool call does: by its mapping, else by trusted annotations, else by its name, else the floor.
//!
//! A class is a pure function of the rules, the tool list and the arguments. Prose is never read.

mod arguments;
mod class;
mod classifier;
#[cfg(test)]
mod corpus;
mod draft;
mod mapping;
mod names;
mod settings;
mod sql;
mod vocabulary;

pub(crate) use class::{Class, Money, Source};
pub(crate) use classifier::Classifier;
pub(crate) use draft::draft_mapping;
pub(crate) use mapping::Mapping;
pub(crate) use settings::Rules;
#[cfg(fuzzing)]
pub use sql::checks::check_sql;
