//! Splits a name into lower-case words, in any naming style.

use std::borrow::Cow;

/// Words end at punctuation, at digits, and where camelCase starts a new one. `&` and `+` are "and".
pub(in crate::classify) fn split(name: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let (mut rest, mut follows_lower) = (name.chars(), false);
    while let Some(character) = rest.next() {
        let starts_word = character.is_uppercase() && (follows_lower || goes_on_as_a_word(rest.as_str()));
        if (starts_word || !character.is_alphabetic()) && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if character.is_ascii_alphabetic() {
            word.push(character.to_ascii_lowercase());
        } else if character.is_alphabetic() {
            word.extend(character.to_lowercase());
        } else if matches!(character, '&' | '+') {
            words.push("and".to_owned());
        }
        follows_lower = character.is_lowercase();
    }
    words.extend(Some(word).filter(|word| !word.is_empty()));
    words
}

/// Whether the capital before `rest` starts a word. The `R` of `HTTPResponse` does, but not the `L` of `URLs`.
fn goes_on_as_a_word(rest: &str) -> bool {
    rest.strip_prefix('s').unwrap_or(rest).starts_with(char::is_lowercase)
}

/// A plural is a noun, since tools are never named in the third person.
pub(in crate::classify) fn is_plural(word: &str) -> bool {
    word.len() > 2 && word.ends_with('s') && !["ss", "us", "is", "alias"].iter().any(|ending| word.ends_with(ending))
}

pub(super) fn singular(word: &str) -> Cow<'_, str> {
    match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y").into(),
        None => word.strip_suffix('s').filter(|_| is_plural(word)).unwrap_or(word).into(),
    }
}
