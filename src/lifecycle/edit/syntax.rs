//! The formats of clients' files.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    JsonWithComments,
    /// Comments and trailing commas.
    Jsonc,
    Toml,
}
