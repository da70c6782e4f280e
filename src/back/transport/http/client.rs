//! The HTTP requests behind rmcp's client transport.
//!
//! rmcp's own client cannot renew a token, mend a reply, or say whether a failed request was sent.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::stream::BoxStream;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use reqwest::{RequestBuilder, Response};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
};
use serde_json::json;
use sse_stream::Sse;
use url::Url;

use super::events::sorted_events;
use crate::back::exchange::Exchange;
use crate::back::switchboard::Switchboard;
use crate::back::transport::fault::Fault;
use crate::oauth::TokenSource;
use crate::support::budget::FROM_CLIENTS;
use crate::support::http_client::{describe, read_body};
use crate::support::limits;
use crate::wire::bridge::{ErrorCode, RequestId, as_we_sent_it};
use crate::wire::{Answer, Collector, Key, Message, RpcError, Sender, Unreadable};

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
const ERROR_BODY_BYTES: usize = 1 << 20;

type Outcome<T> = Result<T, StreamableHttpError<Fault>>;
type Headers = HashMap<HeaderName, HeaderValue>;

#[derive(Clone)]
pub(super) struct HttpClient(Arc<Shared>);

struct Shared {
    client: reqwest::Client,
    url: Url,
    credentials: HeaderMap,
    tokens: Option<Arc<TokenSource>>,
    board: Arc<Switchboard>,
    /// Until a GET has worked, a 404 may only mean that the server has no such route.
    has_streamed: AtomicBool,
}

impl HttpClient {
    pub(super) fn new(
        client: reqwest::Client,
        url: Url,
        credentials: HeaderMap,
        tokens: Option<Arc<TokenSource>>,
        board: Arc<Switchboard>,
    ) -> Self {
        Self(Arc::new(Shared { client, url, credentials, tokens, board, has_streamed: AtomicBool::new(false) }))
    }

    fn request(&self, method: Method, session: Option<&str>, protocol_headers: &Headers) -> RequestBuilder {
        let request =
            self.0.client.request(method, self.0.url.clone()).headers(protocol_headers.clone().into_iter().collect());
        let request = request.header(ACCEPT, "application/json, text/event-stream").headers(self.0.credentials.clone());
        match session {
            Some(session) => request.header(SESSION_ID, session),
            None => request,
        }
    }

    /// A refused OAuth token is renewed once. The server has not acted on a request that got 401.
    async fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        let Some(tokens) = &self.0.tokens else { return self.send_once(request).await };
        let token = async || tokens.token().await.map_err(|error| Fault::NotSent(error.to_string()));
        let (first_token, spare) = (token().await?, request.try_clone());
        match (self.send_once(request.bearer_auth(first_token.expose())).await?, spare) {
            (response, Some(spare)) if response.status() == StatusCode::UNAUTHORIZED => {
                tokens.forget(&first_token);
                self.send_once(spare.bearer_auth(token().await?.expose())).await
            }
            (response, _) => Ok(response),
        }
    }

    async fn send_once(&self, request: RequestBuilder) -> Result<Response, Fault> {
        request.send().await.map_err(|error| match (error.is_connect() || error.is_builder(), describe(error)) {
            (true, reason) => self.fatal(Fault::NotSent(reason)),
            (false, reason) => Fault::Broken(reason),
        })
    }

    /// Has the supervisor connect again.
    fn fatal(&self, fault: Fault) -> Fault {
        self.0.board.lose(fault.to_string());
        fault
    }

    async fn post(
        &self,
        message: ClientJsonRpcMessage,
        session: Option<&str>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, Fault> {
        let mut request = self.request(Method::POST, session, &headers).header(CONTENT_TYPE, "application/json");
        let id = if let JsonRpcMessage::Request(sent) = &message { Some(sent.id.clone()) } else { None };
        if let Some(exchange) = Exchange::of(&message) {
            request = request.headers(headers_of(exchange));
        }
        let mut outgoing = self.0.board.encode(message).ok_or_else(Fault::withdrawn)?;
        // In one piece, so that it can be sent again after a redirect or with a new token.
        let body = FROM_CLIENTS.charge(std::mem::take(&mut outgoing.bytes).into_vec());
        let response = self.send(request.body(body)).await?;
        if !response.status().is_success() {
            return self.refusal(response, id, session, &headers).await;
        }
        let Some(id) = id.filter(|_| response.status() != StatusCode::ACCEPTED) else {
            return Ok(StreamableHttpPostResponse::Accepted);
        };
        let session = response.headers().get(SESSION_ID).and_then(|value| value.to_str().ok()).map(str::to_owned);
        if is_event_stream(&response) {
            return Ok(StreamableHttpPostResponse::Sse(
                sorted_events(response, self.0.board.clone(), Some(id)),
                session,
            ));
        }
        match read_reply(response).await? {
            Message::Reply { id: answered, answer } if answer.is_err() || is_id(answered.as_ref(), &id) => {
                Ok(self.answered(id, answer, session).await)
            }
            _ => Err(Fault::Broken("its reply does not answer the request".into())),
        }
    }

    async fn answered(&self, id: RequestId, answer: Answer, session: Option<String>) -> StreamableHttpPostResponse {
        match self.0.board.sort(Message::Reply { id: Some(id), answer }, None).await {
            Some(frame) => StreamableHttpPostResponse::Json(frame, session),
            None => StreamableHttpPostResponse::Accepted,
        }
    }

    async fn refusal(
        &self,
        response: Response,
        id: Option<RequestId>,
        session: Option<&str>,
        headers: &Headers,
    ) -> Result<StreamableHttpPostResponse, Fault> {
        let status = response.status();
        let body = read_body(response, ERROR_BODY_BYTES).await.unwrap_or_default();
        // A tool that has run may fail with the same status. It cannot make a ping fail too.
        if session.is_some() && denies_session(status, &body).await && self.is_forgotten(session, headers).await {
            return Err(self.fatal(Fault::SessionExpired));
        }
        match (status, id, error_in(&body).await) {
            (StatusCode::UNAUTHORIZED, ..) => Err(self.fatal(Fault::Status(status))),
            (_, Some(id), Some((answered, error))) if is_id(answered.as_ref(), &id) => {
                Ok(self.answered(id, Err(error), None).await)
            }
            _ => Err(Fault::Status(status)),
        }
    }

    async fn is_forgotten(&self, session: Option<&str>, headers: &Headers) -> bool {
        let ping = json!({"jsonrpc": "2.0", "id": format!("ping-{}", rand::random::<u64>()), "method": "ping"});
        match self.send(self.request(Method::POST, session, headers).json(&ping)).await {
            Ok(response) if response.status().is_client_error() => {
                denies_session(response.status(), &read_body(response, ERROR_BODY_BYTES).await.unwrap_or_default())
                    .await
            }
            _ => false,
        }
    }
}

