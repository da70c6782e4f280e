//! The nonce and the time that make an envelope good for one submission.

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimePrinter;

use crate::decision::Meta;
use crate::support::secret::random_hex;

/// Core takes each nonce once, so every submission needs new ones.
pub(crate) fn fresh_meta() -> Meta {
    const WHOLE_SECONDS: DateTimePrinter = DateTimePrinter::new().precision(Some(0));
    Meta { nonce: random_hex(), signature: None, timestamp: WHOLE_SECONDS.timestamp_to_string(&Timestamp::now()) }
}
