//! The nonce and the time that make an envelope good for one submission.

use crate::decision::Meta;
use crate::support::secret::random_hex;

/// Core takes each nonce once, so every submission needs new ones.
pub(crate) fn fresh_meta() -> Meta {
    Meta { nonce: random_hex(), signature: None, timestamp: format!("{:.0}", jiff::Timestamp::now()) }
}
