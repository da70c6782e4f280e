//! What the words before a number, its JSON key or its column's header say that it is.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    None,
    Phone,
    Ssn,
    Card,
    /// An order number or the like, even if it is grouped like a phone number.
    Reference,
}

const LOOK_BACK_BYTES: usize = 48;
const PHONE: &str = "phone phones telephone tel mobile cell cellphone fax call whatsapp sms msisdn phonenumber \
    telefon telefono teléfono telefone téléphone tél handy";
const SSN: &str = "ssn ssns social";
const CARD: &str = "card cards cc pan creditcard cardnumber";
const REFERENCE: &str = "order orders invoice sku tracking ref reference ticket serial part isbn po version build \
    transaction txn shipment receipt";
/// Words that may stand between a label and its number.
const FILLER: &str = "number numbers no nr num is was security home work office primary value e";
/// These carry "call" on to its number, but not "order": "ask about your order on 020 7946 0958".
const DIRECTIONS: &str = "at on me us him her them";

impl Label {
    /// The label that `text` ends with. If it has no words but filler, that is `outer`.
    pub(super) fn ending(text: &str, outer: Self) -> Self {
        let recent = &text[text.ceil_char_boundary(text.len().saturating_sub(LOOK_BACK_BYTES))..];
        let (mut is_id, mut is_directed) = (false, false);
        for word in words_backwards(recent) {
            let is_in = |list: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(word));
            match word {
                _ if is_in(FILLER) => {}
                _ if is_in("id ids") => is_id = true,
                _ if is_in(DIRECTIONS) => is_directed = true,
                _ if is_in(REFERENCE) && !is_directed => return Self::Reference,
                _ if is_in(PHONE) && !is_id => return Self::Phone,
                _ if is_in(SSN) && !is_id => return Self::Ssn,
                _ if is_in(CARD) && !is_id => return Self::Card,
                _ => return Self::None,
            }
        }
        if is_id || is_directed && outer == Self::Reference { Self::None } else { outer }
    }

    /// The label of a number that follows `text`. A label does not reach past another value.
    pub(super) fn before(text: &str, outer: Self) -> Self {
        let recent = &text[text.ceil_char_boundary(text.len().saturating_sub(LOOK_BACK_BYTES))..];
        let clause = recent.rsplit(|next: char| next.is_ascii_digit() || ",;\n".contains(next)).next();
        Self::ending(clause.unwrap_or(recent), outer)
    }
}

/// Splits at anything but a letter, and inside camelCase.
fn words_backwards(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit(|next: char| !next.is_alphabetic()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let is_hump = |pair: &[u8]| matches!(pair, [b'a'..=b'z', b'A'..=b'Z']);
            let start = rest.as_bytes().windows(2).rposition(is_hump).map_or(0, |hump| hump + 1);
            let word;
            (rest, word) = rest.split_at(start);
            Some(word).filter(|word| !word.is_empty())
        })
    })
}
