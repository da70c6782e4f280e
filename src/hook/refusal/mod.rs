//! Every way of saying no to a call, in words that an agent can act on.

mod by_core;
mod by_gateway;

use serde::Serialize;

use super::reply::stamp::Ran;
use super::reply::tool_error::tool_error;
use crate::audit::Outcome;
use crate::support::masking::masked;
use crate::wire::{Fields, Json, Key, RpcError};

pub(crate) struct Refusal {
    pub(super) text: String,
    pub(super) outcome: Outcome,
    pub(super) ran: Ran,
    /// The cause in brief, for the record.
    pub(super) detail: String,
    /// Facts for programs, which go in `_meta`.
    meta: Vec<(Key, Json)>,
    /// The pending hold that the call could wait for.
    pub(crate) hold_id: Option<String>,
}

impl Refusal {
    fn new(outcome: Outcome, detail: impl Into<String>, text: String) -> Self {
        Self { text, outcome, ran: Ran::No, detail: detail.into(), meta: Vec::new(), hold_id: None }
    }

    fn with(mut self, key: Key, value: Option<impl Serialize>) -> Self {
        self.meta.extend(value.map(|value| (key, Json::of(&value))));
        self
    }

    /// Adds a sentence.
    pub(crate) fn noting(mut self, note: Option<String>) -> Self {
        self.text.extend(note.iter().flat_map(|note| [" ", note]));
        self
    }

    pub(super) fn into_result(self) -> Fields {
        let mut result = tool_error(&self.text);
        for (key, value) in self.meta {
            result.meta_mut().set(key, value);
        }
        result
    }
}

/// For a request that is not a tool call, and so has no result to carry the refusal.
impl From<Refusal> for RpcError {
    fn from(refusal: Refusal) -> Self {
        Self::internal(masked(&refusal.text))
    }
}
