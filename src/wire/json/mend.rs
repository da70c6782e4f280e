//! Removes, in place, the two things in a JSON text that its next reader might take in another way than we do.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::scan;
use crate::wire::unreadable::Unreadable;

const ESCAPE_BYTES: usize = br"\ufffd".len();

pub(in crate::wire) fn mend(text: &mut [u8]) -> Result<(), Unreadable> {
    simdutf8::basic::from_utf8(text).map_err(|_| Unreadable::NotJson)?;
    replace_half_pairs(text);
    join_lines(text)
}

/// On a pipe a line break ends a message, so one inside a payload could start a message that nobody has judged.
fn join_lines(text: &mut [u8]) -> Result<(), Unreadable> {
    if memchr::memchr2(b'\n', b'\r', text.trim_ascii()).is_some() {
        // Only in valid JSON is every line break mere space.
        scan::end(text, scan::value(text, 0, 0)?)?;
        text.iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
    }
    Ok(())
}

/// JavaScript leaves half a surrogate pair when it cuts an emoji. Each becomes U+FFFD.
fn replace_half_pairs(text: &mut [u8]) {
    static ESCAPE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(br"\u"));
    static SURROGATES: LazyLock<[Finder<'static>; 2]> = LazyLock::new(|| [br"\ud", br"\uD"].map(Finder::new));
    let Some(first_escape) = ESCAPE.find(text) else { return };
    for surrogate in &*SURROGATES {
        let mut from = first_escape;
        while let Some(at) = surrogate.find(&text[from..]).map(|found| from + found) {
            let has_other_half = match escaped_unit(text, at) {
                Some(0xd800..=0xdbff) => matches!(escaped_unit(text, at + ESCAPE_BYTES), Some(0xdc00..=0xdfff)),
                Some(0xdc00..=0xdfff) => {
                    matches!(at.checked_sub(ESCAPE_BYTES).and_then(|at| escaped_unit(text, at)), Some(0xd800..=0xdbff))
                }
                _ => true,
            };
            if !has_other_half {
                text[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
            }
            from = at + 1;
        }
    }
}

/// The code unit of the `\uXXXX` at this offset, unless its backslash is itself escaped.
fn escaped_unit(text: &[u8], at: usize) -> Option<u16> {
    let digits = text.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    let backslashes_before = text[..at].iter().rev().take_while(|byte| **byte == b'\\').count();
    let mut unit = [0; 2];
    let is_escape = backslashes_before % 2 == 0 && hex::decode_to_slice(digits, &mut unit).is_ok();
    is_escape.then_some(u16::from_be_bytes(unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_halves_are_replaced() {
        let mut text = br"\ud83d \ud83d\uDE00 \\ud83d\ude00 \uD83D\uD83D\ude00 \ud7ff \ud8".to_vec();
        replace_half_pairs(&mut text);
        assert_eq!(str::from_utf8(&text), Ok(r"\ufffd \ud83d\uDE00 \\ud83d\ufffd \ufffd\uD83D\ude00 \ud7ff \ud8"));
    }
}
