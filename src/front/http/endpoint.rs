//! `/mcp`: checks a request and smooths over clients' habits, then hands it to rmcp.

use std::sync::Arc;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use rmcp::ErrorData;
use rmcp::model::{ClientRequest, JsonRpcMessage, RequestId};
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use sse_stream::SseStream;

use super::body::{self, Unread};
use super::gate::{self, Rejection};
use super::sessions::Sessions;
use crate::front::restored::restored;
use crate::front::session::{LogLevels, Session, Visit};
use crate::model::Caller;
use crate::runtime::{Runtime, Snapshot};
use crate::support::limits;
use crate::support::secret::{Secret, bearer};
use crate::wire::{self, Outline, Unreadable};

const EVENT_STREAM: &str = "text/event-stream";

pub(super) struct Endpoint {
    runtime: Arc<Runtime>,
    sessions: Arc<Sessions>,
    /// Both exist, because a reload may change `service.stateless`.
    with_sessions: StreamableHttpService<Session, Sessions>,
    stateless: StreamableHttpService<Session, Sessions>,
}

impl Endpoint {
    pub(super) fn new(runtime: Arc<Runtime>) -> Arc<Self> {
        let (sessions, log_levels) = (Sessions::new(runtime.closing.clone()), Arc::<LogLevels>::default());
        let service = |keeps_sessions| {
            let settings = StreamableHttpServerConfig::default()
                .with_legacy_session_mode(keeps_sessions)
                .with_json_response(true)
                .with_sse_retry(None)
                // The gate has checked Host and Origin, and the length too, before any mending.
                .disable_allowed_hosts()
                .with_max_request_body_bytes(usize::MAX);
            let (runtime, log_levels) = (runtime.clone(), log_levels.clone());
            StreamableHttpService::new(
                move || Ok(Session::new(runtime.clone(), log_levels.clone())),
                sessions.clone(),
                settings,
            )
        };
        Arc::new(Self { with_sessions: service(true), stateless: service(false), runtime, sessions })
    }

    async fn admit(&self, head: &Parts, session: Option<&str>, snapshot: &Snapshot) -> Result<Arc<Caller>, Rejection> {
        gate::check_host(head, &snapshot.config.service, self.runtime.front())?;
        gate::check_origin(&head.headers, &snapshot.config.service)?;
        let caller = gate::identify(head, snapshot).await?;
        if session.is_some_and(|id| self.sessions.belongs_to_another(id, &caller.agent)) {
            return Err(Rejection::new(StatusCode::NOT_FOUND, "session_not_found", "this client has no such session"));
        }
        Ok(caller)
    }

    /// Refuses a message that we have no room for, and mends one that rmcp would refuse.
    /// Also says whether it asks for a stream without end.
    fn screen(&self, body: Bytes, keeps_sessions: bool) -> Result<(Bytes, bool), Box<Response>> {
        let (message, was_mended) =
            wire::from_client(&body).map_err(|problem| unreadable(problem, Outline::of(&body).id))?;
        let mut is_endless = false;
        if let JsonRpcMessage::Request(request) = &message {
            is_endless = matches!(request.request, ClientRequest::SubscriptionsListenRequest(_));
            let unavailable = |reason: String| {
                rpc_error(
                    StatusCode::SERVICE_UNAVAILABLE,
                    Some(request.id.clone()),
                    ErrorData::internal_error(reason, None),
                )
            };
            if self.runtime.is_draining() {
                return Err(unavailable("reeflex-mcp: the gateway is shutting down; this request did not run".into()));
            }
            if keeps_sessions
                && matches!(request.request, ClientRequest::InitializeRequest(_))
                && self.sessions.is_full()
            {
                return Err(unavailable(format!(
                    "reeflex-mcp: the limit of {} HTTP sessions is reached",
                    limits::HTTP_SESSIONS
                )));
            }
        }
        Ok((if was_mended { serde_json::to_vec(&message).map_or(body, Bytes::from) } else { body }, is_endless))
    }
}

