//! The HTTP sessions of legacy clients: whose they are, how many, and for how long.
//!
//! rmcp's own table has no owners and no limit, and keeps sent messages for replay. This one keeps none.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::{Stream, StreamExt};
use parking_lot::Mutex;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::streamable_http_server::session::{ServerSseMessage, SessionId, SessionManager};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::streams::{SessionTransport, Streams};
use crate::decision::Agent;
use crate::front::session::Visit;
use crate::support::limits;
use crate::support::secret::random_hex;

const SWEEP_INTERVAL: Duration = Duration::from_secs(60);
/// A quick answer leaves in one write with its headers. A slow one lets them go ahead.
const FIRST_MESSAGE_PATIENCE: Duration = Duration::from_millis(100);

struct Entry {
    streams: Arc<Streams>,
    owner: Option<String>,
}

pub(super) struct Sessions {
    table: Mutex<HashMap<SessionId, Entry>>,
    closing: CancellationToken,
}

impl Sessions {
    pub(super) fn new(closing: CancellationToken) -> Arc<Self> {
        let sessions = Arc::new(Self { table: Mutex::default(), closing });
        tokio::spawn(sweep(Arc::downgrade(&sessions)));
        sessions
    }

    pub(super) fn is_full(&self) -> bool {
        self.table.lock().len() >= limits::HTTP_SESSIONS
    }

    pub(super) fn belongs_to_another(&self, id: &str, caller: &Agent) -> bool {
        self.table.lock().get(id).is_some_and(|entry| entry.owner.as_ref() != Some(&caller.id))
    }

    fn streams(&self, id: &SessionId) -> io::Result<Arc<Streams>> {
        self.table
            .lock()
            .get(id)
            .map(|entry| entry.streams.clone())
            .ok_or_else(|| io::Error::other("the session has ended"))
    }
}

async fn sweep(sessions: Weak<Sessions>) {
    loop {
        tokio::time::sleep(SWEEP_INTERVAL).await;
        let Some(sessions) = sessions.upgrade() else { return };
        sessions
            .table
            .lock()
            .extract_if(|_, entry| entry.streams.idle_for() >= limits::SESSION_IDLE)
            .for_each(|(_, entry)| entry.streams.close());
    }
}

impl SessionManager for Sessions {
    type Error = io::Error;
    type Transport = SessionTransport;

    async fn create_session(&self) -> io::Result<(SessionId, SessionTransport)> {
        let (id, (streams, transport)) = (SessionId::from(random_hex()), Streams::new());
        self.table.lock().insert(id.clone(), Entry { streams, owner: None });
        Ok((id, transport))
    }

    async fn initialize_session(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> io::Result<ServerJsonRpcMessage> {
        if let (Some(entry), JsonRpcMessage::Request(opening)) = (self.table.lock().get_mut(id), &message) {
            let request = opening.request.extensions().get::<http::request::Parts>();
            entry.owner = request
                .and_then(|request| request.extensions.get::<Visit>())
                .map(|visit| visit.caller.agent.id.clone());
        }
        let answer = self.streams(id)?.request(message).recv().await;
        answer.map(Arc::unwrap_or_clone).ok_or_else(|| io::Error::other("the session has ended"))
    }

    async fn has_session(&self, id: &SessionId) -> io::Result<bool> {
        Ok(self.table.lock().contains_key(id))
    }

    async fn close_session(&self, id: &SessionId) -> io::Result<()> {
        self.table.lock().remove(id).into_iter().for_each(|entry| entry.streams.close());
        Ok(())
    }

    async fn create_stream(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> io::Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static> {
        let mut messages = self.streams(id)?.request(message);
        let first = timeout(FIRST_MESSAGE_PATIENCE, messages.recv()).await.ok().flatten();
        Ok(futures::stream::iter(first)
            .chain(futures::stream::poll_fn(move |context| messages.poll_recv(context)))
            .map(event))
    }

    async fn accept_message(&self, id: &SessionId, message: ClientJsonRpcMessage) -> io::Result<()> {
        self.streams(id).map(|streams| streams.accept(message))
    }

    async fn create_standalone_stream(
        &self,
        id: &SessionId,
    ) -> io::Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static> {
        let mut messages = self.streams(id)?.standalone();
        Ok(futures::stream::poll_fn(move |context| messages.poll_recv(context))
            .map(event)
            .take_until(self.closing.clone().cancelled_owned()))
    }

    /// Our events have no ids, so there is nothing to replay.
    async fn resume(
        &self,
        id: &SessionId,
        _: String,
    ) -> io::Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static> {
        self.create_standalone_stream(id).await
    }
}

fn event(message: Arc<ServerJsonRpcMessage>) -> ServerSseMessage {
    let mut event = ServerSseMessage::default();
    event.message = Some(message);
    event
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_a_session_with_no_open_stream_ends_when_idle() {
        let sessions = Sessions::new(CancellationToken::new());
        let (abandoned, _transport) = sessions.create_session().await.unwrap();
        let (listening, _transport) = sessions.create_session().await.unwrap();
        let _stream = sessions.create_standalone_stream(&listening).await.unwrap();
        tokio::time::sleep(limits::SESSION_IDLE - SWEEP_INTERVAL).await;
        assert!(sessions.has_session(&abandoned).await.unwrap());
        tokio::time::sleep(3 * SWEEP_INTERVAL).await;
        assert!(!sessions.has_session(&abandoned).await.unwrap());
        assert!(sessions.has_session(&listening).await.unwrap());
    }
}
