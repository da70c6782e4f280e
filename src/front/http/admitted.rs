//! Answers a request to `/mcp` that has been let in: finds or opens its session, and hands its message on.

use std::sync::Arc;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use http::header::{ACCEPT, ALLOW, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use tokio::task::JoinHandle;

use super::rejection::{Refusable, Rejection, bad_request, no_session, over_its_share, session_required, unavailable};
use super::response::{self, EVENT_STREAM, Format, JSON, Underway, rpc_error};
use super::sessions::Sessions;
use super::{body, headers, identity};
use crate::front::era::{check_self_contained, is_handshake};
use crate::front::request::{Delivery, Request};
use crate::front::session::Session;
use crate::model::{ArrivalNumber, Caller};
use crate::runtime::{Runtime, Snapshot};
use crate::support::boxed::boxed;
use crate::support::secret::{Secret, bearer};
use crate::wire::bridge::{ErrorCode, RequestId};
use crate::wire::{Encoded, Fields, Json, Key, Message, Outbox, RpcError};

const SESSION_HEADER: http::HeaderName = http::HeaderName::from_static(headers::SESSION_ID);

pub(super) struct Admitted<'a> {
    pub runtime: &'a Arc<Runtime>,
    pub sessions: &'a Arc<Sessions>,
    pub head: &'a Parts,
    pub snapshot: &'a Snapshot,
    pub caller: Arc<Caller>,
    pub arrival: ArrivalNumber,
    pub room: Room,
}

/// What a caller's share of the connections has room for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Room {
    AnyRequest,
    OnlyAStop,
}

