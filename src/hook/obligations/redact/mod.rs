//! `redact:pii`: masks e-mail addresses, phone, card and social security numbers, and IBANs.
//!
//! Every step takes time in proportion to the length of its input.

mod candidate;
#[cfg(any(test, fuzzing))]
pub(crate) mod checks;
mod checksum;
mod editor;
mod email;
mod kind;
mod label;
mod message;
mod numbers;
mod phone;
mod text;
mod value;

use super::obligation::Obligation;
use crate::model::Mask;

pub(super) struct RedactPii;

impl Obligation for RedactPii {
    fn name(&self) -> &str {
        "redact:pii"
    }

    fn mask(&self) -> Option<Mask> {
        Some(Mask { result: message::redact_result, other: message::redact_params })
    }
}

#[cfg(test)]
mod tests;
