//! What a rule needs to know of a touched path: where it lies, and whether it meets a glob.

use super::folders::Folders;
use super::glob::PathGlob;
use super::kinds;
use super::segments::{Segment, Segments};
use super::text::{below, name_of};
use super::touched::{Access, Certainty, TouchedPath};
use crate::decision::Fact;

/// Stands for whatever a wildcard finds. No glob but a wildcard of its own matches it.
const ANY_NAME: &str = "\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}";

impl TouchedPath {
    /// A file that is read, as a `file:` URL or a tool's argument spells it.
    pub(crate) fn read(text: &str, folders: &Folders) -> Vec<Self> {
        let readings = std::iter::once(folders.resolve(text)).chain(folders.resolve_leniently(text));
        readings.map(|path| Self::new(path, Access::Read, false, Certainty::Declared, folders)).collect()
    }

    pub(crate) fn is_absolute(&self) -> bool {
        self.segments.is_absolute
    }

    /// Writing to the temporary folder itself puts a file in it.
    pub(crate) fn is_temporary(&self, folders: &Folders) -> bool {
        kinds::is_temporary(&self.segments, folders)
            || self.access == Access::Write && kinds::is_temporary(&Segments::of(&format!("{}/x", self.path)), folders)
    }

    /// What follows `folder`, which is resolved already, if the path lies in it.
    pub(crate) fn below(&self, folder: &str, folders: &Folders) -> Option<String> {
        below(&folders.comparable(&self.path), &folders.comparable(folder)).map(str::to_owned)
    }
}

impl PathGlob {
    /// Whether the call could touch a match, or anything inside one.
    pub(crate) fn may_meet(&self, touched: &TouchedPath, folders: &Folders) -> bool {
        let (path, recursive) = (&touched.segments, touched.recursive);
        // `find . -name '*.pyc'` goes into any folder, but a name such as `.env` is a file.
        let names_a_file = || name_of(self.as_str()).contains('.');
        match path.list.iter().position(|segment| *segment == Segment::Deep).filter(|_| names_a_file()) {
            None => self.could_reach(path, recursive, folders),
            Some(deep) => {
                let start = Segments { list: path.list.iter().take(deep).cloned().collect(), ..*path };
                self.could_be(path, false, folders) || self.could_reach(&start, false, folders)
            }
        }
    }

    /// Whether the call names a match. A wildcard counts only in the folder where a match is known to lie.
    pub(crate) fn is_aimed_at(&self, touched: &TouchedPath, recursive: bool, folders: &Folders) -> bool {
        let is_placed = self.is_anchored() && touched.is_absolute() && touched.certainty != Certainty::Computed;
        match is_placed || !touched.segments.has_wildcards() {
            true => {
                (touched.is_absolute() || !self.is_anchored()) && self.could_be(&touched.segments, recursive, folders)
            }
            false => self.could_be(&touched.segments.pointed(), recursive, folders),
        }
    }

    /// Whether all that `path` stands for surely matches. A folder matches when all that it could hold does.
    pub(crate) fn covers(&self, path: &str, recursive: bool, folders: &Folders) -> bool {
        let example = path.replace("**", "*/*").replace(['*', '?'], ANY_NAME);
        let holds_only_matches = || {
            [1, 2]
                .iter()
                .all(|depth| self.is_match(&(example.clone() + &format!("/{ANY_NAME}").repeat(*depth)), folders))
        };
        !recursive && self.is_match(&example, folders) || holds_only_matches()
    }

    /// Whether it spells out a credential file or store, and does not merely take one in.
    pub(crate) fn names_credentials(&self, folders: &Folders) -> bool {
        let example = self.as_str().replace('*', "x");
        TouchedPath::read(&example, folders).iter().any(|path| path.facts.has(Fact::Credentials))
    }
}

impl Folders {
    /// Whether `folder`, which is resolved, can be taken for a project without being named as one.
    pub(crate) fn could_be_a_project(&self, folder: &str) -> bool {
        let inside = TouchedPath::new(format!("{folder}/x"), Access::Write, false, Certainty::Declared, self);
        let segments = Segments::of(folder);
        let names = Vec::from_iter(segments.names());
        let in_home = names.get(self.home_segments.list.len()..).filter(|_| segments.starts_with(&self.home_segments));
        let is_for_programs = match (in_home, names.as_slice()) {
            (Some([only]), _) => only.starts_with('.') || matches!(*only, "library" | "appdata"),
            (Some([first, second, ..]), _) => {
                matches!(*first, ".config" | ".local" | "appdata") || *second == "application support"
            }
            (_, [top]) => {
                kinds::TOP_FOLDERS.contains(top)
                    || matches!(*top, "tmp" | "root" | "mnt" | "volumes" | "opt" | "srv" | "run")
            }
            (_, ["home" | "users" | "usr" | "var", _] | ["var", "lib" | "log" | "run" | "spool", ..]) => true,
            _ => false,
        };
        segments.is_absolute
            && !self.home_segments.starts_with(&segments)
            && !is_for_programs
            && inside.facts.is_empty()
    }
}
