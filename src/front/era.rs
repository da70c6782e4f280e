//! Which revision a request speaks, and how its answer differs for that.

use serde_json::json;

use super::nulls::without_nulls;
use super::url_visits;
use crate::model::{Client, Era};
use crate::support::budget::FROM_UPSTREAMS;
use crate::support::limits;
use crate::support::offload::Effort;
use crate::support::text::clip;
use crate::wire::bridge::{ErrorCode, ProtocolVersion, known_revision};
use crate::wire::{Answer, Fields, Json, JsonWriter, Key, Kind, RpcError};

/// The methods whose results a modern client may cache.
const CACHEABLE: [&str; 5] =
    ["tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read"];

/// A modern request that is merely named `initialize` asks for a method that its revision does not have.
pub(super) fn is_handshake(method: &str, params: &Fields) -> bool {
    method == "initialize" && (params.has(Key::ProtocolVersion) || !params.meta().has(Key::MetaProtocolVersion))
}

/// The capabilities in a handshake that will be accepted.
pub(super) fn declared_in_handshake<'a>(method: &str, params: &'a Fields) -> Option<&'a Json> {
    static NONE: Json = Json::EMPTY_OBJECT;
    let capabilities = params.get(Key::Capabilities).unwrap_or(&NONE);
    let is_valid = capabilities.view().is(Kind::Object) && check_size_of_capabilities(capabilities).is_ok();
    (method == "initialize" && is_valid).then_some(capabilities)
}

/// The era of a request other than the handshake. Without a handshake, its `_meta` must say all that one would.
pub(super) fn era_of(method: &str, meta: &Fields, has_shaken_hands: bool) -> Result<Era, RpcError> {
    let stated =
        meta.text(Key::MetaProtocolVersion).map(|name| known_revision(&name).ok_or_else(|| unsupported(&name)));
    let era = match stated.transpose()? {
        Some(revision) if !revision.has_initialize() => Era::Modern,
        _ => Era::Legacy,
    };
    // A legacy client may ping before it shakes hands.
    if era == Era::Modern || method == "server/discover" || !has_shaken_hands && method != "ping" {
        check_self_contained(meta)?;
    }
    Ok(era)
}

fn unsupported(requested: &str) -> RpcError {
    RpcError::standard(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION, "Unsupported protocol version")
        .with_data(&json!({"requested": clip(requested, 256), "supported": ProtocolVersion::KNOWN_VERSIONS}))
}

pub(super) fn check_self_contained(meta: &Fields) -> Result<(), RpcError> {
    let present = [
        (Key::MetaProtocolVersion, meta.has_a(Key::MetaProtocolVersion, Kind::String)),
        (Key::MetaCapabilities, meta.has_a(Key::MetaCapabilities, Kind::Object)),
    ];
    let missing = Vec::from_iter(present.iter().filter(|(_, is_present)| !is_present).map(|(key, _)| key.as_str()));
    if missing.is_empty() {
        return meta.get(Key::MetaCapabilities).map_or(Ok(()), check_size_of_capabilities);
    }
    let message = format!("request _meta is missing or has malformed required fields: {}", missing.join(", "));
    Err(RpcError::standard(ErrorCode::INVALID_PARAMS, &message))
}

/// A session keeps them, and many a request reads them.
pub(super) fn check_size_of_capabilities(value: &Json) -> Result<(), RpcError> {
    if value.len() <= limits::SMALL_MESSAGE_BYTES {
        return Ok(());
    }
    let limit = limits::SMALL_MESSAGE_BYTES >> 10;
    Err(RpcError::ours(ErrorCode::INVALID_PARAMS, format_args!("the capabilities are over the limit of {limit} KiB")))
}

/// Adds what the client's revision requires, and takes out what it would reject.
pub(super) async fn adapted(answer: Answer, method: &str, client: &Client) -> Answer {
    let era = client.era;
    let result = answer.or_else(|error| match (error.code, era) {
        (ErrorCode::RESOURCE_NOT_FOUND, Era::Modern) => Err(RpcError { code: ErrorCode::INVALID_PARAMS, ..error }),
        (url_visits::REQUIRED, Era::Modern) => url_visits::as_input_required(error, method, client),
        _ => Err(error),
    })?;
    let mut result = without_nulls(result).await;
    let is_cacheable = CACHEABLE.contains(&method) && !result.asks_for_input();
    if era == Era::Modern {
        result.set_if_absent(Key::ResultType, || Json::of("complete"));
        if is_cacheable {
            result.set_if_absent(Key::TtlMs, || Json::of(&0));
            result.set_if_absent(Key::CacheScope, || Json::of("private"));
        }
        return Ok(result);
    }
    if method != "server/discover" && result.has_result_type("complete") {
        result.remove(Key::ResultType);
    }
    if is_cacheable {
        [Key::TtlMs, Key::CacheScope].into_iter().for_each(|key| result.set(key, None));
    }
    if matches!(method, "tools/call" | "tasks/result") && !result.may_have_a(Key::StructuredContent, Kind::Object) {
        result = Effort::walking(result.len()).spend(move || with_structure_as_text(result)).await;
    }
    Ok(result)
}

/// Legacy clients take only an object as structured output. Anything else goes first in the content, unless it is there.
fn with_structure_as_text(mut result: Fields) -> Fields {
    let structure = result.remove(Key::StructuredContent).filter(|structure| !structure.view().is(Kind::Null));
    let (Some(structure), Some(content)) = (structure, result.get(Key::Content)) else { return result };
    let first_text = content.view().items().next().and_then(|block| block.get("text")?.as_text());
    let first = first_text.and_then(|text| Json::parse(text.into_owned()).ok());
    if first.is_none_or(|first| first.view().canonical() != structure.view().canonical()) {
        let mut out = JsonWriter::with_capacity(content.len() + 2 * structure.len() + 64);
        out.array(|out| {
            out.object(|block| {
                block.key("type").text("text");
                block.key("text").text(structure.view().without_repeats().view().spelling());
            });
            content.view().items().for_each(|block| out.value(block));
        });
        result.set(Key::Content, out.finish_within(&FROM_UPSTREAMS));
    }
    result
}
