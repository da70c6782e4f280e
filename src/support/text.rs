//! Keeps text from users, agents and upstreams as text when a person reads it.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;

use super::platform::System;

/// Scripts such as Devanagari put this many on one letter. More are drawn over other lines.
const MOST_MARKS: usize = 3;
const AS_EMOJI: char = '\u{fe0f}';

/// Spells out whatever would keep a terminal from showing `text` as it is, in its order.
///
/// A terminal swaps two right-to-left words, or such a word and a number. Spelling out the character after the first
/// puts a Latin letter between them, which keeps their order.
pub(crate) fn escape(text: &str) -> Cow<'_, str> {
    if is_plain(text) {
        return Cow::Borrowed(text);
    }
    let (mut escaped, mut read, mut is_in_right_to_left) = (String::with_capacity(text.len()), 0, false);
    for (character, is_unseen) in unseen_marked(text) {
        read += character.len_utf8();
        let is_in_word = character.is_alphanumeric() || is_combining_mark(character);
        if is_unseen {
            escaped.extend(character.escape_default());
        } else if is_in_right_to_left && !is_in_word && would_join_right_to_left(&text[read..]) {
            escaped.extend(character.escape_unicode());
        } else {
            escaped.push(character);
        }
        let goes_on = is_in_right_to_left && (character.is_numeric() || is_combining_mark(character));
        is_in_right_to_left = !is_unseen && (goes_on || is_in_word && is_right_to_left(character));
    }
    if escaped == text { Cow::Borrowed(text) } else { Cow::Owned(escaped) }
}

/// Spells out only what [`is_control_or_format`], for text that is typed again or kept in a file.
pub(crate) fn escape_controls(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_control_or_format) {
        return Cow::Borrowed(text);
    }
    let spelled = |each: char| if is_control_or_format(each) { each.escape_default().to_string() } else { each.into() };
    Cow::Owned(text.chars().map(spelled).collect())
}

/// Each character, and whether a reader would miss it or take it for another.
pub(crate) fn unseen_marked(text: &str) -> impl Iterator<Item = (char, bool)> {
    let (mut base, mut marks) = (' ', 0);
    text.chars().map(move |character| {
        if character.is_ascii() || !is_combining_mark(character) {
            let is_unseen = is_control_or_format(character) || is_blank(character);
            (base, marks) = (if is_unseen { ' ' } else { character }, 0);
            return (character, is_unseen);
        }
        marks += 1;
        let is_in_place = match character {
            AS_EMOJI => marks == 1 && base >= '\u{2000}' && !base.is_alphanumeric(),
            _ => marks <= MOST_MARKS && base.is_alphabetic() && !is_blank(character),
        };
        (character, !is_in_place)
    })
}

/// Those that move the cursor, start a line, reorder text or hide in it. Names are compared without them, as
/// reeflex-core compares them, so this set must not grow.
pub(crate) fn is_control_or_format(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}'
        )
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// Drawn as a space or as nothing, though no shell takes it for one.
fn is_blank(character: char) -> bool {
    character != ' ' && character.is_whitespace()
        || matches!(
            character,
            '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{2800}'
                | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{fff0}'..='\u{fff8}' | '\u{fffc}'
                | '\u{1bca0}'..='\u{1bca3}' | '\u{1d159}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0080}'..='\u{e0fff}'
        )
}

fn is_right_to_left(character: char) -> bool {
    matches!(
        character,
        '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{10800}'..='\u{10fff}'
            | '\u{1e800}'..='\u{1efff}'
    )
}

fn would_join_right_to_left(rest: &str) -> bool {
    let next = rest.chars().find(|each| each.is_alphanumeric() || is_right_to_left(*each));
    next.is_some_and(|next| next.is_numeric() || is_right_to_left(next))
}

/// For text between tags in HTML, and for Slack's markup.
pub(crate) fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The longest start of `text` that fits in `max_bytes`.
pub(crate) fn clip(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

pub(crate) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
}

/// A word as it must be typed in this system's shell, for commands that we suggest.
pub(crate) fn shell_word(word: &str) -> String {
    System::THIS.quote(&escape_controls(word))
}

pub(crate) fn shell_path(path: &std::path::Path) -> String {
    shell_word(&path.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_only_what_could_deceive() {
        assert_eq!(escape("données 文件"), "données 文件");
        assert_eq!(escape("a\n\u{1b}[2J\u{202e}b"), r"a\n\u{1b}[2J\u{202e}b");
    }

    #[test]
    fn spells_out_blanks_and_stacked_marks_but_not_ordinary_writing() {
        assert_eq!(escape("a\u{3164}b\u{a0}c\u{2800}\td\u{fe0f}"), r"a\u{3164}b\u{a0}c\u{2800}\td\u{fe0f}");
        assert_eq!(escape("e\u{301}\u{301}\u{301}\u{301} =\u{338}"), "e\u{301}\u{301}\u{301}\\u{301} =\\u{338}");
        for ordinary in ["Vie\u{323}\u{302}t", "चीज़ों", "\u{2764}\u{fe0f}", "cat \u{5d0}\u{5d1}.txt"] {
            assert_eq!(escape(ordinary), ordinary);
        }
    }

    #[test]
    fn keeps_right_to_left_operands_in_order_and_changes_nothing_twice() {
        for (text, shown) in [
            ("mv \u{5d0} \u{5d1}", "mv \u{5d0}\\u{20}\u{5d1}"),
            ("mv \u{5d0}1 2", "mv \u{5d0}1\\u{20}2"),
            ("cat \u{627} > \u{628}", "cat \u{627}\\u{20}> \u{628}"),
        ] {
            assert_eq!([escape(text), escape(shown)], [shown, shown]);
        }
        assert_eq!(shlex::split(&shell_word("/\u{5d0}/\u{5d1}")).unwrap(), ["/\u{5d0}/\u{5d1}"]);
    }

    #[test]
    fn clips_between_characters() {
        assert_eq!(clip("aé", 2), "a");
        assert_eq!(clip("aé", 9), "aé");
    }
}
