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
                out.without_nulls(value.view(), LEVELS);
                out.finish_within(&FROM_UPSTREAMS)
            })
        });
        if let Some(copied) = copied.await {
            result.set(key, copied);
        }
    }
    result
}

/// Whether the copy would differ. Most content that has the word has it only in its text.
fn has_null(value: JsonRef<'_>, levels: usize) -> bool {
    let in_member = |(key, value): (JsonRef<'_>, JsonRef<'_>)| {
        value.is(Kind::Null) || !key.is_text("_meta") && has_null(value, levels - 1)
    };
    levels > 0 && (value.items().any(|item| has_null(item, levels - 1)) || value.members().any(in_member))
}
