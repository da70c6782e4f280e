//! Sorts what an upstream sends, as it arrives: to the call that caused it, or to all listeners.
//!
//! rmcp would handle each notification in a task of its own, and so let a result overtake its progress.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{
    ClientJsonRpcMessage, CustomNotification, CustomResult, GetExtensions, GetMeta, JsonObject, JsonRpcMessage,
    ProgressToken, RequestId, ServerJsonRpcMessage, ServerNotification, ServerResult,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::line::{Causes, Line, Notice};
use super::{Listing, Upstream};
use crate::config::Endpoint;
use crate::model::{Event, List};
use crate::wire::convert;

pub(super) type Inbox = mpsc::UnboundedReceiver<ServerJsonRpcMessage>;

pub(super) struct Switchboard {
    pub upstream: Arc<Upstream>,
    lines: Mutex<HashMap<RequestId, Line>>,
    /// Kept from rmcp, whose types would lose fields, until their requests hang up.
    results: Mutex<HashMap<RequestId, JsonObject>>,
    inbox: mpsc::UnboundedSender<ServerJsonRpcMessage>,
    lost: watch::Sender<Option<String>>,
}

impl Switchboard {
    pub(super) fn new(upstream: Arc<Upstream>) -> (Arc<Self>, Inbox) {
        let (inbox, received) = mpsc::unbounded_channel();
        (
            Arc::new(Self {
                upstream,
                lines: Mutex::default(),
                results: Mutex::default(),
                inbox,
                lost: watch::Sender::default(),
            }),
            received,
        )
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

    /// Returns the request's result, if that has come.
    pub(super) fn hang_up(&self, id: &RequestId) -> Option<JsonObject> {
        self.lines.lock().remove(id);
        self.results.lock().remove(id)
    }

    /// Keeps the result of a request of ours, and leaves in its place what rmcp needs to see.
    fn take_result(&self, id: &RequestId, result: &mut ServerResult) {
        let ServerResult::CustomResult(CustomResult(Value::Object(fields))) = result else { return };
        let lines = self.lines.lock();
        if !lines.contains_key(id) {
            // rmcp asked this itself: it is a handshake, or the end of a subscription.
            *result = convert(fields).unwrap_or_else(|_| ServerResult::empty(()));
            return;
        }
        let fields = std::mem::take(fields);
        *result = Some(&fields)
            .filter(|_| matches!(self.upstream.config.endpoint, Endpoint::Http(_)))
            .and_then(header_schemas)
            .unwrap_or_else(|| ServerResult::empty(()));
        self.results.lock().entry(id.clone()).or_insert(fields);
    }

    /// Fails the call whose reply cannot be read. With no id, that is known only if one call is waiting.
    pub(super) fn garbled(&self, id: Option<&RequestId>, problem: String) {
        let lines = self.lines.lock();
        let mut waiting = lines.values().filter(|line| line.is_open());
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
            JsonRpcMessage::Response(reply) => self.take_result(&reply.id, &mut reply.result),
            JsonRpcMessage::Error(_) => {}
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
            "message" => self.tell_or_announce(params, origin, Notice::Log, Event::Log),
            "elicitation/complete" => {
                self.tell_or_announce(params, origin, Notice::ElicitationComplete, Event::ElicitationComplete)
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

    /// What may belong to some client's call is never announced to other clients.
    fn tell_or_announce(
        &self,
        params: JsonObject,
        origin: Option<&RequestId>,
        notice: fn(JsonObject) -> Notice,
        event: fn(Arc<JsonObject>) -> Event,
    ) {
        let (Some(causes), audience) = (self.causes(origin), &self.upstream.audience) else { return };
        let is_public = |line: &Line| line.client.is_none() || audience.sole.is_some() && line.mask.is_none();
        match causes.principal().filter(|line| line.client.is_some()) {
            Some(line) => line.tell(notice(params)),
            None if causes.0.iter().all(is_public) => audience.announce(event(params.into())),
            None => {}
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
    pub(super) fn sending(&self, message: &mut ClientJsonRpcMessage) {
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

/// From a modern list of tools, rmcp learns which arguments to mirror in `Mcp-Param-*` headers.
fn header_schemas(result: &JsonObject) -> Option<ServerResult> {
    let tools = result.get("tools")?.as_array()?.iter();
    let usable = tools.filter(|tool| tool["name"].is_string() && tool["inputSchema"].is_object());
    let tools: Vec<_> = usable.map(|tool| json!({"name": tool["name"], "inputSchema": tool["inputSchema"]})).collect();
    convert(&json!({"tools": tools})).map(ServerResult::ListToolsResult).ok()
}
