//! Why a message is not taken.

use crate::support::limits;

/// Never quotes the message, which may hold secrets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("the message is over the limit of {} MiB", limits::MESSAGE_BYTES >> 20)]
    TooLong,
    #[error(
        "overloaded -- large requests in flight take up the limit of {} MiB; this one did not run, so try again shortly",
        limits::BUFFERED_BYTES >> 20
    )]
    NoRoom,
    #[error("the message reaches the JSON nesting limit of {}", limits::JSON_DEPTH)]
    TooDeep,
    #[error("the message stopped coming halfway, while others waited for its memory")]
    Stalled,
    /// They are copied into tables and errors.
    #[error("the message's id or method is over the limit of {} KiB", limits::SMALL_MESSAGE_BYTES >> 10)]
    LongIdOrMethod,
    #[error("the message is not valid JSON")]
    NotJson,
    #[error("batches are not supported: send one JSON-RPC message at a time")]
    Batch,
    #[error("the message is not valid JSON-RPC")]
    NotJsonRpc,
}
