//! Tells phone numbers from dates, amounts, addresses and ids.

use super::candidate::Candidate;
use super::label::Label;

/// National groupings, besides those with a leading 0, that little else shares.
const NATIONAL_SHAPES: [&str; 16] = [
    "ddd-ddd-dddd",
    "ddd.ddd.dddd",
    "ddd ddd-dddd",
    "ddd/ddd-dddd",
    "(ddd) ddd-dddd",
    "(ddd) ddd dddd",
    "(ddd) ddd.dddd",
    "(ddd) ddddddd",
    "(ddd)ddd-dddd",
    "(ddd)ddddddd",
    "(ddd)-ddd-dddd",
    "(ddd) ddd-dd-dd",
    "(dd) dddd-dddd",
    "(dd) dddd dddd",
    "(dd) ddddd-dddd",
    "ddd-dddd-dddd",
];
const DATE_SHAPES: [&str; 7] =
    ["dddd-dd-dd", "dd-dd-dddd", "dd-d-dddd", "d-dd-dddd", "dd-dd-dd", "dddd-d-dd", "dddd-dd-d"];

pub(super) fn is_phone(number: &Candidate<'_>) -> bool {
    let looks_like_one = match number.label {
        _ if number.digits.len() > 15 => false,
        Label::Phone => !is_unix_time(number),
        _ if number.shape.contains('+') => is_international(number),
        _ => is_national(number) && !number.is_reference() && !is_part_of_a_row(number),
    };
    looks_like_one
        && number.shape.matches('(').count() == number.shape.matches(')').count()
        && !is_something_else(number)
}

fn is_international(number: &Candidate<'_>) -> bool {
    let is_grouped = number.groups().count() > 1;
    match number.digits {
        [b'0', ..] => false,
        [b'1', rest @ ..] => rest.len() == 10 || rest.len() == 7 && number.shape.ends_with("ddd-dddd"),
        digits => digits.len() >= if is_grouped { 8 } else { 10 },
    }
}

fn is_national(number: &Candidate<'_>) -> bool {
    let Candidate { digits, shape, .. } = *number;
    let (groups, first) = (number.groups().count(), number.groups().next().unwrap_or(0));
    // The 1 of North America and the 8 of Russia, dialled before the area.
    let (digits, shape) = match (digits, shape.split_at_checked(2)) {
        ([b'1' | b'8', rest @ ..], Some(("d-" | "d " | "d.", shape))) => (rest, shape),
        _ => (digits, shape),
    };
    match digits {
        // Opening hours, such as 09.00-17.00.
        [b'0', ..] if shape.contains('.') && shape.contains('-') => false,
        [b'0', b'0', b'1'..=b'9', ..] => groups > 2 && first <= 5 && digits.len() >= 11,
        [b'0', b'1'..=b'9', ..] => {
            let is_long_enough = digits.len() >= if shape.starts_with('(') || groups > 2 { 9 } else { 10 };
            groups > 1 && (2..=5).contains(&first) && is_long_enough && digits.len() <= 12 && !is_in_fours(number)
        }
        [b'2'..=b'9', ..] if shape == "ddd ddd dddd" => true,
        // Mobiles in China.
        [b'1', b'3'..=b'9', ..] if shape == "ddd dddd dddd" => true,
        _ => NATIONAL_SHAPES.contains(&shape),
    }
}

fn is_in_fours(number: &Candidate<'_>) -> bool {
    number.groups().all(|length| length == 4)
}

/// A date, an IP address, a decimal, coordinates, an amount of money, or the start of a time.
fn is_something_else(number: &Candidate<'_>) -> bool {
    let Candidate { before, after, shape, .. } = *number;
    let is_date = |word: &str| {
        DATE_SHAPES.iter().any(|date| ["-", "/", "."].iter().any(|separator| word.split(separator).eq(date.split('-'))))
    };
    let unsigned = shape.trim_start_matches('+');
    let dotted_parts = if unsigned.contains([' ', '-']) { 0 } else { unsigned.split('.').count() };
    unsigned.split([' ', '(', ')']).any(is_date)
        || dotted_parts == 4 && number.groups().all(|length| length <= 3)
        // Domain registries write `+1.4155550123`.
        || dotted_parts == 2 && shape != "+d.dddddddddd" && number.label != Label::Phone
        || unsigned.rsplit_once('.').is_some_and(|(whole, cents)| cents == "dd" && !whole.contains('.'))
        || shape.contains(' ') && shape.split(' ').all(|word| word.matches('.').count() == 1)
        || before.ends_with(['$', '€', '£', '¥'])
        || matches!(after.as_bytes(), [b':', b'0'..=b'9', ..] | [b'%', b' ', ..] | [b'%'])
        || matches!(before.as_bytes(), [.., b'0'..=b'9', b':']) && shape.starts_with("dd ")
}

fn is_unix_time(number: &Candidate<'_>) -> bool {
    matches!(number.digits, [b'1', b'5'..=b'9', ..]) && matches!(number.shape, "dddddddddd" | "ddddddddddddd")
}

/// Equal groups go on before or after it, as in a hex dump or an account number.
fn is_part_of_a_row(number: &Candidate<'_>) -> bool {
    let width = number.groups().next().unwrap_or(0);
    let is_group = |word: &[u8]| word.len() == width && word.iter().all(u8::is_ascii_digit);
    let near = width + 1;
    let previous = number.before.as_bytes().strip_suffix(b" ").map(|rest| &rest[rest.len().saturating_sub(near)..]);
    let next = number.after.as_bytes().strip_prefix(b" ").map(|rest| &rest[..near.min(rest.len())]);
    let previous = previous.and_then(|rest| rest.rsplit(u8::is_ascii_whitespace).next());
    let next = next.and_then(|rest| rest.split(|byte| byte.is_ascii_whitespace() || b".,\"".contains(byte)).next());
    number.groups().rev().skip(1).all(|length| length == width)
        && number.shape.split(' ').count() == number.groups().count()
        && (previous.is_some_and(is_group) || next.is_some_and(is_group) && number.groups().last() == Some(width))
}
