//! `matches:`: a glob on a path, however the path is spelt. The file system is never consulted.

use globset::{GlobBuilder, GlobMatcher};

/// How well a value fits a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    No,
    Doubtful,
    Yes,
}

#[derive(Debug)]
pub(super) struct Pattern {
    exact: GlobMatcher,
    /// Ignores letter case, and lets `*` cross folders.
    loose: GlobMatcher,
    /// The folders, in lower case and ending in `/`, that lead to the first wildcard.
    ancestors: Vec<String>,
    /// Everything in the last of those folders matches.
    covers_folder: bool,
}

impl Pattern {
    pub(super) fn new(glob: &str) -> Result<Self, globset::Error> {
        let glob = normalise(&glob.replace('\\', "/"));
        let compile = |loose: bool| {
            let built = GlobBuilder::new(&glob).case_insensitive(loose).literal_separator(!loose).build();
            built.map(|glob| glob.compile_matcher())
        };
        let fixed = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
        let ends = fixed.match_indices('/').map(|(at, _)| at);
        Ok(Self {
            exact: compile(false)?,
            loose: compile(true)?,
            ancestors: ends.filter_map(|end| fixed.get(..=end)).map(str::to_lowercase).collect(),
            covers_folder: fixed.ends_with('/')
                && glob.get(fixed.len()..).is_some_and(|rest| rest.chars().all(|c| matches!(c, '*' | '/'))),
        })
    }

    pub(super) fn check(&self, text: &str) -> Match {
        let path = normalise(text);
        let respelt = normalise(&respell(text));
        if path == respelt && !path.starts_with("..") && self.exact.is_match(&path) {
            Match::Yes
        } else if self.could_reach(&path) || self.could_reach(&respelt) {
            Match::Doubtful
        } else {
            Match::No
        }
    }

    fn could_reach(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        let as_folder = format!("{}/", path.trim_end_matches('/'));
        let holds_it = !path.is_empty() && self.ancestors.contains(&as_folder);
        if holds_it || self.loose.is_match(&path) || self.loose.is_match(&as_folder) {
            return true;
        }
        if let Some(rest) = path.strip_prefix('/') {
            // A relative glob may mean any folder.
            let mut tails =
                std::iter::once(rest).chain(rest.match_indices('/').filter_map(|(at, _)| rest.get(at + 1..)).take(64));
            return tails.any(|tail| self.loose.is_match(tail));
        }
        // A relative path may start in any folder that leads to the glob.
        let rest = path.trim_start_matches("~/").trim_start_matches("../");
        let starts = self.ancestors.iter().take(self.ancestors.len().saturating_sub(self.covers_folder.into()));
        std::iter::once("").chain(starts.map(String::as_str)).any(|start| {
            self.loose.is_match(format!("{start}{rest}")) || self.loose.is_match(format!("{start}{rest}/"))
        })
    }
}

/// The path as a lenient server might read it: trimmed, unescaped, and with `\` as a separator.
fn respell(text: &str) -> String {
    let text = text.trim().trim_matches(['"', '\'']);
    let text = text.strip_prefix("file://localhost").or(text.strip_prefix("file://")).unwrap_or(text);
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().replace('\\', "/")
}

/// Resolves `.`, `..` and repeated slashes, as text.
fn normalise(path: &str) -> String {
    let absolute = path.starts_with('/');
    let mut segments: Vec<&str> = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| !matches!(*last, ".." | "~")) => drop(segments.pop()),
            ".." if absolute => {}
            _ => segments.push(segment),
        }
    }
    format!("{}{}", if absolute { "/" } else { "" }, segments.join("/"))
}
