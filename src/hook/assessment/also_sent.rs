//! What an upstream gets beside a call's arguments. The approver is shown it, and an approved call sends no more.

use serde_json::{Map, Value};

use super::arguments::ArgumentsCopy;
use crate::decision::Params;
use crate::model::{PROTOCOL_META, ToolCall};
use crate::support::masking::MASK;
use crate::wire::{Json, JsonWriter};

const META: &str = "_meta";

/// Puts a masked, bounded copy in `params`. `own_meta` is the part of `_meta` that a tool may act on.
pub(in crate::hook) fn show(params: &mut Params, call: &ToolCall, own_meta: Option<&Json>) {
    let parts = [
        (META, own_meta),
        ("inputResponses", call.input_responses.as_ref()),
        ("requestState", call.request_state.as_ref()),
    ];
    if parts.iter().all(|(_, part)| part.is_none()) {
        return;
    }
    let mut all = JsonWriter::default();
    all.object(|out| {
        parts.iter().for_each(|(name, part)| part.iter().for_each(|part| out.key(name).value(part.view())))
    });
    let copy = ArgumentsCopy::of(all.finish().view().canonical().view(), &[]);
    (params.also_sent, params.also_sent_shortened) = (Some(copy.value), copy.shortened);
}

pub(in crate::hook) fn shown_meta(also_sent: Option<&Value>) -> Option<&Value> {
    also_sent?.get(META)
}

/// The `_meta` of an approved retry: each member as the approver saw it, and no other.
///
/// A client adds ids of its own to each request, so a retry whose `_meta` differs cannot count as another call.
pub(in crate::hook) fn approved_meta(seen: Option<&Value>, copy_now: Option<&Value>, own_meta: Option<&Json>) -> Json {
    let none = Map::new();
    let seen = seen.and_then(Value::as_object).unwrap_or(&none);
    let mut out = JsonWriter::default();
    out.object(|out| {
        for (name, shown) in seen.iter().filter(|(name, _)| PROTOCOL_META.iter().all(|key| key.as_str() != *name)) {
            let is_unchanged = copy_now.and_then(|copy| copy.get(name)) == Some(shown);
            let is_whole = || ![MASK, "[shortened: "].iter().any(|mark| shown.to_string().contains(mark));
            match own_meta.and_then(|own| own.view().get(name)).filter(|_| is_unchanged) {
                Some(given) => out.key(name).value(given),
                None if is_whole() => out.key(name).value(Json::of(shown).view()),
                None => {}
            }
        }
    });
    out.finish()
}
