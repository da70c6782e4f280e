//! Paths and hosts in arguments that no mapping declares, found by their names and their looks.

use super::arguments::{self, Arguments};
use super::names::split;
use super::parts::Part;
use super::paths::{Access, Certainty, Folders, is_absolute};
use super::touches::Touch;
use super::vocabulary::Vocabulary;
use crate::decision::Verb;
use crate::wire::{JsonRef, Kind};

/// The last word of an argument's name.
static PATH_NAMES: Vocabulary = Vocabulary::new(
    "path paths file files filename filenames filepath filepaths dir dirs directory directories folder folders cwd
     workdir attachment attachments",
);
static URL_NAMES: Vocabulary = Vocabulary::new("url urls uri uris link links href endpoint host hostname webhook");
static SOURCES: Vocabulary = Vocabulary::new("source src from input template attachment attachments local");
static OUTPUTS: Vocabulary = Vocabulary::new("output out save destination dest");
static WORKING_FOLDERS: Vocabulary = Vocabulary::new("cwd workdir working repo project root base");
/// What these hold is said or stored, and not opened.
static PROSE: Vocabulary = Vocabulary::new(
    "text content contents body message description comment title summary note notes query pattern regex prompt thought",
);

/// JSON text may hold JSON text, but no server decodes it twice.
const DECODINGS: u8 = 1;

/// Adds the paths and hosts that it finds to `part`.
pub(super) struct MentionSearch<'a> {
    pub part: &'a mut Part,
    pub folders: &'a Folders,
    /// Outermost arguments whose meaning the mapping states.
    pub declared: &'a dyn Fn(&str) -> bool,
    /// A starter declares its tools' local paths, so a `path` that it leaves out lies in a repository or a bucket.
    pub takes_relative_paths: bool,
}

impl MentionSearch<'_> {
    pub(super) fn through(mut self, arguments: Arguments<'_>) {
        let recursive = arguments.get("recursive").is_some_and(|value| value.as_bool() != Some(false));
        for (name, value) in arguments.members() {
            let name = name.as_text().unwrap_or_default();
            if !(self.declared)(&name) {
                self.value(&name, value, recursive, DECODINGS);
            }
        }
    }

    fn value(&mut self, name: &str, value: JsonRef<'_>, recursive: bool, decodings: u8) {
        let mut words = None;
        for item in value.flattened() {
            for (name, inner) in item.members() {
                self.value(&name.as_text().unwrap_or_default(), inner, recursive, decodings);
            }
            if !item.is(Kind::String) {
                continue;
            }
            let words: &Vec<String> = words.get_or_insert_with(|| split(name));
            if words.last().is_some_and(|last| PROSE.has(last)) {
                continue;
            }
            match arguments::quoted_json(item).filter(|_| decodings > 0) {
                Some(json) => self.value(name, json.view(), recursive, decodings - 1),
                None => self.text(words, &item.as_text().unwrap_or_default(), recursive),
            }
        }
    }

    fn text(&mut self, name: &[String], text: &str, recursive: bool) {
        let is_named = |names: &Vocabulary| name.last().is_some_and(|last| names.has(last));
        let trimmed = text.trim();
        let scheme = trimmed.split_once("://").map(|(scheme, _)| scheme).filter(|scheme| is_scheme(scheme));
        if trimmed.is_empty() || trimmed.contains('\n') {
            return;
        }
        let is_file_url = trimmed.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("file:"));
        if !is_file_url && (scheme.is_some() || is_named(&URL_NAMES) && !looks_like_a_path(trimmed)) {
            return self.part.touch_url(trimmed, Certainty::Guessed, self.folders);
        }
        let is_path = match self.takes_relative_paths {
            true => is_file_url || is_named(&PATH_NAMES) || looks_like_a_path(trimmed),
            false => is_file_url || is_named(&PATH_NAMES) && looks_like_a_path(trimmed),
        };
        if is_path {
            let access = match self.part.impact.verb {
                _ if WORKING_FOLDERS.has_any(name) && !name.iter().any(|word| word == "file") => Access::List,
                Verb::Read if OUTPUTS.has_any(name) => Access::Write,
                Verb::Read | Verb::Emit => Access::Read,
                Verb::Delete => Access::Delete,
                Verb::Create if SOURCES.has_any(name) => Access::Read,
                _ if SOURCES.has_any(name) => Access::Move,
                _ => Access::Write,
            };
            let recursive = access != Access::List && (recursive || matches!(access, Access::Delete | Access::Move));
            self.part.touch_path(text, Touch { access, recursive, certainty: Certainty::Guessed }, self.folders);
        }
    }
}

fn is_scheme(text: &str) -> bool {
    text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
}

pub(super) fn looks_like_a_path(text: &str) -> bool {
    const STARTS: [&str; 11] =
        ["./", "../", ".\\", "..\\", "~\\", "$HOME", "${HOME}", "%USERPROFILE%", "%APPDATA%", "%LOCALAPPDATA%", r"\\"];
    is_absolute(text) || STARTS.iter().any(|start| text.starts_with(start))
}
