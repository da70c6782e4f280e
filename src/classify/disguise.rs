//! Arguments that can make a tool do more than the read that it is named after.

use super::arguments::{self, Arguments};
use super::names::{searches_text, split};
use super::sql;
use super::vocabulary::Vocabulary;
use crate::wire::{JsonRef, Kind};

const OPTION: &str = "an argument looks like a command option, which can make a read do more";
const SQL: &str = "an argument holds SQL that writes";
/// Below this depth, a value is judged without its name.
const DEEPEST: u8 = 8;

/// The last word of an argument that is searched for, or only looked at.
static TEXTS: Vocabulary = Vocabulary::new(
    "q pattern patterns regex regexp term terms keyword keywords search phrase contains needle grep text content
     contents body code snippet message description comment title subject topic summary prompt question thought diff
     task goal intent reason explanation instructions error context note",
);
static QUERIES: Vocabulary = Vocabulary::new("query queries");
static DATABASE_ARGUMENTS: Vocabulary =
    Vocabulary::new("database db connection dsn schema table sql datasource warehouse");
/// A dash in front of these reverses an order, leaves something out, or is part of an id.
static SIGNED: Vocabulary = Vocabulary::new(
    "sort order ordering orderby fields select exclude filter tags labels since from start end until time id ids
     cursor token key",
);

/// Why a call of a tool that is named like a read is none.
pub(super) fn of_read(tool: &str, arguments: Arguments<'_>) -> Option<&'static str> {
    SupposedRead { tool, arguments, searches_text: None }.value("", arguments, DEEPEST, true)
}

/// A call whose arguments are searched for such things.
struct SupposedRead<'a> {
    tool: &'a str,
    arguments: Arguments<'a>,
    searches_text: Option<bool>,
}

impl SupposedRead<'_> {
    fn value(&mut self, name: &str, value: JsonRef<'_>, depth: u8, may_decode: bool) -> Option<&'static str> {
        if depth == 0 {
            return value.scalars().filter_map(JsonRef::as_text).find_map(|text| self.text(&[], &text));
        }
        let mut words = None;
        value.flattened().find_map(|item| {
            if item.is(Kind::Object) {
                let mut members = item.members();
                return members.find_map(|(name, inner)| self.value(&name.as_text()?, inner, depth - 1, may_decode));
            }
            // An option has a dash, and a statement a space or a comment. Most values have neither.
            let text =
                item.as_text().filter(|text| text.contains(|c: char| c.is_whitespace() || "-/[{".contains(c)))?;
            match may_decode.then(|| arguments::quoted_json(item)).flatten() {
                Some(json) => self.value(name, json.view(), depth - 1, false),
                None => self.text(words.get_or_insert_with(|| split(name)).as_slice(), &text),
            }
        })
    }

    fn text(&mut self, name: &[String], text: &str) -> Option<&'static str> {
        let is_named = |names: &Vocabulary| name.last().is_some_and(|last| names.has(last));
        let text = text.trim();
        let is_option = if is_named(&TEXTS) || is_named(&QUERIES) {
            // Someone may well search for `--force`, but `--pre=sh` makes a search program run another.
            is_long_option(text) && text.split_whitespace().next().is_some_and(|option| option.contains('='))
        } else {
            let is_signed = SIGNED.has_any(name) && !text.contains(['/', '=']);
            // A longer text is a sentence, unless it starts with the option.
            let looked_at = if text.split_whitespace().nth(4).is_none() { 4 } else { 1 };
            text.split_whitespace().take(looked_at).any(is_long_option) || is_short_option(text) && !is_signed
        };
        if is_option {
            return Some(OPTION);
        }
        let is_only_text =
            is_named(&TEXTS) && !name.iter().any(|word| word == "sql") || is_named(&QUERIES) && self.searches_text();
        (!is_only_text && sql::seems_to_write(text)).then_some(SQL)
    }

    fn searches_text(&mut self) -> bool {
        let (tool, arguments) = (self.tool, self.arguments);
        *self.searches_text.get_or_insert_with(|| {
            let mut names = arguments.members().filter_map(|(name, _)| name.as_text());
            searches_text(tool) && !names.any(|name| DATABASE_ARGUMENTS.has_any(&split(&name)))
        })
    }
}

fn is_long_option(text: &str) -> bool {
    text.strip_prefix("--").is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn is_short_option(text: &str) -> bool {
    text.strip_prefix('-').is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
}
