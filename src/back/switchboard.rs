//! Sorts what an upstream sends, as it arrives: to the call that caused it, or to all listeners.
//!
//! rmcp would handle each notification in a task of its own, and so let a result overtake its progress.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, CustomNotification, GetExtensions, GetMeta, JsonObject, JsonRpcMessage, ProgressToken,
    RequestId, ServerJsonRpcMessage, ServerNotification,
};
use rmcp::transport::Transport;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{mpsc, watch};

use super::{Listing, Upstream};
use crate::model::{Client, Event, List, Mask};

/// What a call in flight is told, before its answer.
pub(super) enum Notice {
    Progress(JsonObject),
    Log(JsonObject),
    ElicitationComplete(JsonObject),
    /// The upstream has put a question to the client, or has had its answer.
    Asking(bool),
    /// The answer came, but could not be read.
    Garbled(String),
}

/// A request in flight. It rides on the request to the transport, where its id is first known.
#[derive(Clone)]
pub(super) struct Line {
    pub client: Option<Arc<Client>>,
    pub mask: Option<Mask>,
    pub notices: mpsc::Sender<Box<Notice>>,
}

impl Line {
    pub(super) fn tell(&self, notice: Notice) {
        // Fails if the call has ended, or its client is hopelessly far behind.
        let _ = self.notices.try_send(Box::new(notice));
    }
}

/// The calls that may have caused a message. All belong to one client.
#[derive(Clone, Default)]
pub(super) struct Causes(pub Vec<Line>);

impl Causes {
    /// The call to answer through: one that masks, if any does.
    pub(super) fn principal(&self) -> Option<&Line> {
        self.0.iter().filter(|line| !line.notices.is_closed()).max_by_key(|line| line.mask.is_some())
    }
}

pub(super) type Inbox = mpsc::UnboundedReceiver<ServerJsonRpcMessage>;

pub(super) struct Switchboard {
    pub upstream: Arc<Upstream>,
    lines: Mutex<HashMap<RequestId, Line>>,
    inbox: mpsc::UnboundedSender<ServerJsonRpcMessage>,
    lost: watch::Sender<Option<String>>,
}

impl Switchboard {
    pub(super) fn new(upstream: Arc<Upstream>) -> (Arc<Self>, Inbox) {
        let (inbox, received) = mpsc::unbounded_channel();
        (Arc::new(Self { upstream, lines: Mutex::default(), inbox, lost: watch::Sender::default() }), received)
    }

    /// Marks the connection as unfit for new requests. The first reason stands.
    pub(super) fn lose(&self, reason: String) {
        self.lost.send_modify(|lost| _ = lost.get_or_insert(reason));
    }

    pub(super) fn is_lost(&self) -> bool {
        self.lost.borrow().is_some()
    }

    pub(super) async fn lost(&self) -> String {
        self.lost.subscribe().wait_for(Option::is_some).await.ok().and_then(|reason| reason.clone()).unwrap_or_default()
    }

    pub(super) fn hang_up(&self, id: &RequestId) {
        self.lines.lock().remove(id);
    }

    /// Fails the call whose reply cannot be read. With no id, that is known only if one call is waiting.
    pub(super) fn garbled(&self, id: Option<&RequestId>, problem: String) {
        let lines = self.lines.lock();
        let mut waiting = lines.values().filter(|line| !line.notices.is_closed());
        let line = id.map_or_else(|| waiting.next().filter(|_| waiting.next().is_none()), |id| lines.get(id));
        if let Some(line) = line {
            line.tell(Notice::Garbled(problem));
        }
    }

    /// Hands a message to rmcp from outside its transport.
    pub(super) fn deliver(&self, message: ServerJsonRpcMessage) {
        let _ = self.inbox.send(message);
    }

