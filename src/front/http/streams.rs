//! One HTTP session's open responses, and the choice of which one carries each message.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ErrorData, GetExtensions, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::model::RelatedRequest;

/// Messages that may wait for a stream to be read, or for a GET stream to be opened.
const BACKLOG: usize = 32;

type Outlet = mpsc::Sender<Arc<ServerJsonRpcMessage>>;
type Messages = mpsc::Receiver<Arc<ServerJsonRpcMessage>>;

pub(super) struct Streams(Mutex<State>);

struct State {
    /// `None` once the session is closed.
    to_server: Option<mpsc::UnboundedSender<Box<ClientJsonRpcMessage>>>,
    of_requests: HashMap<RequestId, Outlet>,
    standalone: Option<Outlet>,
    undelivered: VecDeque<Arc<ServerJsonRpcMessage>>,
    active_at: Instant,
}

impl State {
    fn pass_on(&mut self, message: ClientJsonRpcMessage) -> bool {
        self.active_at = Instant::now();
        self.to_server.as_ref().is_some_and(|server| server.send(Box::new(message)).is_ok())
    }
}

impl Streams {
    pub(super) fn new() -> (Arc<Self>, SessionTransport) {
        let (to_server, inbox) = mpsc::unbounded_channel();
        let state = State {
            to_server: Some(to_server),
            of_requests: HashMap::new(),
            standalone: None,
            undelivered: VecDeque::new(),
            active_at: Instant::now(),
        };
        let streams = Arc::new(Self(Mutex::new(state)));
        (streams.clone(), SessionTransport { streams, inbox })
    }

    /// Returns the messages that belong to the request, of which the last is its answer.
    pub(super) fn request(&self, message: ClientJsonRpcMessage) -> Messages {
        let (outlet, messages) = mpsc::channel(BACKLOG);
        let JsonRpcMessage::Request(request) = &message else { return messages };
        let (id, mut state) = (request.id.clone(), self.0.lock());
        if state.of_requests.contains_key(&id) {
            let error = ErrorData::invalid_request("reeflex-mcp: a request with this id is still in flight", None);
            let _ = outlet.try_send(Arc::new(JsonRpcMessage::error(error, Some(id))));
        } else if state.pass_on(message) {
            state.of_requests.insert(id, outlet);
        }
        messages
    }

    /// Takes a notification, or the answer to one of our requests.
    pub(super) fn accept(&self, message: ClientJsonRpcMessage) {
        let mut state = self.0.lock();
        if let JsonRpcMessage::Notification(notice) = &message
            && let ClientNotification::CancelledNotification(cancelled) = &notice.notification
            && let Some(id) = &cancelled.params.request_id
        {
            // A cancelled request gets no answer, so nothing else would end its stream.
            state.of_requests.remove(id);
        }
        state.pass_on(message);
    }

    /// Opens the GET stream, in place of any earlier one.
    pub(super) fn standalone(&self) -> Messages {
        let (outlet, messages) = mpsc::channel(BACKLOG);
        let mut state = self.0.lock();
        state.undelivered.drain(..).for_each(|message| drop(outlet.try_send(message)));
        state.standalone = Some(outlet);
        messages
    }

    pub(super) fn idle_for(&self) -> Duration {
        let mut state = self.0.lock();
        if state.of_requests.values().chain(&state.standalone).any(|outlet| !outlet.is_closed()) {
            state.active_at = Instant::now();
        }
        state.active_at.elapsed()
    }

    pub(super) fn close(&self) {
        let mut state = self.0.lock();
        (state.to_server, state.standalone) = (None, None);
    }

    fn outlet_for(&self, message: &Arc<ServerJsonRpcMessage>) -> Option<Outlet> {
        let mut state = self.0.lock();
        let extensions = match &**message {
            JsonRpcMessage::Response(answer) => return state.of_requests.remove(&answer.id),
            JsonRpcMessage::Error(answer) => return state.of_requests.remove(answer.id.as_ref()?),
            JsonRpcMessage::Request(request) => request.request.extensions(),
            JsonRpcMessage::Notification(notice) => notice.notification.extensions(),
        };
        if let Some(RelatedRequest(id)) = extensions.get() {
            return state.of_requests.get(id).cloned();
        }
        // Many clients never open the GET stream, but do read the one that they are waiting on.
        let open =
            state.standalone.iter().chain(state.of_requests.values()).find(|outlet| !outlet.is_closed()).cloned();
        if open.is_none() {
            if state.undelivered.len() == BACKLOG {
                state.undelivered.pop_front();
            }
            state.undelivered.push_back(message.clone());
        }
        open
    }
}

pub(super) struct SessionTransport {
    streams: Arc<Streams>,
    inbox: mpsc::UnboundedReceiver<Box<ClientJsonRpcMessage>>,
}

impl Transport<RoleServer> for SessionTransport {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let message = Arc::new(message);
        let outlet = self.streams.outlet_for(&message);
        async move {
            outlet.ok_or(io::ErrorKind::NotConnected)?.send(message).await.map_err(|_| io::ErrorKind::BrokenPipe.into())
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.inbox.recv().await.map(|message| *message)
    }

    async fn close(&mut self) -> io::Result<()> {
        self.streams.0.lock().of_requests.clear();
        Ok(())
    }
}
