//! Which arguments are secret by their name, and which of those must be shown because they hold a command.

use std::borrow::Cow;

use crate::support::masking::{command_start, is_program_name};
use crate::support::secret::is_secret_name;
use crate::wire::{JsonRef, Kind};

/// Enough of a list of words to tell whether it is a command.
const WORDS_READ: usize = 8;

const LABELS: [&str; 9] = ["id", "name", "arn", "path", "ref", "version", "label", "type", "namespace"];

/// The arguments in which the tool's mapping expects a command line or SQL.
#[derive(Clone, Copy)]
pub(super) struct Programs<'a>(pub &'a [&'a str]);

impl Programs<'_> {
    /// Whether the member `key` of `object` is secret. All inside a secret is secret too, apart from what is run.
    pub(super) fn is_secret(self, object: JsonRef<'_>, key: &str, is_in_secret: bool) -> bool {
        // Headers and variables often come as `{"name": "Authorization", "value": …}`.
        let labels = if key == "value" { &["name", "key"][..] } else { &[] };
        let labels = labels.iter().filter_map(|label| object.get(label)?.as_text());
        let mut names = labels.chain([Cow::Borrowed(key)]);
        // Vault's AppRole calls its password `secret_id`, and sends it beside a role.
        let has_a_role =
            || ["role_id", "roleId", "role_name", "roleName", "role"].iter().any(|role| object.get(role).is_some());
        let is_label = || is_label(key) && !has_a_role();
        names.any(|name| (is_in_secret || is_secret_name(&name)) && !is_program_name(&name))
            && !self.declares(key)
            && !is_label()
    }

    fn declares(self, key: &str) -> bool {
        self.0.iter().any(|name| name.rsplit('.').next() == Some(key))
    }

    /// Whether one mask over all of `value` would hide a command, or which secret is meant.
    pub(super) fn are_in(self, value: JsonRef<'_>) -> bool {
        let is_run = |key: Cow<'_, str>| is_program_name(&key) || self.declares(&key) || is_label(&key);
        match value.kind() {
            Kind::Object => value.members().any(|(key, inner)| key.as_text().is_some_and(is_run) || self.are_in(inner)),
            Kind::Array => is_command_words(value) || value.flattened().any(|item| self.are_in(item)),
            _ => value.as_text().is_some_and(|text| command_start(&text).is_some()),
        }
    }
}

/// Whether an argument such as `secret_ids` or `tokenName` says which secret is meant, and does not hold it.
fn is_label(name: &str) -> bool {
    // In a map of secrets, `DB_NAME` or `id` may well be the name of one.
    if !is_secret_name(name) {
        return name != "id" && LABELS.contains(&name);
    }
    let name = name.trim_end_matches(['s', 'S']);
    let start = name.rfind(|each: char| !each.is_ascii_alphabetic()).map_or(0, |at| name.ceil_char_boundary(at + 1));
    let word = &name[start..];
    let last = word.rfind(|each: char| each.is_ascii_lowercase()).map_or(word, |lower| {
        let capital =
            if lower + 1 < word.len() { Some(lower + 1) } else { word.rfind(|each: char| each.is_ascii_uppercase()) };
        &word[capital.unwrap_or(0)..]
    });
    // A session's or a cookie's id is all that it takes to use it.
    let is_a_ticket = ["session", "cookie", "auth"].iter().any(|kind| name.to_ascii_lowercase().contains(kind));
    LABELS.iter().any(|label| last.eq_ignore_ascii_case(label)) && !(is_a_ticket && last.eq_ignore_ascii_case("id"))
}

/// Whether a list is a program and its arguments.
pub(super) fn is_command_words(list: JsonRef<'_>) -> bool {
    let words: Vec<_> = list.items().take(WORDS_READ).map_while(JsonRef::as_text).collect();
    command_start(&words.join(" ")) == Some(0)
}