    /// Returns the message if rmcp must see it. `origin` is the request on whose stream it came.
    pub(super) fn sort(
        &self,
        mut message: ServerJsonRpcMessage,
        origin: Option<&RequestId>,
    ) -> Option<ServerJsonRpcMessage> {
        match &mut message {
            JsonRpcMessage::Notification(notification) => {
                if let ServerNotification::CustomNotification(CustomNotification { method, params, .. }) =
                    &mut notification.notification
                {
                    let params =
                        if let Some(Value::Object(params)) = params.take() { params } else { JsonObject::new() };
                    self.notified(method, params, origin);
                    return None;
                }
            }
            JsonRpcMessage::Request(request) => {
                drop(request.request.extensions_mut().insert(self.causes(origin).unwrap_or_default()))
            }
            JsonRpcMessage::Error(error) if error.id.is_none() => {
                self.garbled(origin, format!("it answered: {}", error.error.message))
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
        Some(message)
    }

    fn notified(&self, method: &str, params: JsonObject, origin: Option<&RequestId>) {
        let upstream = &self.upstream;
        match method.strip_prefix("notifications/").unwrap_or_default() {
            "progress" => {
                let token = params.get("progressToken").and_then(|token| RequestId::deserialize(token).ok());
                if let Some(line) = token.and_then(|id| self.lines.lock().get(&id).cloned()) {
                    line.tell(Notice::Progress(params));
                }
            }
            "message" => match self.causes(origin) {
                Some(causes) if causes.0.is_empty() => upstream.audience.announce(Event::Log(params.into())),
                causes => causes
                    .unwrap_or_default()
                    .principal()
                    .into_iter()
                    .for_each(|line| line.tell(Notice::Log(params.clone()))),
            },
            "elicitation/complete" => {
                if let Some(line) = self.causes(origin).unwrap_or_default().principal() {
                    line.tell(Notice::ElicitationComplete(params));
                }
            }
            "tools/list_changed" => upstream.want_refresh(true),
            "prompts/list_changed" => {
                upstream.listings.invalidate(&[Listing::Prompts]);
                upstream.audience.announce(Event::Changed(List::Prompts));
            }
            "resources/list_changed" => {
                upstream.listings.invalidate(&[Listing::Resources, Listing::Templates]);
                upstream.audience.announce(Event::Changed(List::Resources));
            }
            "resources/updated" => {
                upstream.audience.announce(Event::ResourceUpdated {
                    upstream: upstream.config.name.as_str().into(),
                    params: params.into(),
                });
            }
            _ => {}
        }
    }

    /// `None` if the message could be meant for either of two clients, or its call has ended.
    fn causes(&self, origin: Option<&RequestId>) -> Option<Causes> {
        let lines = self.lines.lock();
        if let Some(origin) = origin {
            return lines.get(origin).map(|line| Causes(vec![line.clone()]));
        }
        let session = |line: &Line| line.client.as_ref().map(|client| client.session);
        let candidates: Vec<_> = lines.values().filter(|line| line.client.is_some()).cloned().collect();
        candidates.windows(2).all(|pair| session(&pair[0]) == session(&pair[1])).then_some(Causes(candidates))
    }

    /// Registers a request. Its id doubles as its progress token, if its client wants progress.
    fn sending(&self, message: &mut ClientJsonRpcMessage) {
        let JsonRpcMessage::Request(sent) = message else { return };
        let Some(line) = sent.request.extensions_mut().remove::<Line>() else { return };
        let meta = sent.request.get_meta_mut();
        if line.client.as_ref().is_some_and(|client| client.meta.contains_key("progressToken")) {
            meta.set_progress_token(ProgressToken(sent.id.clone()));
        } else {
            meta.shift_remove("progressToken");
        }
        if meta.is_empty() {
            sent.request.extensions_mut().remove::<rmcp::model::RequestMetaObject>();
        }
        self.lines.lock().insert(sent.id.clone(), line);
    }
}

/// A transport whose traffic passes the switchboard.
pub(super) struct Switched<T> {
    inner: T,
    board: Arc<Switchboard>,
    inbox: Inbox,
}

impl<T> Switched<T> {
    pub(super) fn new(inner: T, board: Arc<Switchboard>, inbox: Inbox) -> Self {
        Self { inner, board, inbox }
    }
}

impl<T: Transport<RoleClient>> Transport<RoleClient> for Switched<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        mut message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.board.sending(&mut message);
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            tokio::select! {
                biased;
                Some(sorted) = self.inbox.recv() => return Some(sorted),
                message = self.inner.receive() => {
                    if let Some(sorted) = self.board.sort(message?, None) {
                        return Some(sorted);
                    }
                }
            }
        }
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.inner.close().await
    }
}