impl Admitted<'_> {
    /// GET opens a session's stream, and DELETE ends the session.
    pub(super) fn manage_session(&self) -> Refusable<Response> {
        headers::check_known_version(&self.head.headers).map_err(|error| bad_request(None, error))?;
        let has_sessions = !self.snapshot.config.service.stateless && !headers::is_modern(&self.head.headers);
        if !has_sessions || !matches!(self.head.method, Method::GET | Method::DELETE) {
            let allowed = if has_sessions { "GET, POST, DELETE" } else { "POST" };
            return Ok((StatusCode::METHOD_NOT_ALLOWED, [(ALLOW, allowed)], "Method Not Allowed").into_response());
        }
        let (id, session) = self.named_session()?.ok_or_else(session_required)?;
        if self.head.method == Method::DELETE {
            self.sessions.end(id);
            return Ok(StatusCode::OK.into_response());
        }
        let (outbox, messages) = Outbox::open();
        session.announcer.use_stream(Some(outbox));
        session.open();
        let closing = self.runtime.closing.clone().cancelled_owned();
        Ok(self.until_revoked(response::announcements(messages, closing)))
    }

    pub(super) async fn post(&self, body: Body) -> Refusable<Response> {
        if !is_json(&self.head.headers) {
            body::discard(body);
            return Ok((StatusCode::UNSUPPORTED_MEDIA_TYPE, "Content-Type must be application/json").into_response());
        }
        let message = body::read(body).await?;
        let id = if let Message::Request { id, .. } = &message { Some(id) } else { None };
        if self.room == Room::OnlyAStop && !self.is_stop(&message) {
            return Err(over_its_share().into_response().into());
        }
        if id.is_some() && self.runtime.is_draining() && !self.is_served_in_a_drain(&message) {
            return Err(unavailable(id, "the gateway is shutting down; this request did not run".into()));
        }
        let checked = headers::check(&self.head.headers, &message, self.snapshot, &self.caller).await;
        checked.map_err(|error| bad_request(id.cloned(), error))?;
        let uses_session = !self.snapshot.config.service.stateless && self.is_legacy(&message);
        let session = if uses_session { self.named_session()?.map(|(_, session)| session) } else { None };
        match (message, session) {
            (Message::Request { id, method, params }, None) if uses_session && method == "initialize" => {
                Box::pin(self.open_session(id, method, params)).await
            }
            (_, None) if uses_session => Err(session_required()),
            (Message::Request { id, method, params }, session) => Ok(self.request(session, id, method, params).await),
            (Message::Notification { method, params }, session) => {
                if let Some(session) = session {
                    session.notified(&method, params);
                }
                Ok(StatusCode::ACCEPTED.into_response())
            }
            (Message::Reply { id, answer }, Some(session)) => {
                if let Some(id) = id {
                    session.questions.answer(&id, answer);
                }
                Ok(StatusCode::ACCEPTED.into_response())
            }
            (Message::Reply { .. }, None) => {
                Err(bad_request(None, RpcError::invalid_request("without a session there is no request to answer")))
            }
        }
    }

    fn is_stop(&self, message: &Message) -> bool {
        let Message::Request { method, params, .. } = message else { return false };
        let name = params.text(Key::Name).filter(|_| method == "tools/call");
        name.is_some_and(|name| self.snapshot.upstreams.is_stop(&name, &self.caller.tools))
    }

    /// A stop, and what a client that has only just connected asks before it can send one.
    fn is_served_in_a_drain(&self, message: &Message) -> bool {
        let is_preliminary = matches!(message, Message::Request { method, .. }
            if matches!(method.as_str(), "initialize" | "server/discover" | "tools/list"));
        is_preliminary && self.snapshot.upstreams.has_stops() || self.is_stop(message)
    }

    fn is_legacy(&self, message: &Message) -> bool {
        match message {
            Message::Request { method, params, .. } if is_handshake(method, params) => true,
            Message::Request { params, .. } if params.meta().has(Key::MetaProtocolVersion) => {
                !headers::is_modern(&self.head.headers) && check_self_contained(params.meta()).is_err()
            }
            _ => !headers::is_modern(&self.head.headers),
        }
    }

    /// The session that the headers name, with its id. Another caller's session looks like one that does not exist.
    fn named_session(&self) -> Refusable<Option<(&str, Arc<Session>)>> {
        let named =
            headers::single(&self.head.headers, headers::SESSION_ID).map_err(|error| bad_request(None, error))?;
        let Some(id) = named else { return Ok(None) };
        let not_found =
            || Rejection::new(StatusCode::NOT_FOUND, "session_not_found", "this client has no such session");
        let session = self.sessions.find(id, &self.caller).ok_or_else(|| not_found().into_response())?;
        session.announcer.follow(&self.caller);
        Ok(Some((id, session)))
    }

    async fn open_session(&self, id: RequestId, method: String, params: Fields) -> Refusable<Response> {
        let session = Session::new(self.runtime.clone(), None, Some(self.caller.agent.clone()));
        let delivery = Delivery {
            number: self.arrival,
            caller: self.caller.clone(),
            outbox: Outbox::default(),
            one_way: false,
            bearer: None,
        };
        let introduced =
            async { Request::accept(&session, id.clone(), method, params, delivery)?.answer().await.transpose() };
        let introduction = introduced.await.map_err(|error| bad_request(Some(id.clone()), error))?.unwrap_or_default();
        let session_id = self.sessions.add(session, &self.caller).map_err(|why| no_session(&id, why))?;
        let answer = Message::Reply { id: Some(id), answer: Ok(introduction) }.encode();
        let format = if self.accepts_events() { Format::Events } else { Format::Json };
        let mut response = response::whole(StatusCode::OK, answer, format);
        response.headers_mut().extend(HeaderValue::try_from(session_id).map(|id| (SESSION_HEADER, id)));
        Ok(response)
    }

    async fn request(
        &self,
        session: Option<Arc<Session>>,
        id: RequestId,
        method: String,
        mut params: Fields,
    ) -> Response {
        let (has_session, accepts_events) = (session.is_some(), self.accepts_events());
        let session = session.unwrap_or_else(|| self.session_of_one_request());
        let (outbox, earlier) = Outbox::open();
        if !accepts_events {
            outbox.close();
        }
        if let Some(traceparent) = self.head.headers.get("traceparent").and_then(|value| value.to_str().ok())
            && !params.has(Key::Meta)
        {
            params.meta_mut().set_if_absent(Key::Traceparent, || Json::of(traceparent));
        }
        // Legacy clients expect every JSON-RPC error with status 200.
        let has_statuses = !has_session && params.meta().has(Key::MetaProtocolVersion);
        let is_endless = method == "subscriptions/listen";
        let bearer = bearer(&self.head.headers).map(Secret::new);
        let delivery = Delivery {
            number: self.arrival,
            caller: self.caller.clone(),
            outbox,
            one_way: !has_session || !accepts_events,
            bearer,
        };
        let request = match Request::accept(&session, id.clone(), method, params, delivery) {
            Ok(request) => request,
            Err(error) => {
                return rpc_error(if has_statuses { StatusCode::BAD_REQUEST } else { StatusCode::OK }, Some(id), error);
            }
        };
        let _on_hang_up =
            if has_session { &request.client.hung_up } else { &request.client.cancelled }.clone().drop_guard();
        let answer = answer_in_a_task(request, id, has_statuses);
        let preferred = if has_session && accepts_events { Format::Events } else { Format::Json };
        let response = Underway { earlier, answer, _on_hang_up }.respond(preferred).await;
        if is_endless { self.until_revoked(response) } else { response }
    }

    /// A legacy client of a stateless service has shaken hands with some replica, and cannot be asked anything.
    fn session_of_one_request(&self) -> Arc<Session> {
        let session = Session::new(self.runtime.clone(), None, None);
        *session.capabilities.lock() = Some(Json::EMPTY_OBJECT);
        session
    }

    fn accepts_events(&self) -> bool {
        let mentions_events = |accept: &HeaderValue| {
            accept.as_bytes().windows(EVENT_STREAM.len()).any(|part| part.eq_ignore_ascii_case(EVENT_STREAM.as_bytes()))
        };
        self.head.headers.get_all(ACCEPT).iter().any(mentions_events)
    }

    fn until_revoked(&self, response: Response) -> Response {
        let token = bearer(&self.head.headers).map(Secret::new);
        response.map(|stream| identity::until_revoked(stream, self.runtime.clone(), token, self.caller.clone()))
    }
}

fn answer_in_a_task(request: Request, id: RequestId, has_statuses: bool) -> JoinHandle<Option<(StatusCode, Encoded)>> {
    // Boxed, because spawning copies a future several times, and this one is large.
    tokio::spawn(boxed(|| async move {
        let answer = request.answer().await?;
        let status = answer.as_ref().err().filter(|_| has_statuses).map_or(StatusCode::OK, status_of);
        Some((status, Message::Reply { id: Some(id), answer }.encode()))
    }))
}

/// A web page can send other types without asking first.
fn is_json(headers: &HeaderMap) -> bool {
    let media_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    media_type.is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case(JSON))
}

fn status_of(error: &RpcError) -> StatusCode {
    match error.code {
        ErrorCode::UNSUPPORTED_PROTOCOL_VERSION
        | ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY
        | ErrorCode::HEADER_MISMATCH => StatusCode::BAD_REQUEST,
        ErrorCode::METHOD_NOT_FOUND => StatusCode::NOT_FOUND,
        _ => StatusCode::OK,
    }
}
