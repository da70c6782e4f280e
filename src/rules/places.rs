//! Patterns on paths and on hosts. For `allow` they need a sure match, and otherwise a possible one.

use super::surroundings::Surroundings;
use super::written::PathAccess;
use crate::classify::{Access, Certainty, PathGlob, TouchedHost, TouchedPath, fits};

#[derive(Debug)]
pub(super) struct PathPattern {
    pub glob: PathGlob,
    /// What lies inside, when the pattern ends in a plain name, which may be a folder's.
    inside: Option<PathGlob>,
}

impl PathPattern {
    pub(super) fn new(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Err("a path is empty".into());
        }
        // In double quotes YAML reads the `\b` of `D:\backup` as a backspace, and the rule would never match.
        // It reads `\_` as a no-break space, which a real name may hold, but hardly straight after a drive.
        let is_an_escape = |each: char| each.is_control() || matches!(each, '\u{2028}' | '\u{2029}');
        if text.trim().contains(is_an_escape) || text.contains(":\u{a0}") {
            return Err(format!("{text:?} holds a control character: write a Windows path in single quotes"));
        }
        let glob = PathGlob::new(text.trim())?;
        if glob.as_str() == "." || glob.as_str().starts_with("..") {
            return Err(format!("`{text}` does not say where it starts: write it from `/` or `~`"));
        }
        let ends_in_a_name = !glob.as_str().rsplit('/').next().is_some_and(|name| name.contains('*'));
        let inside = ends_in_a_name.then(|| PathGlob::new(&format!("{}/**", glob.as_str()))).transpose()?;
        Ok(Self { glob, inside })
    }

    pub(super) fn may_match(&self, path: &TouchedPath, access: Option<PathAccess>, around: &Surroundings) -> bool {
        let is_wanted = match access {
            Some(PathAccess::Read) => !matches!(path.access, Access::Write | Access::Delete),
            Some(PathAccess::Write) => path.access.changes(),
            None => true,
        };
        is_wanted && self.glob.may_meet(path, &around.workspace.folders)
    }

    pub(super) fn surely_matches(&self, path: &TouchedPath, access: Option<PathAccess>, around: &Surroundings) -> bool {
        let is_wanted = access.is_none_or(|access| path.access.changes() == (access == PathAccess::Write));
        is_wanted && matches!(path.certainty, Certainty::Declared | Certainty::Possible) && self.covers_in(path, around)
    }

    /// A relative pattern starts in any folder of the workspace.
    fn covers_in(&self, path: &TouchedPath, around: &Surroundings) -> bool {
        let covers = |text: &str| self.covers(text, path.recursive, around);
        if self.glob.is_anchored() || self.glob.as_str().starts_with("**") {
            return covers(&path.path);
        }
        let mut below = around.workspace.roots.iter().filter_map(|root| path.below(root, &around.workspace.folders));
        below.any(|rest| rest.match_indices('/').any(|(at, _)| rest.get(at + 1..).is_some_and(covers)))
    }

    pub(super) fn covers(&self, path: &str, recursive: bool, around: &Surroundings) -> bool {
        std::iter::once(&self.glob)
            .chain(&self.inside)
            .any(|glob| glob.covers(path, recursive, &around.workspace.folders))
    }
}

/// In the form that a touched host has: lower case and ASCII, with no final dot.
pub(super) fn host_pattern(text: &str) -> String {
    let text = text.trim().trim_end_matches('.');
    let (start, name) = text.split_at(if text.starts_with("*.") { 2 } else { 0 });
    url::Host::parse(name).map_or(text.to_lowercase(), |host| format!("{start}{host}"))
}

pub(super) fn host_may_match(pattern: &str, host: &TouchedHost) -> bool {
    host.certainty == Certainty::Computed || names(pattern, host)
}

pub(super) fn host_surely_matches(pattern: &str, host: &TouchedHost) -> bool {
    host.certainty == Certainty::Declared && names(pattern, host)
}

fn names(pattern: &str, host: &TouchedHost) -> bool {
    fits(pattern, &host.name) || host.is_local && matches!(pattern, "localhost" | "127.0.0.1" | "[::1]")
}
