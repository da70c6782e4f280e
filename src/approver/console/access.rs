//! Who may use a person's own console: its own page, on this machine, with the link's token.

use axum::Router;
use axum::extract::{Query, Request, State};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::{HeaderMap, StatusCode, header};
use serde::Deserialize;

use super::assets::{self, SECURITY_HEADERS};
use super::deciders::Visitor;
use crate::support::http_client::is_loopback_host;
use crate::support::secret::{Secret, bearer};

/// The token is never a cookie, which a browser would send to every other port of this machine.
pub(super) fn guard(api: Router, token: Secret) -> Router {
    api.route_layer(middleware::from_fn_with_state(token.clone(), require_token))
        .route("/", get(page_with_token).with_state(token))
        // The page holds no data: it must bring a token that it has kept to get any.
        .route("/holds", get(assets::page))
        .route("/holds/{id}", get(assets::page))
        .route("/assets/{name}", get(assets::file))
        .layer(middleware::from_fn(keep_other_sites_out))
}

async fn keep_other_sites_out(request: Request, next: Next) -> Response {
    let response = if is_own_site(request.headers()) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "The console answers only its own page, on this machine.").into_response()
    };
    (SECURITY_HEADERS, response).into_response()
}

fn is_own_site(headers: &HeaderMap) -> bool {
    let Some(host) = headers.get(header::HOST).filter(|host| is_loopback_host(host)) else { return false };
    headers.get(header::ORIGIN).is_none_or(|origin| origin.as_bytes().strip_prefix(b"http://") == Some(host.as_bytes()))
}

async fn require_token(State(token): State<Secret>, mut request: Request, next: Next) -> Response {
    if bearer(request.headers()).is_some_and(|presented| token.matches(presented)) {
        request.extensions_mut().insert(Visitor::Owner);
        next.run(request).await
    } else {
        unauthorized()
    }
}

#[derive(Deserialize)]
struct TokenQuery {
    token: Option<String>,
}

async fn page_with_token(State(token): State<Secret>, Query(link): Query<TokenQuery>) -> Response {
    if link.token.is_some_and(|presented| token.matches(&presented)) {
        assets::page().await.into_response()
    } else {
        unauthorized()
    }
}

fn unauthorized() -> Response {
    let advice = "Open the link that `reeflex-mcp console` printed. It changes at every start.";
    (StatusCode::UNAUTHORIZED, advice).into_response()
}
