//! Finds card, account, social security and phone numbers in plain text.

use std::ops::Range;

use super::candidate::Candidate;
use super::checksum::{is_iban, is_of_a_card_network, passes_luhn};
use super::kind::PiiKind;
use super::label::Label;
use super::phone::is_phone;

const MIN_DIGITS: usize = 7;
const MIN_CARD_DIGITS: usize = 13;
const MAX_DIGITS: usize = 19;
const MAX_IBAN_CHARS: usize = 33;

pub(super) fn find(text: &str, outer: Label) -> Vec<(Range<usize>, PiiKind)> {
    let mut found = Vec::new();
    let (mut resume, mut run) = (0, Run::default());
    for (start, byte) in text.bytes().enumerate() {
        if start < resume || !(byte.is_ascii_alphanumeric() || b"+(".contains(&byte)) || !starts_word(&text[..start]) {
            continue;
        }
        let hit = if byte.is_ascii_alphabetic() {
            iban_length(&text[start..]).map(|length| (start + length, PiiKind::Iban))
        } else {
            run.number_at(text, start, outer)
        };
        if let Some((end, kind)) = hit {
            found.push((start..end, kind));
            resume = end;
        }
    }
    found
}

fn starts_word(before: &str) -> bool {
    match before.as_bytes() {
        // Escapes, in JSON that was cut short and in URLs.
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'2', b'0' | b'B'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

fn plain(character: char) -> char {
    match character {
        '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}' => ' ',
        '\u{2010}'..='\u{2013}' | '\u{2212}' => '-',
        other => other,
    }
}

fn iban_length(text: &str) -> Option<usize> {
    if !matches!(text.as_bytes(), [_, b'A'..=b'Z' | b'a'..=b'z', b'0'..=b'9', b'0'..=b'9', ..]) {
        return None;
    }
    let mut characters = Vec::new();
    for (at, character) in text.char_indices().take(2 * MAX_IBAN_CHARS) {
        if character.is_ascii_alphanumeric() {
            characters.push(character as u8);
            if !text[at + 1..].starts_with(|next: char| next.is_ascii_alphanumeric()) && is_iban(&characters) {
                return Some(at + 1);
            }
        } else if !matches!(plain(character), ' ' | '-') {
            break;
        }
    }
    None
}

/// The digits and separators that follow one position. Its buffers are used again for the next.
#[derive(Default)]
struct Run {
    digits: Vec<u8>,
    shape: String,
    /// For each group: where it ends in the text, in `digits` and in `shape`.
    ends: Vec<(usize, usize, usize)>,
}

impl Run {
    /// The longest number that starts here, so that a card is found with its expiry date behind it.
    fn number_at(&mut self, text: &str, start: usize, outer: Label) -> Option<(usize, PiiKind)> {
        let before = &text[..start];
        if matches!(before.as_bytes(), [.., b'0'..=b'9', b'.' | b'-']) {
            return None;
        }
        self.read(text, start);
        if self.ends.is_empty() {
            return None;
        }
        let label = Label::before(before, outer);
        self.ends.iter().rev().find_map(|&(end, digits, shape)| {
            let (digits, shape) = (&self.digits[..digits], &self.shape[..shape]);
            Some((end, Candidate { before, after: &text[end..], digits, shape, label }.kind()?))
        })
    }

    fn read(&mut self, text: &str, start: usize) {
        self.digits.clear();
        self.shape.clear();
        self.ends.clear();
        for (offset, character) in text[start..].char_indices() {
            let gap = self.shape.len() - self.shape.rfind('d').map_or(0, |digit| digit + 1);
            match plain(character) {
                '0'..='9' if self.digits.len() < MAX_DIGITS => {
                    self.digits.push(character as u8);
                    self.shape.push('d');
                    let end = start + offset + 1;
                    if self.digits.len() >= MIN_DIGITS && ends_number(&text[end..]) {
                        self.ends.push((end, self.digits.len(), self.shape.len()));
                    }
                }
                '+' if matches!(self.shape.as_str(), "" | "(") => self.shape.push('+'),
                // A row of single digits, which would otherwise be tried from each of them.
                _ if self.shape.ends_with(" d d d") => break,
                // Two spaces part the columns of a table.
                ' ' if self.shape.ends_with(' ') || self.digits.is_empty() && self.shape != "+" => break,
                separator @ (' ' | '-' | '.' | '/' | '(' | ')') if gap < 3 => self.shape.push(separator),
                _ => break,
            }
        }
    }
}

fn ends_number(after: &str) -> bool {
    match after.as_bytes() {
        // A phone's extension.
        [b'x', b'0'..=b'9', ..] => true,
        [b'.' | b'-', b'0'..=b'9', ..] => false,
        [next, ..] => !next.is_ascii_alphanumeric(),
        [] => true,
    }
}

impl Candidate<'_> {
    fn kind(&self) -> Option<PiiKind> {
        if self.is_card() {
            Some(PiiKind::Card)
        } else if self.is_ssn() {
            Some(PiiKind::Ssn)
        } else {
            is_phone(self).then_some(PiiKind::Phone)
        }
    }

    fn is_card(&self) -> bool {
        let is_called_a_card = self.label == Label::Card && self.digits.len() >= MIN_CARD_DIGITS;
        // Only the last group of a card has fewer than four digits.
        (is_called_a_card || is_of_a_card_network(self.digits))
            && passes_luhn(self.digits)
            && !self.shape.contains(['+', '(', ')', '/'])
            && self.groups().rev().skip(1).all(|length| (4..=8).contains(&length))
            && (!self.shape.contains('.') || self.groups().count() > 2)
    }

    fn is_ssn(&self) -> bool {
        let is_issued = !matches!(
            self.digits,
            [b'0', b'0', b'0', ..] | [b'6', b'6', b'6', ..] | [_, _, _, b'0', b'0', ..] | [.., b'0', b'0', b'0', b'0']
        );
        match self.shape {
            "ddd-dd-dddd" | "ddd dd dddd" | "ddd.dd.dddd" | "ddddddddd" if self.label == Label::Ssn => true,
            "ddd-dd-dddd" | "ddd dd dddd" => is_issued && !self.is_reference(),
            _ => false,
        }
    }
}
