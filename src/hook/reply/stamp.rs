//! `_meta.reeflex`: how a call ended, for a program that must act on it without reading prose.

use serde::Serialize;

use crate::audit::{Outcome, UNROUTED};
use crate::support::budget::FROM_UPSTREAMS;
use crate::support::offload::Effort;
use crate::wire::{Fields, Json, JsonRef, JsonWriter, Key, Kind, RpcError};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::hook) enum Ran {
    Yes,
    /// The upstream certainly did not take the call, so sending it again repeats nothing.
    No,
    Unknown,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Stamp<'a> {
    outcome: &'static str,
    rule: Option<&'a str>,
    ran: Ran,
}

impl<'a> Stamp<'a> {
    /// For a call that was refused before any decision.
    pub(crate) const TURNED_AWAY: Self = Self { outcome: UNROUTED, rule: None, ran: Ran::No };

    pub(in crate::hook) fn new(outcome: Outcome, rule: Option<&'a str>, ran: Ran) -> Self {
        Self { outcome: outcome.as_str(), rule, ran }
    }

    pub(in crate::hook) fn outcome(self) -> &'static str {
        self.outcome
    }

    /// It replaces any that the upstream wrote.
    pub(in crate::hook) fn on_result(self, mut result: Fields) -> Fields {
        result.meta_mut().set(Key::Reeflex, Json::of(&self));
        result
    }

    pub(crate) async fn on_error(self, RpcError { code, details }: RpcError) -> RpcError {
        let stamp = Json::of(&self);
        RpcError { code, details: Effort::scanning(details.len()).spend(move || with_stamp(details, &stamp)).await }
    }

    /// For an error of ours that takes the place of an answer which had the stamp `earlier`.
    pub(crate) fn carry_to_error(earlier: Option<&Json>, error: RpcError) -> RpcError {
        match earlier {
            Some(stamp) => RpcError { code: error.code, details: with_stamp(error.details, stamp) },
            None => error,
        }
    }

    /// For the members of an error, on a thread that may spend time on them.
    pub(in crate::hook) fn on_error_members(self, members: Fields) -> Fields {
        with_stamp(members, &Json::of(&self))
    }
}

fn with_stamp(mut error: Fields, stamp: &Json) -> Fields {
    let own = error.view(Key::Data).unwrap_or(JsonRef::NULL);
    // Text or a list has no room for a member of ours, and the client expects it as the upstream wrote it.
    if !matches!(own.kind(), Kind::Null | Kind::Object) {
        return error;
    }
    let mut data = JsonWriter::default();
    data.object(|data| {
        if matches!(own.kind(), Kind::Object) {
            let kept = own.members().filter(|(key, _)| !key.is_text(Key::Reeflex.as_str()));
            kept.for_each(|(key, value)| data.same_key(key).value(value));
        }
        data.key(Key::Reeflex.as_str()).value(stamp.view());
    });
    error.set(Key::Data, data.finish_within(&FROM_UPSTREAMS));
    error
}
