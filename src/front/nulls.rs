//! Leaves nulls out of a result's content. Some servers write one for every optional member that they do not set, and
//! the official TypeScript client rejects the whole result for it.

use crate::support::budget::FROM_UPSTREAMS;
use crate::support::offload::Effort;
use crate::wire::{Fields, JsonRef, JsonWriter, Key, Kind};

/// The members whose insides the protocol defines. In `structuredContent` and `_meta`, a null is data.
const DEFINED: [Key; 4] = [Key::Content, Key::Contents, Key::Messages, Key::Completion];
/// Down to the members of `messages[].content.icons[]`.
const LEVELS: usize = 5;

pub(super) async fn without_nulls(mut result: Fields) -> Fields {
    for key in DEFINED {
        let suspect = result.get(key).filter(|value| memchr::memmem::find(value.view().bytes(), b"null").is_some());
        let Some(value) = suspect.cloned() else { continue };
        let copied = Effort::scanning(value.len() * LEVELS).spend(move || {
            has_null(value.view(), LEVELS).then(|| {
                let mut out = JsonWriter::with_capacity(value.len());
                copy(value.view(), LEVELS, &mut out);
                out.finish_within(&FROM_UPSTREAMS)
            })
        });
        if let Some(copied) = copied.await {
            result.set(key, copied);
        }
    }
    result
}

fn levels_under(key: JsonRef<'_>, levels: usize) -> usize {
    if key.is_text("_meta") { 0 } else { levels - 1 }
}

fn has_null(value: JsonRef<'_>, levels: usize) -> bool {
    levels > 0
        && (value.items().any(|item| has_null(item, levels - 1))
            || value.members().any(|(key, value)| value.is(Kind::Null) || has_null(value, levels_under(key, levels))))
}

fn copy(value: JsonRef<'_>, levels: usize, out: &mut JsonWriter) {
    match value.kind() {
        Kind::Array if levels > 0 => out.array(|out| value.items().for_each(|item| copy(item, levels - 1, out))),
        Kind::Object if levels > 0 => out.object(|out| {
            for (key, value) in value.members().filter(|(_, value)| !value.is(Kind::Null)) {
                copy(value, levels_under(key, levels), out.same_key(key));
            }
        }),
        _ => out.value(value),
    }
}
