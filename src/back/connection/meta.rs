//! The `_meta` that an upstream gets with a client's request.

use crate::model::{Client, PROTOCOL_META, TASKS};
use crate::wire::{Fields, Json, JsonRef, JsonWriter, Key, Kind};

/// The client's `_meta`, less what describes its own link with us. `approved` takes the place of its own members.
pub(super) fn meta_for(client: &Client, approved: Option<&Json>, is_for_a_modern_upstream: bool) -> Fields {
    let mut meta = client.meta.clone();
    if let Some(approved) = approved {
        meta.keep_only(&PROTOCOL_META);
        meta.add_members_of(approved);
    }
    meta.remove(Key::MetaProtocolVersion);
    meta.remove(Key::HoldId);
    // It would put the request into whichever task it names.
    meta.remove(Key::RelatedTask);
    if is_for_a_modern_upstream {
        let capabilities = &client.capabilities;
        let carried = if client.is_modern() { capabilities.clone() } else { without_tasks(capabilities.view()) };
        meta.set(Key::MetaCapabilities, carried);
        if let Some(level) = client.log_level {
            meta.set(Key::MetaLogLevel, Json::of(level.as_str()));
        }
    } else {
        for key in [Key::MetaClientInfo, Key::MetaCapabilities, Key::MetaLogLevel] {
            meta.remove(key);
        }
    }
    meta
}

/// A legacy client could not follow a modern upstream's task.
fn without_tasks(capabilities: JsonRef<'_>) -> Json {
    let mut out = JsonWriter::default();
    out.object(|out| {
        for (feature, settings) in capabilities.members().filter(|(feature, _)| !feature.is_text("tasks")) {
            if feature.is_text("extensions") && settings.is(Kind::Object) {
                let others = settings.members().filter(|(name, _)| !name.is_text(TASKS));
                out.same_key(feature).object(|out| others.for_each(|(name, value)| out.same_key(name).value(value)));
            } else {
                out.same_key(feature).value(settings);
            }
        }
    });
    out.finish()
}
