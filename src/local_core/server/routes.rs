//! What each route of the served core does, and the form of its errors.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, StatusCode, header};
use serde::Serialize;
use serde_json::{Value, json};

use super::admission::Admission;
use crate::decision::{Addition, Capabilities, Core, Decision, Grant, HoldQuery, Verdict};
use crate::local_core::decide::{Call, Credential, decision};
use crate::local_core::failure::Failure;
use crate::local_core::service::LocalCore;
use crate::support::secret::random_hex;

pub(super) struct Server {
    pub core: Arc<LocalCore>,
    pub admission: Admission,
}

pub(super) type Shared = State<Arc<Server>>;

/// It needs no token, so it does not say what is wrong.
pub(super) async fn readiness(State(server): Shared) -> Result<Json<Value>, Failure> {
    let unready = |_| Failure::new(503, "not_ready", "the database cannot be used");
    server.core.health().await.map(|()| Json(json!({ "status": "ok" }))).map_err(unready)
}

/// reeflex-core's answer also has `modulation`, which is always null.
#[derive(Serialize)]
struct DecisionBody {
    #[serde(flatten)]
    decision: Decision,
    modulation: (),
}

pub(super) async fn decide(State(server): Shared, headers: HeaderMap, body: Body) -> Result<Response, Failure> {
    server.admission.admit_gateway(&headers)?;
    let call = Call::normalize(server.admission.read_json(&headers, body).await?)?;
    let nonce = &call.envelope["meta"]["nonce"];
    let nonce = (!nonce.is_null() && nonce != "").then(|| nonce.to_string());
    let (status, decision) = match server.core.decide_call(call, nonce).await {
        Ok(decision) => (StatusCode::OK, decision),
        Err(failure) if !failure.is_internal() => return Err(failure),
        Err(Failure { code, reason, .. }) => {
            tracing::error!("{reason}");
            (
                StatusCode::INTERNAL_SERVER_ERROR,
                decision(random_hex(), Verdict::Deny, format!("reeflex.core/{code}"), reason),
            )
        }
    };
    Ok((status, Json(DecisionBody { decision, modulation: () })).into_response())
}

pub(super) async fn capabilities(State(server): Shared, headers: HeaderMap) -> Result<Json<Capabilities>, Failure> {
    server.admission.admit_reader(&headers)?;
    let listed = server.core.capabilities().await;
    let mut listed = listed.map_err(|cause| Failure::new(500, "fail_closed", cause.to_string()))?;
    listed.additions.extend(server.admission.is_console(&headers).then(|| Addition::Vouching.as_str().to_owned()));
    Ok(Json(listed))
}

pub(super) async fn list_holds(
    State(server): Shared,
    headers: HeaderMap,
    Query(query): Query<HashMap<String, String>>,
) -> Result<Json<Value>, Failure> {
    server.admission.admit_reader(&headers)?;
    let given = |name: &str| query.get(name).filter(|value| !value.is_empty());
    let Ok(status) = given("status").map(|status| serde_json::from_value(status.as_str().into())).transpose() else {
        return Ok(Json(json!({ "items": [], "count": 0 })));
    };
    let limit = given("limit").and_then(|limit| limit.parse().ok());
    let page = server.core.store.holds(HoldQuery { status, limit, cursor: given("cursor").cloned() }).await?;
    let mut body = json!({ "items": page.items, "count": page.items.len() });
    for (name, cursor) in [("next_cursor", page.next_cursor), ("latest_cursor", page.latest_cursor)] {
        if let Some(cursor) = cursor {
            body[name] = cursor.into();
        }
    }
    Ok(Json(body))
}

pub(super) async fn show_hold(
    State(server): Shared,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    server.admission.admit_reader(&headers)?;
    Ok(match server.core.store.hold(id.clone()).await? {
        Some(hold) => Json(hold).into_response(),
        None => refuse(Failure::new(404, "not_found", "there is no such hold"), Some(id)),
    })
}

pub(super) async fn resolve(
    State(server): Shared,
    Path(id): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    let credential = server.admission.admit_resolver(&headers)?;
    let request = serde_json::from_value(server.admission.read_json(&headers, body).await?)
        .map_err(|cause| Failure::new(400, "invalid_request", cause.to_string()))?;
    match server.core.resolve_with(id.clone(), request, credential).await {
        Ok(hold) => Ok(Json(hold).into_response()),
        Err(failure) if failure.status == 400 => Err(failure),
        Err(failure) => Ok(refuse(failure, Some(id))),
    }
}

pub(super) async fn list_grants(State(server): Shared, headers: HeaderMap) -> Result<Json<Value>, Failure> {
    server.admission.admit_reader(&headers)?;
    Ok(Json(json!({ "items": server.core.store.grants().await? })))
}

pub(super) async fn revoke(
    State(server): Shared,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Json<Grant>, Failure> {
    if matches!(server.admission.admit_resolver(&headers)?, Credential::Missing) {
        return Err(Failure::new(
            403,
            "principal_not_verified",
            "only a token from REEFLEX_RESOLVER_TOKENS can revoke a grant",
        ));
    }
    server.core.revoke_grant(id).await.map(Json)
}

fn refuse(failure: Failure, hold_id: Option<String>) -> Response {
    let explanation = if failure.code == "invalid_envelope" { "detail" } else { "reason" };
    let mut body = json!({ "error": failure.code, explanation: failure.reason });
    if let Some(id) = hold_id {
        body["hold_id"] = id.into();
    }
    let status = StatusCode::from_u16(failure.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
    (status, challenge, Json(body)).into_response()
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        refuse(self, None)
    }
}
