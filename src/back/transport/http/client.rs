//! The HTTP requests behind rmcp's client transport.
//!
//! rmcp's own client cannot renew a token, mend a reply, or say whether a failed request was sent.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::stream::{BoxStream, StreamExt, TryStreamExt};
use http::{HeaderName, HeaderValue, Method, StatusCode};
use parking_lot::Mutex;
use reqwest::{RequestBuilder, Response};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
};
use sse_stream::Sse;

use super::events::{closing_frame, sorted_events, sorted_lines};
use crate::back::transport::fault::Fault;
use crate::back::transport::remote::{Requester, is_event_stream};
use crate::back::transport::stream_pace::StreamPace;
use crate::support::http_client::describe;
use crate::support::limits;
use crate::wire::bridge::{RequestId, is_same_id, request_id};
use crate::wire::{Answer, Collector, Message, Unreadable};

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");

type RmcpResult<T> = Result<T, StreamableHttpError<Fault>>;
type Headers = HashMap<HeaderName, HeaderValue>;

#[derive(Clone)]
pub(super) struct HttpClient(Arc<Shared>);

struct Shared {
    http: Requester,
    /// Until a GET has worked, a refusal may only mean that the server has no such route.
    has_streamed: AtomicBool,
    /// The last event of the session's own stream. A GET that resumes from any other is for a call.
    last_heard: Mutex<Option<String>>,
    pace: Mutex<StreamPace>,
}

impl HttpClient {
    pub(super) fn new(http: Requester) -> Self {
        Self(Arc::new(Shared {
            http,
            has_streamed: AtomicBool::new(false),
            last_heard: Mutex::default(),
            pace: Mutex::default(),
        }))
    }

    fn request(&self, method: Method, session: Option<&str>, protocol_headers: &Headers) -> RequestBuilder {
        let (http, protocol_headers) = (&self.0.http, protocol_headers.clone().into_iter().collect());
        let request = http.request(method, &http.url, "application/json, text/event-stream", protocol_headers);
        match session {
            Some(session) => request.header(SESSION_ID, session),
            None => request,
        }
    }

    async fn post(
        &self,
        message: ClientJsonRpcMessage,
        session: Option<&str>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, Fault> {
        let (http, id) = (&self.0.http, request_id(&message).cloned());
        let is_endless =
            matches!(&message, JsonRpcMessage::Request(it) if it.request.method() == "subscriptions/listen");
        let request = || self.request(Method::POST, session, &headers);
        let response = http.post(request(), message.into()).await?;
        if !response.status().is_success() {
            let (id, error) = Box::pin(http.refusal(response, id, session.map(|_| request()))).await?;
            return Ok(self.answered(id, Err(error), None).await);
        }
        let Some(id) = id.filter(|_| response.status() != StatusCode::ACCEPTED) else {
            return Ok(StreamableHttpPostResponse::Accepted);
        };
        let session = response.headers().get(SESSION_ID).and_then(|value| value.to_str().ok()).map(str::to_owned);
        if is_event_stream(&response) {
            return Ok(StreamableHttpPostResponse::Sse(sorted_events(response, http.board.clone(), Some(id)), session));
        }
        if is_endless && response.content_length().is_none() {
            return Ok(StreamableHttpPostResponse::Sse(sorted_lines(response, http.board.clone(), id), session));
        }
        let answer = self.answer_among(read_messages(response).await?, &id).await;
        let answer = answer.ok_or_else(|| Fault::Broken("its reply does not answer the request".into()))?;
        Ok(self.answered(id, answer, session).await)
    }

    /// What the server says beside the answer, such as progress, goes to the switchboard first.
    async fn answer_among(&self, messages: Vec<Message>, sent: &RequestId) -> Option<Answer> {
        let (mut own, mut other_error) = (None, None);
        for message in messages {
            match message {
                Message::Reply { id, answer } if is_same_id(id.as_ref(), sent) => own = own.or(Some(answer)),
                // A server that could not read the request does not know its id.
                Message::Reply { answer, .. } => other_error = other_error.or(answer.err()),
                other => drop(self.0.http.board.sort(other, Some(sent)).await),
            }
        }
        own.or(other_error.map(Err))
    }

    async fn answered(&self, id: RequestId, answer: Answer, session: Option<String>) -> StreamableHttpPostResponse {
        match self.0.http.board.sort(Message::Reply { id: Some(id), answer }, None).await {
            Some(remainder) => StreamableHttpPostResponse::Json(closing_frame(remainder), session),
            None => StreamableHttpPostResponse::Accepted,
        }
    }

    fn session_events(&self, response: Response) -> BoxStream<'static, Result<Sse, SseError>> {
        let shared = self.0.clone();
        let note_id = move |event: &Sse| {
            if event.id.is_some() {
                shared.last_heard.lock().clone_from(&event.id);
            }
        };
        sorted_events(response, self.0.http.board.clone(), None).inspect_ok(note_id).boxed()
    }
}

