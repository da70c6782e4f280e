//! What makes digits a card number, and letters and digits an IBAN.

/// Whether ASCII digits have a card network's prefix and length.
pub(super) fn is_of_a_card_network(digits: &[u8]) -> bool {
    let Some(first_four) = digits.get(..4) else { return false };
    let prefix = first_four.iter().fold(0, |prefix, digit| prefix * 10 + u32::from(digit - b'0'));
    // Without the prefix, one in ten timestamps and long ids would pass.
    let lengths: &[usize] = match prefix {
        2200..=2204 | 2221..=2720 | 5100..=5599 | 8100..=8299 | 9792 => &[16],
        3400..=3499 | 3700..=3799 => &[15],
        3000..=3099 | 3600..=3699 | 3800..=3999 => &[14, 16],
        3500..=3599 | 5000..=5099 | 5600..=5899 | 6000..=6999 => &[16, 19],
        4000..=4999 => &[13, 16, 19],
        _ => &[],
    };
    lengths.contains(&digits.len())
}

pub(super) fn passes_luhn(digits: &[u8]) -> bool {
    let weighted = digits.iter().rev().enumerate().map(|(place, digit)| {
        let value = u32::from(digit - b'0') << (place % 2);
        value / 10 + value % 10
    });
    weighted.sum::<u32>() % 10 == 0
}

/// The countries whose IBANs have each length.
const IBAN_LENGTHS: [(usize, &str); 18] = [
    (15, "NO"),
    (16, "BE"),
    (18, "AX DK FI FK FO GL NL SD"),
    (19, "MK SI"),
    (20, "AT BA EE KZ LT LU MN XK"),
    (21, "CH HR LI LV"),
    (22, "BG BH CR DE GB GE IE ME RS VA"),
    (23, "AE GI IL IQ OM SO TL"),
    (24, "AD CZ ES MD PK RO SA SE SK TN VG"),
    (25, "AO CV LY MZ PT ST"),
    (26, "DZ IR IS TR"),
    (27, "BI CM DJ FR GR IT MC MG MR SM"),
    (28, "AL AZ BY CI CY DO GT HN HU LB MA NI PL SN SV"),
    (29, "BR EG PS QA UA"),
    (30, "JO KW MU YE"),
    (31, "MT SC"),
    (32, "LC"),
    (33, "RU"),
];

/// Whether ASCII letters and digits have their country's length, and pass the mod 97 check.
pub(super) fn is_iban(characters: &[u8]) -> bool {
    let Some((head, account)) = characters.split_first_chunk::<4>() else { return false };
    let is_its_country = |country: &str| country.as_bytes().eq_ignore_ascii_case(&head[..2]);
    let values = account.iter().chain(head).filter_map(|character| char::from(*character).to_digit(36));
    IBAN_LENGTHS
        .iter()
        .any(|(length, countries)| *length == characters.len() && countries.split(' ').any(is_its_country))
        && values.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97) == 1
}
