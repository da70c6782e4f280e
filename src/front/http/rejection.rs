//! The responses that turn an HTTP request away.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::WWW_AUTHENTICATE;
use serde_json::json;

use super::response::rpc_error;
use crate::support::limits;
use crate::support::shares::Exhausted;
use crate::wire::RpcError;
use crate::wire::bridge::RequestId;

/// A request that is turned away before it reaches MCP.
pub(super) struct Rejection {
    status: StatusCode,
    error: &'static str,
    detail: Option<String>,
    challenge: Option<String>,
}

impl Rejection {
    pub(super) fn new(status: StatusCode, error: &'static str, detail: impl Into<String>) -> Self {
        Self { status, error, detail: Some(detail.into()), challenge: None }
    }

    pub(super) fn unauthorized(challenge: String) -> Self {
        Self { status: StatusCode::UNAUTHORIZED, error: "unauthorized", detail: None, challenge: Some(challenge) }
    }

    pub(super) fn with_challenge(self, challenge: String) -> Self {
        Self { challenge: Some(challenge), ..self }
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let mut body = json!({"error": self.error});
        if let Some(detail) = self.detail {
            body["detail"] = detail.into();
        }
        (self.status, self.challenge.map(|challenge| [(WWW_AUTHENTICATE, challenge)]), Json(body)).into_response()
    }
}

/// An error is a response too. It is boxed, because it is large and rare.
pub(super) type Refusable<T> = Result<T, Box<Response>>;

pub(super) fn over_its_share() -> Rejection {
    let reason = "this caller has its share of the open requests and streams; close some, and try again";
    Rejection::new(StatusCode::TOO_MANY_REQUESTS, "too_many_requests", reason)
}

pub(super) fn bad_request(id: Option<RequestId>, error: RpcError) -> Box<Response> {
    rpc_error(StatusCode::BAD_REQUEST, id, error).into()
}

pub(super) fn unavailable(id: Option<&RequestId>, reason: String) -> Box<Response> {
    rpc_error(StatusCode::SERVICE_UNAVAILABLE, id.cloned(), RpcError::internal(reason)).into()
}

pub(super) fn no_session(id: &RequestId, why: Exhausted) -> Box<Response> {
    let limit = limits::HTTP_SESSIONS;
    match why {
        Exhausted::Everything => unavailable(Some(id), format!("the limit of {limit} HTTP sessions is reached")),
        Exhausted::OwnShare => {
            let reason = format!("this caller has its share of the {limit} HTTP sessions; end some with DELETE");
            rpc_error(StatusCode::TOO_MANY_REQUESTS, Some(id.clone()), RpcError::internal(reason)).into()
        }
    }
}

pub(super) fn session_required() -> Box<Response> {
    (StatusCode::BAD_REQUEST, "Bad Request: Session ID is required").into_response().into()
}
