//! Reads an upstream's lists: its `tools`, and the `items` of its prompts, resources and templates.

mod items;
pub(super) mod listing;
mod pages;
pub(super) mod tools;