pub(super) async fn handle(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Result<Response, Rejection> {
    let (mut head, body) = request.into_parts();
    let snapshot = endpoint.runtime.snapshot();
    let keeps_sessions = !snapshot.config.service.stateless;
    let session = head.headers.get("mcp-session-id").and_then(|id| id.to_str().ok()).filter(|_| keeps_sessions);
    let caller = match endpoint.admit(&head, session, &snapshot).await {
        Ok(caller) => caller,
        Err(rejection) => {
            body::discard(body);
            return Err(rejection);
        }
    };
    let json_only = head.method == Method::POST && !mentions(&head.headers, ACCEPT, EVENT_STREAM);
    head.extensions.insert(Visit { caller: caller.clone(), one_way: json_only || session.is_none() });
    head.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    let body = match head.method {
        Method::POST => body::read(body).await.map_err(unread).and_then(|body| endpoint.screen(body, keeps_sessions)),
        _ => {
            body::discard(body);
            Ok((Bytes::new(), head.method == Method::GET))
        }
    };
    let (body, is_endless) = match body {
        Ok(screened) => screened,
        Err(refusal) => return Ok(*refusal),
    };
    let token = bearer(&head.headers).filter(|_| is_endless).map(Secret::new);
    let ends_session = head.method == Method::DELETE;
    let request = Request::from_parts(head, http_body_util::Full::new(body));
    let service = if keeps_sessions { &endpoint.with_sessions } else { &endpoint.stateless };
    let mut response = restored(service.handle(request).await.map(Body::new)).await;
    if ends_session && response.status() == StatusCode::ACCEPTED {
        // The official Python client reports rmcp's 202 as a failure.
        *response.status_mut() = StatusCode::OK;
    }
    if is_endless && mentions(response.headers(), CONTENT_TYPE, EVENT_STREAM) {
        response = response.map(|stream| gate::until_revoked(stream, endpoint.runtime.clone(), token, caller));
    }
    Ok(if json_only && mentions(response.headers(), CONTENT_TYPE, EVENT_STREAM) {
        last_event_as_json(response).await
    } else {
        response
    })
}

fn mentions(headers: &HeaderMap, name: http::HeaderName, media_type: &str) -> bool {
    headers
        .get_all(name)
        .iter()
        .any(|value| value.to_str().is_ok_and(|text| text.to_ascii_lowercase().contains(media_type)))
}

fn unread(problem: Unread) -> Box<Response> {
    match problem {
        Unread::TooLong => unreadable(Unreadable::TooLong, None),
        Unread::CutOff => unreadable(Unreadable::NotJson, None),
        Unread::TooSlow => {
            let reason = format!("reeflex-mcp: the body took over {} seconds", limits::HTTP_PATIENCE.as_secs());
            rpc_error(StatusCode::REQUEST_TIMEOUT, None, ErrorData::invalid_request(reason, None))
        }
    }
}

fn unreadable(problem: Unreadable, id: Option<RequestId>) -> Box<Response> {
    rpc_error(
        if problem == Unreadable::TooLong { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST },
        id,
        problem.into(),
    )
}

fn rpc_error(status: StatusCode, id: Option<RequestId>, error: ErrorData) -> Box<Response> {
    Box::new((status, Json(json!({"jsonrpc": "2.0", "id": id, "error": error}))).into_response())
}

/// A stream ends with the answer to its request.
async fn last_event_as_json(response: Response) -> Response {
    let (mut head, body) = response.into_parts();
    let last =
        SseStream::new(body).fold(None, async |last, event| event.ok().and_then(|event| event.data).or(last)).await;
    match last.filter(|message| Outline::of(message.as_bytes()).is_reply()) {
        Some(answer) => {
            head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            Response::from_parts(head, answer.into())
        }
        // It was cancelled.
        None => StatusCode::ACCEPTED.into_response(),
    }
}
