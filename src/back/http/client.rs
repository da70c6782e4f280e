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
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, GetMeta, JsonRpcMessage, RequestId};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
};
use serde_json::json;
use sse_stream::Sse;
use url::Url;

use super::Fault;
use super::events::sorted_events;
use crate::back::switchboard::Switchboard;
use crate::oauth::TokenSource;
use crate::support::http_client::{describe, read_body};
use crate::support::limits;
use crate::wire;

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
const ERROR_BODY_BYTES: usize = 1 << 20;

type Outcome<T> = Result<T, StreamableHttpError<Fault>>;
type Headers = HashMap<HeaderName, HeaderValue>;

#[derive(Clone)]
pub(in crate::back) struct HttpClient(Arc<Shared>);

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
        session.into_iter().fold(request, |request, session| request.header(SESSION_ID, session))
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
        let mut request = self.request(Method::POST, session, &headers).json(&message);
        let mut id = None;
        if let JsonRpcMessage::Request(sent) = message {
            if let Some(traceparent) =
                sent.request.get_meta().get_traceparent().and_then(|text| HeaderValue::from_str(text).ok())
            {
                request = request.header("traceparent", traceparent);
            }
            id = Some(sent.id);
        }
        let response = self.send(request).await?;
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
        let body = read_body(response, limits::MESSAGE_BYTES).await.map_err(Fault::Broken)?;
        match wire::from_upstream(&body) {
            Ok(JsonRpcMessage::Response(reply)) if reply.id == id => {
                let receipt = self.0.board.sort(JsonRpcMessage::Response(reply), None);
                Ok(receipt.map_or(StreamableHttpPostResponse::Accepted, |receipt| {
                    StreamableHttpPostResponse::Json(receipt, session)
                }))
            }
            Ok(JsonRpcMessage::Error(reply)) => {
                Ok(StreamableHttpPostResponse::Json(JsonRpcMessage::error(reply.error, Some(id)), session))
            }
            Ok(_) => Err(Fault::Broken("its reply does not answer the request".into())),
            Err(problem) => Err(Fault::Broken(format!("its reply cannot be read: {problem}"))),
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
        if session.is_some() && denies_session(status, &body) && self.is_forgotten(session, headers).await {
            return Err(self.fatal(Fault::SessionExpired));
        }
        match (status, wire::from_upstream(&body)) {
            (StatusCode::UNAUTHORIZED, _) => Err(self.fatal(Fault::Status(status))),
            (_, Ok(JsonRpcMessage::Error(reply))) if id.is_some() && reply.id == id => {
                Ok(StreamableHttpPostResponse::Json(JsonRpcMessage::Error(reply), None))
            }
            _ => Err(Fault::Status(status)),
        }
    }

    async fn is_forgotten(&self, session: Option<&str>, headers: &Headers) -> bool {
        let ping = json!({"jsonrpc": "2.0", "id": format!("ping-{}", rand::random::<u64>()), "method": "ping"});
        match self.send(self.request(Method::POST, session, headers).json(&ping)).await {
            Ok(response) if response.status().is_client_error() => {
                denies_session(response.status(), &read_body(response, ERROR_BODY_BYTES).await.unwrap_or_default())
            }
            _ => false,
        }
    }
}

fn denies_session(status: StatusCode, body: &[u8]) -> bool {
    match status {
        StatusCode::NOT_FOUND => !matches!(
            wire::from_upstream(body),
            Ok(JsonRpcMessage::Error(reply)) if reply.error.code == ErrorCode::METHOD_NOT_FOUND
        ),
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
        let request = self.request(Method::GET, session.as_deref(), &headers);
        let request = last_event_id.into_iter().fold(request, |request, id| request.header("last-event-id", id));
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
