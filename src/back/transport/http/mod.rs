//! An upstream over streamable HTTP. rmcp keeps the session and the streams.

mod client;
mod events;

use std::future::{poll_fn, ready};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use async_trait::async_trait;
use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use rmcp::model::ServerJsonRpcMessage;
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{StreamableHttpClientTransport, Transport as _};

use self::client::HttpClient;
use super::fault::Fault;
use super::interface::{Channel, Opened, Transport};
use super::remote::Remote;
use crate::back::switchboard::Switchboard;
use crate::back::switchboard::outbound::Outbound;
use crate::oauth::CallerToken;
use crate::oauth::login::SignIn;
use crate::support::error::{Result, with_causes};
use crate::support::limits;

pub(super) struct HttpTransport {
    pub remote: Arc<Remote>,
    pub fallback: Option<Box<dyn Transport>>,
}

impl Transport for HttpTransport {
    fn check_variables(&self) -> Result<()> {
        self.remote.check_variables()
    }

    fn is_process(&self) -> bool {
        false
    }

    fn fallback(&self) -> Option<&dyn Transport> {
        self.fallback.as_deref()
    }

    fn sign_in(&self) -> Option<Arc<SignIn>> {
        self.remote.sign_in()
    }

    fn fork(&self, caller: Option<CallerToken>) -> Box<dyn Transport> {
        let fallback = self.fallback.as_ref().map(|fallback| fallback.fork(caller.clone()));
        Box::new(Self { remote: self.remote.fork(caller), fallback })
    }

    fn open(&self, board: Arc<Switchboard>) -> Result<Opened> {
        let client = HttpClient::new(self.remote.requester(board)?);
        let settings = StreamableHttpClientTransportConfig::with_uri("")
            .max_concurrent_requests(2 * limits::CALLS_IN_FLIGHT)
            // The supervisor reconnects instead, so that the tools are listed and checked again.
            .reinit_on_expired_session(false);
        let channel = HttpChannel(Some(StreamableHttpClientTransport::with_client(client, settings)).into());
        Ok(Opened { channel: Arc::new(channel), process: None })
    }
}

/// Empty once it is closed.
struct HttpChannel(Mutex<Option<StreamableHttpClientTransport<HttpClient>>>);

#[async_trait]
impl Channel for HttpChannel {
    fn send(&self, message: Outbound) -> BoxFuture<'static, Result<(), Fault>> {
        let as_fault = |error| match error {
            StreamableHttpError::Client(fault) => fault,
            other => Fault::Broken(with_causes(&other)),
        };
        match &mut *self.0.lock() {
            Some(transport) => transport.send(message.into_frame()).map_err(as_fault).boxed(),
            None => ready(Err(Fault::withdrawn())).boxed(),
        }
    }

    async fn receive(&self) -> Option<ServerJsonRpcMessage> {
        // Holding the lock through the wait would keep senders out. rmcp only polls a queue here, and the queue keeps
        // the waker, so a new future can stand in at each poll.
        poll_fn(|context| match &mut *self.0.lock() {
            Some(transport) => pin!(transport.receive()).poll(context),
            None => Poll::Ready(None),
        })
        .await
    }

    async fn close(&self) {
        let transport = self.0.lock().take();
        if let Some(mut transport) = transport {
            let _ = transport.close().await;
        }
    }
}
