//! The paths that a call touches, however they are spelt. The file system is never consulted.

mod folders;
mod glob;
mod kinds;
mod reach;
mod segments;
mod short_names;
#[cfg(test)]
mod tests;
mod text;
mod touched;
mod windows;
mod worth;

pub(crate) use self::folders::Folders;
pub(crate) use self::glob::{PathGlob, alternatives};
pub(super) use self::segments::Segments;
pub(crate) use self::segments::fits;
pub(super) use self::text::{is_absolute, name_of, normalised};
pub(crate) use self::touched::{Access, Certainty, TouchedPath};
pub(super) use self::windows::as_windows_reads;
