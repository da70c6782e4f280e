//! `POST /admin/reload`.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use http::StatusCode;
use http::request::Parts;
use serde_json::{Value, json};

use super::host_checks::{check_host, check_origin};
use super::rejection::Rejection;
use crate::runtime::{Front, Runtime};
use crate::support::secret::{Secret, bearer};
use crate::support::spawn::spawn;

pub(super) async fn reload(
    State(runtime): State<Arc<Runtime>>,
    head: Parts,
    body: Body,
) -> Result<Json<Value>, Rejection> {
    super::body::discard(body);
    let service = &runtime.snapshot().config.service;
    check_host(&head, service, runtime.front())?;
    check_origin(&head.headers, service)?;
    let is_admin = match Secret::from_env("REEFLEX_MCP_ADMIN_TOKEN") {
        Some(token) => bearer(&head.headers).is_some_and(|presented| token.matches(presented)),
        None => matches!(runtime.front(), Front::Http { is_loopback: true, .. }),
    };
    if !is_admin {
        return Err(Rejection::unauthorized("Bearer".into()));
    }
    // In a task of its own, so that a caller who hangs up cannot leave it half done.
    let reloading = spawn(async move { runtime.reload().await }).await;
    let reloaded = reloading
        .map_err(|_| Rejection::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", "the reload was interrupted"))?
        .map_err(|error| Rejection::new(StatusCode::BAD_REQUEST, "invalid_config", error.to_string()))?;
    let failed: Vec<_> = reloaded.failed.iter().map(|(name, error)| json!({"name": name, "error": error})).collect();
    let mut report =
        json!({"added": reloaded.added, "failed": failed, "removed": reloaded.removed, "weakened": reloaded.weakened});
    if reloaded.added.is_empty() && failed.is_empty() {
        report["note"] = "no new upstreams; any other change is in force".into();
    }
    Ok(Json(report))
}
