//! The JSON grammar of RFC 8259. Each function takes an offset, and returns the offset after what it has passed.
//!
//! Whether the text is UTF-8 is checked elsewhere, in one quick pass.

use multiversion::multiversion;

use crate::support::limits;
use crate::wire::unreadable::Unreadable;

const BLOCK: usize = 64;

pub(in crate::wire) type Scanned = Result<usize, Unreadable>;

#[inline]
pub(in crate::wire) fn space(text: &[u8], mut at: usize) -> usize {
    while matches!(text.get(at), Some(b' ' | b'\t' | b'\n' | b'\r')) {
        at += 1;
    }
    at
}

/// Passes one value, which lies inside `depth` objects and arrays.
pub(in crate::wire) fn value(text: &[u8], mut at: usize, depth: usize) -> Scanned {
    // One bit for each container that is open, the innermost lowest: 1 for an object.
    let (mut containers, mut open) = (0_u128, 0);
    loop {
        at = space(text, at);
        at = match text.get(at) {
            Some(b'"') => string(text, at)?,
            Some(&bracket @ (b'{' | b'[')) => {
                if depth + open + 1 >= limits::JSON_DEPTH {
                    return Err(Unreadable::TooDeep);
                }
                let is_object = bracket == b'{';
                at = space(text, at + 1);
                if text.get(at) != Some(if is_object { &b'}' } else { &b']' }) {
                    (containers, open) = (containers << 1 | u128::from(is_object), open + 1);
                    at = if is_object { colon(text, string(text, at)?)? } else { at };
                    continue;
                }
                at + 1
            }
            Some(b't') => word(text, at, b"true")?,
            Some(b'f') => word(text, at, b"false")?,
            Some(b'n') => word(text, at, b"null")?,
            _ => number(text, at)?,
        };
        // A value has ended. Close containers until one of them goes on.
        loop {
            if open == 0 {
                return Ok(at);
            }
            at = space(text, at) + 1;
            match (text.get(at - 1), containers & 1 == 1) {
                (Some(b','), true) => break at = colon(text, string(text, space(text, at))?)?,
                (Some(b','), false) => break,
                (Some(b'}'), true) | (Some(b']'), false) => (containers, open) = (containers >> 1, open - 1),
                _ => return Err(Unreadable::NotJson),
            }
        }
    }
}

/// Passes an object. `member` gets the offsets of each key's start and end and of its value, and passes that value.
pub(in crate::wire) fn object(
    text: &[u8],
    mut at: usize,
    mut member: impl FnMut(std::ops::Range<usize>, usize) -> Scanned,
) -> Scanned {
    at = space(text, word(text, at, b"{")?);
    if text.get(at) == Some(&b'}') {
        return Ok(at + 1);
    }
    loop {
        let key = at..string(text, at)?;
        let value = space(text, colon(text, key.end)?);
        at = space(text, member(key, value)?);
        match text.get(at) {
            Some(b',') => at = space(text, at + 1),
            Some(b'}') => return Ok(at + 1),
            _ => return Err(Unreadable::NotJson),
        }
    }
}

/// Checks that nothing but space follows.
pub(in crate::wire) fn end(text: &[u8], at: usize) -> Result<(), Unreadable> {
    if space(text, at) == text.len() { Ok(()) } else { Err(Unreadable::NotJson) }
}

#[inline]
pub(super) fn colon(text: &[u8], at: usize) -> Scanned {
    word(text, space(text, at), b":")
}

#[inline]
fn word<const N: usize>(text: &[u8], at: usize, word: &[u8; N]) -> Scanned {
    if text.get(at..at + N) == Some(word) { Ok(at + N) } else { Err(Unreadable::NotJson) }
}

#[inline]
pub(super) fn string(text: &[u8], mut at: usize) -> Scanned {
    at = word(text, at, b"\"")?;
    let mut try_blocks_at = at + BLOCK;
    loop {
        if at > try_blocks_at {
            at = plain_blocks(text, at);
            try_blocks_at = at + 4 * BLOCK;
        }
        while let Some(eight) = text.get(at..).and_then(<[u8]>::first_chunk) {
            let stops = stops_in(u64::from_le_bytes(*eight));
            if stops != 0 {
                at += stops.trailing_zeros() as usize / 8;
                break;
            }
            at += 8;
        }
        at += match text.get(at..) {
            Some([b'"', ..]) => return Ok(at + 1),
            Some([b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..]) => 2,
            Some([b'\\', b'u', a, b, c, d, ..]) if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => 6,
            Some([plain @ b' '..=u8::MAX, ..]) if *plain != b'\\' => 1,
            _ => return Err(Unreadable::NotJson),
        };
    }
}

/// Long text is full of `\n` and `\"`, and stopping at each is slow. This passes whole blocks that hold nothing else
/// of note. It has no branch inside a block, so the compiler looks at many bytes at once, and with AVX2 at twice
/// as many.
#[multiversion(targets("x86_64+avx2"))]
fn plain_blocks(text: &[u8], mut at: usize) -> usize {
    while let Some(block) = text.get(at..).and_then(<[u8]>::first_chunk::<{ BLOCK + 1 }>) {
        let needs_a_look = |before: u8, byte: u8| {
            let is_common_escape = (byte == b'"') | (byte == b'n') | (byte == b'r') | (byte == b't');
            let is_escaped = before == b'\\';
            u8::from(is_escaped & !is_common_escape | !is_escaped & (byte == b'"') | (byte < b' '))
        };
        let first = needs_a_look(b' ', block[0]);
        if (0..BLOCK).fold(first, |any, index| any | needs_a_look(block[index], block[index + 1])) != 0 {
            break;
        }
        at += BLOCK + usize::from(block[BLOCK - 1] == b'\\');
    }
    at
}

/// Looks at eight bytes at once. The lowest bit of the result lies in the first quote, backslash or control character.
#[inline]
fn stops_in(bytes: u64) -> u64 {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    let below = |bytes: u64, bound: u64| bytes.wrapping_sub(EACH_BYTE * bound) & !bytes;
    let equal = |byte: u8| below(bytes ^ (EACH_BYTE * u64::from(byte)), 1);
    (below(bytes, 0x20) | equal(b'"') | equal(b'\\')) & (EACH_BYTE * 0x80)
}

#[inline]
fn number(text: &[u8], mut at: usize) -> Scanned {
    at += usize::from(text.get(at) == Some(&b'-'));
    at = if text.get(at) == Some(&b'0') { at + 1 } else { digits(text, at)? };
    if text.get(at) == Some(&b'.') {
        at = digits(text, at + 1)?;
    }
    if matches!(text.get(at), Some(b'e' | b'E')) {
        at = digits(text, at + 1 + usize::from(matches!(text.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Ok(at)
}

#[inline]
fn digits(text: &[u8], start: usize) -> Scanned {
    let mut at = start;
    while text.get(at).is_some_and(u8::is_ascii_digit) {
        at += 1;
    }
    if at > start { Ok(at) } else { Err(Unreadable::NotJson) }
}
