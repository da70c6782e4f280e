//! The bundled core over HTTP, with reeflex-core's routes, statuses and error codes.

mod admission;
mod drain;
mod routes;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use http::{HeaderValue, header};
use jiff::fmt::rfc2822::DateTimePrinter;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

pub(crate) use self::admission::Admission;
pub(crate) use self::drain::serve;
use self::routes::{Server, Shared};
use super::failure::Failure;
use super::service::LocalCore;
use crate::decision::Core;
use crate::support::http_client::is_loopback_host;

pub(crate) fn router(core: Arc<LocalCore>, admission: Admission) -> Router {
    let server = Arc::new(Server { core, admission });
    Router::new()
        .route("/v1/decide", post(routes::decide))
        .route("/v1/capabilities", get(routes::capabilities))
        .route("/v1/holds", get(routes::list_holds))
        .route("/v1/holds/{id}", get(routes::show_hold))
        .route("/v1/holds/{id}/resolve", post(routes::resolve))
        .route("/v1/grants", get(routes::list_grants))
        .route("/v1/grants/{id}/revoke", post(routes::revoke))
        .route("/healthz", get(async || Json(json!({ "status": "ok" }))))
        .route("/readyz", get(routes::readiness))
        .fallback(async || Failure::new(404, "not_found", "there is no such route"))
        .method_not_allowed_fallback(async || {
            Failure::new(405, "method_not_allowed", "this route takes another method")
        })
        .layer(middleware::from_fn_with_state(server.clone(), keep_browsers_out))
        .layer(middleware::map_response_with_state(server.clone(), tell_the_time))
        .with_state(server)
}

/// Gateways take core's time from `Date`, and holds expire by the store's clock, which may not be this machine's.
async fn tell_the_time(State(server): Shared, mut response: Response) -> Response {
    let now = server.core.now();
    if now.duration_since(Timestamp::now()).abs() > SignedDuration::from_secs(1)
        && let Ok(Ok(date)) = DateTimePrinter::new().timestamp_to_rfc9110_string(&now).map(HeaderValue::try_from)
    {
        response.headers_mut().insert(header::DATE, date);
    }
    response
}

/// With no token, only this stops a web page from posting here, directly or by rebinding its DNS name.
async fn keep_browsers_out(State(server): Shared, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let is_program = || !headers.contains_key(header::ORIGIN) && headers.get(header::HOST).is_none_or(is_loopback_host);
    if server.admission.token.is_none() && !is_program() {
        let reason = "with no REEFLEX_AUTH_TOKEN, a request must name a loopback Host and carry no Origin";
        return Failure::new(403, "forbidden", reason).into_response();
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
