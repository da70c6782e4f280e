//! An upstream over the HTTP+SSE transport of 2024-11-05.
//!
//! One GET stream is the session. It names the endpoint that our messages are posted to, and carries all that the
//! server says. It cannot be resumed, so the connection ends with it.

use std::sync::Arc;

use async_trait::async_trait;
use futures::FutureExt;
use futures::future::BoxFuture;
use http::{HeaderMap, Method};
use rmcp::model::ServerJsonRpcMessage;
use tokio::sync::watch;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::fault::Fault;
use super::interface::{Channel, Opened, Transport};
use super::remote::{EventStream, Interruption, Remote, Requester, is_event_stream, sort_event};
use crate::back::switchboard::Switchboard;
use crate::back::switchboard::outbound::Outbound;
use crate::oauth::CallerToken;
use crate::oauth::login::SignIn;
use crate::support::error::Result;
use crate::support::http_client::describe;
use crate::support::limits;
use crate::support::spawn::spawn;
use crate::wire::{Collector, EventReader, Message};

pub(super) struct SseTransport(pub Arc<Remote>);

impl Transport for SseTransport {
    fn check_variables(&self) -> Result<()> {
        self.0.check_variables()
    }

    fn is_process(&self) -> bool {
        false
    }

    fn carries_modern(&self) -> bool {
        false
    }

    fn sign_in(&self) -> Option<Arc<SignIn>> {
        self.0.sign_in()
    }

    fn fork(&self, caller: Option<CallerToken>) -> Box<dyn Transport> {
        Box::new(Self(self.0.fork(caller)))
    }

    fn open(&self, board: Arc<Switchboard>) -> Result<Opened> {
        let session =
            Arc::new(SseSession { http: self.0.requester(board)?, stage: watch::Sender::new(Stage::Opening) });
        let listening = session.clone();
        let listener = AbortOnDropHandle::new(spawn(async move {
            let reason = listening.listen().await.err().unwrap_or_else(|| "its event stream has ended".into());
            listening.http.board.lose(reason.clone());
            listening.stage.send_replace(Stage::Ended(reason));
        }));
        Ok(Opened { channel: Arc::new(SseChannel { session, listener }), process: None })
    }
}

struct SseChannel {
    session: Arc<SseSession>,
    listener: AbortOnDropHandle<()>,
}

#[async_trait]
impl Channel for SseChannel {
    fn send(&self, message: Outbound) -> BoxFuture<'static, Result<(), Fault>> {
        let session = self.session.clone();
        async move { session.send(message).await }.boxed()
    }

    async fn receive(&self) -> Option<ServerJsonRpcMessage> {
        self.session.ended().await;
        None
    }

    async fn close(&self) {
        self.listener.abort();
        self.session.stage.send_replace(Stage::Ended("the connection has closed".into()));
    }
}

struct SseSession {
    http: Requester,
    stage: watch::Sender<Stage>,
}

#[derive(Clone)]
enum Stage {
    /// The stream has yet to name the endpoint.
    Opening,
    Open(Url),
    Ended(String),
}

impl SseSession {
    /// Returns when the stream ends.
    async fn listen(&self) -> Result<(), String> {
        let mut events = self.open_stream().await.map_err(|fault| fault.to_string())?;
        let reason = |interruption| match interruption {
            Interruption::Unreadable(problem) => format!("its event stream cannot be read: {problem}"),
            Interruption::Broken(error) => format!("its event stream broke off: {}", describe(error)),
        };
        while let Some(event) = events.next().await.map_err(reason)? {
            if event.head.event.as_deref() == Some("endpoint") {
                self.stage.send_replace(Stage::Open(endpoint(&self.http.url, &event.data.bytes)?));
            } else {
                let (_, remainder) = sort_event(event, &self.http.board, None).await;
                self.http.board.pass_on(remainder).await;
            }
        }
        Ok(())
    }

    async fn open_stream(&self) -> Result<EventStream, Fault> {
        let request = self.http.request(Method::GET, &self.http.url, "text/event-stream", HeaderMap::new());
        let response = self.http.send(request).await?;
        if !response.status().is_success() {
            return Err(self.http.fault_in(response).await);
        }
        if !is_event_stream(&response) {
            return Err(Fault::NotSent("its answer to a GET is not an event stream".into()));
        }
        let reader = EventReader::new(Collector::for_upstream(limits::MESSAGE_BYTES)).passing_over_large_data();
        Ok(EventStream::new(response, reader))
    }

    async fn ended(&self) {
        // The sender is ours, so it cannot close.
        let _ = self.stage.subscribe().wait_for(|stage| matches!(stage, Stage::Ended(_))).await;
    }

    async fn send(&self, message: Outbound) -> Result<(), Fault> {
        let _ = self.stage.subscribe().wait_for(|stage| !matches!(stage, Stage::Opening)).await;
        let endpoint = match self.stage.borrow().clone() {
            Stage::Open(endpoint) => endpoint,
            Stage::Ended(reason) => return Err(Fault::NotSent(reason)),
            Stage::Opening => return Err(Fault::withdrawn()),
        };
        let (exchange, is_request) = (message.exchange().cloned(), message.request_id().is_some());
        // Some servers hold a POST open while its tool runs. One that is never answered must not keep its memory.
        let unwanted = async {
            match exchange {
                Some(exchange) => exchange.ended().await,
                // The handshake has a time-out of its own.
                None if is_request => self.ended().await,
                None => {}
            }
            sleep(limits::HTTP_STALL).await;
        };
        tokio::select! {
            biased;
            outcome = self.post(&endpoint, message) => outcome,
            () = unwanted => Err(Fault::Broken("it did not acknowledge the message".into())),
        }
    }

    async fn post(&self, endpoint: &Url, message: Outbound) -> Result<(), Fault> {
        let request = || self.http.request(Method::POST, endpoint, "*/*", HeaderMap::new());
        let id = message.request_id().cloned();
        let response = self.http.post(request(), message).await?;
        if response.status().is_success() {
            return Ok(());
        }
        let (id, error) = self.http.refusal(response, id, Some(request())).await?;
        self.http.board.hear(Message::Reply { id: Some(id), answer: Err(error) }).await;
        Ok(())
    }
}

/// It gets the credentials and every call, so it must be on the origin that the config names.
fn endpoint(stream: &Url, named: &[u8]) -> Result<Url, String> {
    let parsed = str::from_utf8(named).ok().and_then(|named| stream.join(named).ok());
    let mut endpoint = parsed.ok_or("its event stream names an endpoint that is not a URL")?;
    if endpoint.origin() != stream.origin() {
        return Err("its event stream names an endpoint on another origin, where nothing is sent".into());
    }
    // A user and password in the URL are credentials too, and an absolute endpoint lacks them.
    let _ = endpoint.set_username(stream.username()).and(endpoint.set_password(stream.password()));
    Ok(endpoint)
}