async fn read_messages(mut response: Response) -> Result<Vec<Message>, Fault> {
    let unreadable = |problem| Fault::Broken(format!("its reply cannot be read: {problem}"));
    if response.content_length().is_some_and(|length| length > limits::MESSAGE_BYTES as u64) {
        return Err(unreadable(Unreadable::TooLong));
    }
    let mut body = Collector::for_upstream(limits::MESSAGE_BYTES);
    let broken = |error| Fault::Broken(describe(error));
    while let Some(chunk) = body.await_more(response.chunk()).await.map_err(unreadable)?.map_err(broken)? {
        body.push(&chunk).await.map_err(unreadable)?;
    }
    Message::read_one_or_list(body.take()).await.map_err(unreadable)
}

/// Whether the same GET may work later. With 409, the server has yet to notice that the last stream has closed.
fn may_pass(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status.as_u16(), 408 | 409 | 429)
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
    ) -> RmcpResult<StreamableHttpPostResponse> {
        self.post(message, session.as_deref(), headers).await.map_err(StreamableHttpError::Client)
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> RmcpResult<()> {
        let request = self.request(Method::DELETE, Some(&session), &headers);
        self.0.http.send_farewell(request).await.map_err(StreamableHttpError::Client)
    }

    /// The stream is optional, so no refusal of it ends the session. Only a ping can show that the session is gone.
    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event_id: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> RmcpResult<BoxStream<'static, Result<Sse, SseError>>> {
        let Shared { http, has_streamed, last_heard, pace } = &*self.0;
        let is_for_a_call = last_event_id.is_some() && last_event_id != *last_heard.lock();
        if !is_for_a_call {
            let delay = pace.lock().next_delay(http.board.messages_heard());
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
        }
        let mut request = self.request(Method::GET, session.as_deref(), &headers);
        if let Some(id) = last_event_id {
            request = request.header("last-event-id", id);
        }
        let passing_fault = match http.send(request).await {
            Ok(response) if response.status().is_success() && is_event_stream(&response) => {
                has_streamed.store(true, Ordering::Relaxed);
                return Ok(match is_for_a_call {
                    true => sorted_events(response, http.board.clone(), None),
                    false => self.session_events(response),
                });
            }
            Ok(response) => Some(response.status()).filter(|status| may_pass(*status)).map(Fault::from),
            Err(fault) => Some(fault),
        };
        if has_streamed.load(Ordering::Relaxed) {
            if session.is_some() && http.is_forgotten(self.request(Method::POST, session.as_deref(), &headers)).await {
                http.fatal(Fault::SessionExpired);
            } else if let Some(fault) = passing_fault.filter(|_| !is_for_a_call) {
                // rmcp tries again, each time after twice as long.
                return Err(StreamableHttpError::Client(fault));
            }
        }
        // This error is the one that stops rmcp from trying again, and so ends a call that waits on the stream.
        Err(StreamableHttpError::ServerDoesNotSupportSse)
    }
}