fn headers_of(exchange: &Exchange) -> HeaderMap {
    let mut headers = HeaderMap::from_iter(exchange.options.headers.iter().cloned());
    let traceparent = exchange.options.client.as_ref().and_then(|client| client.meta.text(Key::Traceparent));
    if let Some(Ok(value)) = traceparent.map(|text| HeaderValue::from_str(&text)) {
        headers.insert("traceparent", value);
    }
    headers
}

async fn read_reply(mut response: Response) -> Result<Message, Fault> {
    let unreadable = |problem| Fault::Broken(format!("its reply cannot be read: {problem}"));
    if response.content_length().is_some_and(|length| length > limits::MESSAGE_BYTES as u64) {
        return Err(unreadable(Unreadable::TooLong));
    }
    let mut body = Collector::for_upstream(limits::MESSAGE_BYTES);
    let broken = |error| Fault::Broken(describe(error));
    while let Some(chunk) = body.await_more(response.chunk()).await.map_err(unreadable)?.map_err(broken)? {
        body.push(&chunk).await.map_err(unreadable)?;
    }
    Message::read(body.take(), Sender::Upstream).await.map_err(|garbled| unreadable(garbled.problem))
}

fn is_id(answered: Option<&RequestId>, sent: &RequestId) -> bool {
    answered.is_some_and(|answered| as_we_sent_it(answered.clone()) == *sent)
}

/// The JSON-RPC error in the body of a refusal, with the id that it names.
async fn error_in(body: &[u8]) -> Option<(Option<RequestId>, RpcError)> {
    match Message::read(body.to_vec().into(), Sender::Upstream).await {
        Ok(Message::Reply { id, answer: Err(error) }) => Some((id, error)),
        _ => None,
    }
}

async fn denies_session(status: StatusCode, body: &[u8]) -> bool {
    match status {
        StatusCode::NOT_FOUND => {
            error_in(body).await.is_none_or(|(_, error)| error.code != ErrorCode::METHOD_NOT_FOUND)
        }
        // Many servers answer 400 where the specification says 404.
        StatusCode::BAD_REQUEST => String::from_utf8_lossy(body).to_lowercase().contains("session"),
        _ => false,
    }
}

fn is_event_stream(response: &Response) -> bool {
    response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().to_ascii_lowercase().starts_with(b"text/event-stream"))
}

impl StreamableHttpClient for HttpClient {
    type Error = Fault;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        self.post(message, session.as_deref(), headers).await.map_err(StreamableHttpError::Client)
    }

    async fn delete_session(&self, _: Arc<str>, session: Arc<str>, _: Option<String>, headers: Headers) -> Outcome<()> {
        self.send(self.request(Method::DELETE, Some(&session), &headers))
            .await
            .map(drop)
            .map_err(StreamableHttpError::Client)
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event_id: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<BoxStream<'static, Result<Sse, SseError>>> {
        let mut request = self.request(Method::GET, session.as_deref(), &headers);
        if let Some(id) = last_event_id {
            request = request.header("last-event-id", id);
        }
        let fault = match self.send(request).await {
            Ok(response) if response.status().is_success() && is_event_stream(&response) => {
                self.0.has_streamed.store(true, Ordering::Relaxed);
                return Ok(sorted_events(response, self.0.board.clone(), None));
            }
            Ok(response) => Fault::Status(response.status()),
            Err(fault) => fault,
        };
        if self.0.has_streamed.load(Ordering::Relaxed) && !matches!(fault, Fault::Status(StatusCode::CONFLICT)) {
            self.fatal(fault);
        }
        // This error is the one that stops rmcp from trying again, and so ends a call that waits on the stream.
        Err(StreamableHttpError::ServerDoesNotSupportSse)
    }
}
