//! Deletes and changes that reach further than their count: of a container, or by an open filter.

use super::arguments::{self, Arguments};
use super::filter::{self, FilterReader};
use super::names::{Subject, is_container, split};
use super::vocabulary::Vocabulary;
use crate::decision::Verb;
use crate::wire::{JsonRef, Kind};

const CONTAINER: &str = "it deletes a container, with all that is in it";
const OPEN_FILTER: &str = "its filter is missing, empty or a range, so it may pick everything";
/// How many wrappers such as `params` are looked into.
const DEEPEST: u8 = 3;

/// The last word of an argument's name.
static FILTERS: Vocabulary = Vocabulary::new(
    "filter filters where clause query q selector selectors condition conditions criteria match predicate expr
     expression pattern prefix glob regex jql",
);
static IDS: Vocabulary = Vocabulary::new("id ids uid uids uuid uuids key keys name names path paths arn arns number");
/// What is written, and so picks nothing.
static PAYLOADS: Vocabulary = Vocabulary::new("update updates set values fields document content patch properties");

/// Why every call of this tool reaches far, if its name says so.
pub(super) fn by_name(verb: Verb, tool: &str) -> Option<&'static str> {
    (verb == Verb::Delete && Subject::of(tool).is_container).then_some(CONTAINER)
}

/// Whether a tool's schema has an argument that looks like a filter.
pub(super) fn is_filter(argument: &str) -> bool {
    names_a_filter(&split(argument))
}

fn names_a_filter(words: &[String]) -> bool {
    let words = words.strip_suffix(&["json".to_owned()]).unwrap_or(words);
    words.last().is_some_and(|last| FILTERS.has(last))
        || words.first().is_some_and(|first| first == "filter") && !IDS.has_any(words)
}

/// Why this call reaches far, if it does. No mapping says which argument is its filter.
pub(super) fn of_call(verb: Verb, tool: &str, arguments: Arguments<'_>, takes_a_filter: bool) -> Option<&'static str> {
    if !matches!(verb, Verb::Delete | Verb::Update) {
        return None;
    }
    let subject = Subject::of(tool);
    let mut signs = ReachSigns::default();
    signs.look(arguments, &subject, DEEPEST);
    if verb == Verb::Delete && (subject.is_container || signs.means_container) {
        return Some(CONTAINER);
    }
    let lacks_its_filter = (subject.says_filter || takes_a_filter && subject.is_many) && !signs.has_list;
    // The filter of one view or one alert is a setting of it.
    let goes_by_filter = !subject.says_one && (verb == Verb::Delete || subject.is_many);
    let is_open = !signs.names_given_things && (signs.has_open_filter || lacks_its_filter);
    (goes_by_filter && (signs.means_everything || is_open)).then_some(OPEN_FILTER)
}

/// What a call's arguments say of its reach.
#[derive(Default)]
struct ReachSigns {
    /// An id, or a filter that picks given things.
    names_given_things: bool,
    /// Something that can stand in for a filter that is left out.
    has_list: bool,
    has_open_filter: bool,
    means_everything: bool,
    means_container: bool,
    filters: FilterReader,
}

impl ReachSigns {
    fn look(&mut self, object: JsonRef<'_>, subject: &Subject, depth: u8) {
        for (name, value) in object.members() {
            let words = split(&name.as_text().unwrap_or_default());
            let Some((last, before)) = words.split_last() else { continue };
            let is_on = value.as_bool() == Some(true) || value.is_text("true");
            let is_blank = value.is(Kind::Null) || value.is_text("") || value.flattened().next().is_none();
            if names_a_filter(&words) && !subject.is_named_by(last) && value.as_bool().is_none() {
                let picks = self.filters.picks(value);
                self.names_given_things |= picks;
                self.has_open_filter |= !picks && (!is_blank || subject.is_many || value.is(Kind::String));
            } else if is_on {
                let says = |wanted: &str| words.iter().any(|word| word == wanted);
                self.means_everything |= (says("all") || says("everything")) && !says("notify");
                self.means_container |= last == "recursive";
            } else if filter::bounds_a_time(&words) {
                self.has_open_filter |= !is_blank;
            } else if last == "kind" || last == "type" && before == ["resource"] {
                self.means_container |= value.as_text().is_some_and(|kind| is_container(&kind.to_lowercase()));
            } else if IDS.has(last) || subject.is_named_by(last) {
                let is_pattern = |text: &str| text.contains('*') || text.eq_ignore_ascii_case("all");
                let has_pattern = value.flattened().filter_map(JsonRef::as_text).any(|text| is_pattern(&text));
                // In `{name, filter}` or `{channel_id, before}`, what is named holds the things.
                let names_them = match before.last() {
                    _ if last.ends_with('s') && IDS.has(last) => true,
                    Some(owner) => subject.is_named_by(owner),
                    None => !subject.is_many,
                };
                self.means_everything |= has_pattern && (names_them || before.is_empty());
                self.names_given_things |= names_them && !is_blank;
                self.has_list |= (value.is(Kind::Array) || words == ["id"]) && !is_blank;
            } else if depth > 0 && !PAYLOADS.has(last) {
                let decoded = arguments::quoted_json(value);
                let value = decoded.as_ref().map_or(value, |json| json.view());
                self.has_list |= value.items().next().is_some();
                value.flattened().for_each(|inner| self.look(inner, subject, depth - 1));
            }
        }
    }
}
