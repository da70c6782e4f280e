//! Checks a request's params, and says which member is wrong so that a model can put it right.

use std::borrow::Cow;

use serde_json::json;

use super::url_visits;
use crate::support::text::clip;
use crate::wire::bridge::ErrorCode;
use crate::wire::{Fields, Key, Kind, RpcError};

/// Why a request gets an error.
pub(super) enum RequestError {
    InvalidParams(String),
    Other(RpcError),
}

impl<E: Into<RpcError>> From<E> for RequestError {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl RequestError {
    pub(super) fn into_error(self, method: &str) -> RpcError {
        match self {
            Self::Other(error) => error,
            Self::InvalidParams(detail) => {
                let message = format!("the params of {} are not valid: {detail}", clip(method, 256));
                RpcError::ours(ErrorCode::INVALID_PARAMS, message).with_data(&json!({"detail": detail}))
            }
        }
    }
}

pub(super) fn invalid(key: Key, expected: &str) -> RequestError {
    RequestError::InvalidParams(format!("`{}` must be {expected}", key.as_str()))
}

pub(super) fn required(params: &Fields, key: Key, kind: Kind) -> Result<(), RequestError> {
    let expected = if kind == Kind::Object { "an object" } else { "a string" };
    if params.has_a(key, kind) { Ok(()) } else { Err(invalid(key, expected)) }
}

pub(super) fn optional(params: &Fields, key: Key, kind: Kind) -> Result<(), RequestError> {
    if params.has(key) { required(params, key, kind) } else { Ok(()) }
}

pub(super) fn required_text(params: &Fields, key: Key) -> Result<Cow<'_, str>, RequestError> {
    params.text(key).ok_or_else(|| invalid(key, "a string"))
}

/// Checks what any request may have in its params.
pub(super) fn check_request(params: &mut Fields) -> Result<(), RequestError> {
    url_visits::take_answers(params)?;
    // A `_meta` that is still there is not an object.
    if params.has(Key::Meta) { Err(invalid(Key::Meta, "an object")) } else { Ok(()) }
}

pub(super) fn check_tool_call(params: &Fields) -> Result<(), RequestError> {
    check_call(params)?;
    optional(params, Key::Task, Kind::Object)
}

/// Checks the params of a call to a tool or a prompt.
pub(super) fn check_call(params: &Fields) -> Result<(), RequestError> {
    required(params, Key::Name, Kind::String)?;
    optional(params, Key::Arguments, Kind::Object)?;
    check_later_leg(params)
}

/// Checks what a later leg of a request adds to its params.
pub(super) fn check_later_leg(params: &Fields) -> Result<(), RequestError> {
    optional(params, Key::InputResponses, Kind::Object)?;
    optional(params, Key::RequestState, Kind::String)
}
