//! Tells when two paths lead to one file or folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::files::real_path;

pub(crate) fn is_same_file(one: impl AsRef<Path>, other: impl AsRef<Path>) -> bool {
    real_path(one.as_ref()) == real_path(other.as_ref())
}

/// Keeps the first spelling of each file.
pub(crate) fn each_once<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    paths.into_iter().filter(|path| seen.insert(real_path(path))).map(Path::to_owned).collect()
}
