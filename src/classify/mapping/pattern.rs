//! `matches:`: a glob, which reads text as text, a URL as a browser does, and a path as a path.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};
use unicode_normalization::UnicodeNormalization;

use super::places::{is_url, listed_paths};
use crate::classify::hosts;
use crate::classify::paths::{Folders, PathGlob, Segments, is_absolute, normalised};
use crate::support::limits;

/// How well a value fits a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    No,
    Doubtful,
    Yes,
}

impl Match {
    fn of(is_sure: impl FnOnce() -> bool, is_possible: bool) -> Self {
        match is_possible {
            true if is_sure() => Self::Yes,
            true => Self::Doubtful,
            false => Self::No,
        }
    }
}

/// What a mapping says that an argument is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ArgumentKind {
    Text,
    Url,
    Path,
    PathOrUrl,
}

#[derive(Debug)]
pub(super) struct Pattern {
    glob: String,
    /// For an argument that the mapping does not declare, by how the glob looks.
    likely: ArgumentKind,
    as_path: PathGlob,
    /// Exact, then blind to letter case. In both, `*` crosses a `/`.
    as_text: [OnceLock<Option<GlobMatcher>>; 2],
}

impl Pattern {
    pub(super) fn new(glob: &str) -> Result<Self, String> {
        let scheme = glob.split_once(':').map(|(scheme, _)| scheme).filter(|scheme| scheme.len() > 1);
        let likely = match scheme {
            _ if glob.contains("://") => ArgumentKind::Url,
            // Prose, such as `note: *`.
            _ if glob.contains(char::is_whitespace) && !glob.contains(['/', '\\']) => ArgumentKind::Text,
            Some(scheme) if scheme.chars().all(|c| c.is_ascii_alphabetic() || "{,}-".contains(c)) => ArgumentKind::Url,
            _ if glob.contains(['/', '\\']) || glob == "~" => ArgumentKind::Path,
            _ => ArgumentKind::Text,
        };
        Ok(Self { glob: glob.nfc().collect(), likely, as_path: PathGlob::new(glob)?, as_text: Default::default() })
    }

    pub(super) fn check(&self, text: &str, declared: Option<ArgumentKind>, folders: &Folders) -> Match {
        match declared.unwrap_or(self.likely) {
            ArgumentKind::Url => self.check_url(text),
            ArgumentKind::PathOrUrl if is_url(text) => self.check_url(text),
            ArgumentKind::Path | ArgumentKind::PathOrUrl if declared.is_some() => self.check_paths(text, folders),
            ArgumentKind::Path | ArgumentKind::PathOrUrl => {
                // It may be text after all, as when `*rm -rf /*` is tried on a message.
                let may_be_text = !is_absolute(&self.glob) && text.contains(char::is_whitespace);
                let as_text = if may_be_text { self.check_text(text).min(Match::Doubtful) } else { Match::No };
                self.check_path(text, false, folders).max(as_text)
            }
            // A command's option is one only at the start of the text, and `src/-parts` is none.
            ArgumentKind::Text if self.glob.starts_with('-') => self.check_text(text),
            // It may be a path after all, as when `*.pem` is tried on `keys/a.pem/.`.
            ArgumentKind::Text if !text.contains(char::is_whitespace) && text.contains(['/', '\\', '%']) => {
                let as_path = self.check_path(text, false, folders).min(Match::Doubtful);
                let is_plain = normalised(text) == text && !text.contains("..");
                self.check_text(text).min(if is_plain { Match::Yes } else { Match::Doubtful }).max(as_path)
            }
            ArgumentKind::Text => self.check_text(text),
        }
    }

    fn fits(&self, text: &str, any_case: bool) -> bool {
        let compile = || GlobBuilder::new(&self.glob).case_insensitive(any_case).backslash_escape(false).build().ok();
        let matcher = self.as_text[usize::from(any_case)].get_or_init(|| compile().map(|glob| glob.compile_matcher()));
        matcher.as_ref().is_some_and(|matcher| matcher.is_match(text))
    }

    fn check_text(&self, text: &str) -> Match {
        let composed: String = text.nfc().collect();
        Match::of(|| self.fits(&composed, false), self.fits(&composed, true) || self.fits(composed.trim(), true))
    }

    /// Only the URL as it is parsed can match for sure, or `https://a.example/docs/../admin` would pass for the docs.
    fn check_url(&self, text: &str) -> Match {
        let Some(mut url) = hosts::as_url(text) else { return self.check_text(text).min(Match::Doubtful) };
        // What stands before an `@` is not the host.
        let _ = (url.set_username(""), url.set_password(None));
        let origin = &url[..url::Position::BeforePath];
        // A `*` in the glob's host must not reach into the path, where anyone can write a trusted name.
        let stays_in_host = || match self.glob.split_once("://") {
            Some((scheme, rest)) => {
                let host = rest.split('/').next().unwrap_or(rest);
                GlobBuilder::new(&format!("{scheme}://{host}"))
                    .build()
                    .is_ok_and(|glob| glob.compile_matcher().is_match(origin))
            }
            None => true,
        };
        let spellings = [url.as_str(), url.as_str().trim_end_matches('/')];
        let is_sure = || spellings.iter().any(|spelling| self.fits(spelling, false)) && stays_in_host();
        let decoded = percent_encoding::percent_decode_str(url.as_str()).decode_utf8_lossy();
        Match::of(is_sure, spellings.into_iter().chain([&*decoded, text]).any(|spelling| self.fits(spelling, true)))
    }

    /// Text with commas may be one path or several, so it matches for sure only if it does in both readings.
    fn check_paths(&self, text: &str, folders: &Folders) -> Match {
        if listed_paths(text).nth(limits::PATHS_IN_A_CALL).is_some() {
            return Match::Doubtful;
        }
        let whole = self.check_path(text, true, folders);
        let agree = listed_paths(text).all(|path| self.check_path(path, true, folders) == whole);
        if agree { whole } else { Match::Doubtful }
    }

    /// A declared path starts in the server's folder. Any other may start anywhere.
    fn check_path(&self, text: &str, is_declared: bool, folders: &Folders) -> Match {
        let anywhere = Folders { working: None, ..folders.clone() };
        let (written, lenient) = (anywhere.resolve(text), anywhere.resolve_leniently(text));
        let resolved = if is_declared { folders.resolve(text) } else { written.clone() };
        let reaches = |path: &String| {
            self.as_path.could_reach(&Segments::of(path), true, folders)
                || self.fits(path, true)
                || self.fits(path.trim_start_matches("../"), true)
        };
        let is_plain = lenient.is_none() && !written.starts_with("..") && is_absolute(text) == is_absolute(&written);
        let is_sure = || is_plain && [&written, &resolved].iter().any(|path| self.as_path.is_match(path, folders));
        Match::of(is_sure, [&written, &folders.resolve(text)].into_iter().chain(&lenient).any(reaches))
    }
}
