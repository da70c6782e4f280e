//! An MCP server inside the test, which the gateway reaches as a child process or over HTTP.

#[expect(dead_code, reason = "it is named here only to be linted")]
mod bridge;
mod http;
mod script;
mod stdio;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

pub use script::{text_result, tool};

use super::{Record, Via};

type Handler = Arc<dyn Fn(Exchange) -> BoxFuture<'static, ()> + Send + Sync>;
type Outlet = mpsc::UnboundedSender<Output>;

enum Output {
    Message(Vec<u8>),
    /// Bytes with no framing.
    Fragment(Vec<u8>),
    Stderr(String),
    /// A child exits with this code, and an HTTP response is cut off.
    Break(i32),
}

/// Unscripted, it is a legacy server whose tools answer with the JSON of their arguments.
pub struct Upstream {
    state: Arc<State>,
    via: Via,
    pub address: SocketAddr,
    _server: AbortOnDropHandle<()>,
}

#[derive(Default)]
pub struct State {
    /// Every message, in the order of arrival.
    pub received: Record<Value>,
    /// Every line that a child was sent, as it was spelt.
    pub lines: Record<String>,
    /// Of each child: `pid`, `args`, `cwd` and `env`.
    pub processes: Record<Value>,
    /// The method, path and headers of every HTTP request.
    pub http_requests: Record<::http::request::Parts>,
    pub tools: Mutex<Vec<Value>>,
    /// The one revision that it speaks.
    pub revision: Mutex<&'static str>,
    /// By method, or by tool name.
    handlers: Mutex<HashMap<String, Handler>>,
    /// Each child's output and each GET stream, for what belongs to no request.
    outlets: Mutex<Vec<Outlet>>,
    /// A modern server's open `subscriptions/listen` requests.
    listeners: Record<Exchange>,
    sessions: Mutex<Vec<String>>,
    last_id: AtomicU64,
}

impl std::ops::Deref for Upstream {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl Upstream {
    pub async fn start(via: Via) -> Self {
        // By their names: a read, a create, a delete, and one that falls to the floor.
        let tools = ["get_item", "create_item", "delete_items", "frobnicate"].map(tool).to_vec();
        let state = Arc::new(State { tools: tools.into(), revision: "2025-11-25".into(), ..State::default() });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let server = match via {
            Via::Stdio => tokio::spawn(stdio::serve(listener, state.clone())),
            Via::Http => tokio::spawn(http::serve(listener, state.clone())),
        };
        Self { state, via, address, _server: AbortOnDropHandle::new(server) }
    }

    /// Its entry in a config's `upstreams`.
    pub fn entry(&self, name: &str) -> Value {
        let target = json!({"system": name, "environment": "production"});
        let mut entry = json!({"name": name, "target": target, "connect_timeout": 60, "call_timeout": 60});
        match self.via {
            Via::Stdio => entry["command"] = json!(self.command()),
            Via::Http => entry["url"] = format!("http://{}/mcp", self.address).into(),
        }
        entry
    }

    pub fn command(&self) -> [String; 2] {
        [stdio::BRIDGE.clone(), self.address.to_string()]
    }
}

impl State {
    /// Scripts the answer to a method, or to calls of the tool with this name.
    pub fn on<F: Future<Output = ()> + Send + 'static>(
        &self,
        name: &str,
        handler: impl Fn(Exchange) -> F + Send + Sync + 'static,
    ) {
        self.handlers.lock().insert(name.into(), Arc::new(move |exchange| handler(exchange).boxed()));
    }

    pub fn answers(&self, name: &str, result: Value) {
        self.on(name, move |exchange| {
            exchange.reply(result.clone());
            async {}
        });
    }

    /// Leaves these requests unanswered, for the test to take up one by one.
    pub fn intercept(&self, name: &str) -> Record<Exchange> {
        let exchanges = Record::default();
        let writer = exchanges.clone();
        self.on(name, move |exchange| {
            writer.push(exchange);
            async {}
        });
        exchanges
    }

    /// The params of every tool call that has reached it.
    pub fn calls(&self) -> Vec<Value> {
        self.received
            .matching(|message| message["method"] == "tools/call")
            .into_iter()
            .map(|mut call| call["params"].take())
            .collect()
    }

    /// The first message with this method, now or when it comes.
    pub async fn hears(&self, method: &str) -> Value {
        self.received.first(|message| message["method"] == method).await
    }

    /// Sends a notification that belongs to no request. Over HTTP it waits for a stream to send it on.
    pub async fn announce(&self, method: &str, mut params: Value) {
        if *self.revision.lock() == super::MODERN {
            self.listeners.first(|listener| !listener.outlet.is_closed()).await;
            for listener in self.listeners.all() {
                params["_meta"]["io.modelcontextprotocol/subscriptionId"] = listener.request["id"].clone();
                listener.notify(method, params.clone());
            }
            return;
        }
        let is_listening = || self.outlets.lock().iter().any(|outlet| !outlet.is_closed());
        if !is_listening() {
            self.http_requests.first(|_| is_listening()).await;
        }
        let message = json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string();
        self.outlets.lock().retain(|outlet| outlet.send(Output::Message(message.clone().into())).is_ok());
    }

    /// Children exit with 1. Over HTTP, sessions are forgotten and their GET streams cut.
    pub fn crash(&self) {
        self.sessions.lock().clear();
        self.outlets.lock().drain(..).for_each(|outlet| _ = outlet.send(Output::Break(1)));
    }

    fn take(self: &Arc<Self>, message: Value, outlet: Outlet) {
        self.received.push(message.clone());
        let (Some(method), Some(_)) = (message["method"].as_str(), message.get("id")) else { return };
        let tool = message["params"]["name"].as_str().filter(|_| method == "tools/call");
        let handler = tool.into_iter().chain([method]).find_map(|name| self.handlers.lock().get(name).cloned());
        let exchange = Exchange { request: message, outlet, state: self.clone() };
        match handler {
            Some(handler) => _ = tokio::spawn(handler(exchange)),
            None => exchange.answer_as_usual(),
        }
    }
}

/// A request to the upstream, and the way to answer it.
#[derive(Clone)]
pub struct Exchange {
    pub request: Value,
    outlet: Outlet,
    state: Arc<State>,
}

impl std::fmt::Debug for Exchange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.request)
    }
}

impl Exchange {
    /// One line of stdout, or one event.
    pub fn send_raw(&self, message: impl Into<Vec<u8>>) {
        let _ = self.outlet.send(Output::Message(message.into()));
    }

    pub fn send_fragment(&self, bytes: impl Into<Vec<u8>>) {
        let _ = self.outlet.send(Output::Fragment(bytes.into()));
    }

    pub fn print_to_stderr(&self, line: &str) {
        let _ = self.outlet.send(Output::Stderr(line.into()));
    }

    /// A child exits with `code`, and an HTTP response is cut off.
    pub fn break_off(&self, code: i32) {
        let _ = self.outlet.send(Output::Break(code));
    }

    pub fn reply(&self, mut result: Value) {
        if *self.state.revision.lock() == super::MODERN && result.get("resultType").is_none() {
            result["resultType"] = "complete".into();
        }
        self.send_raw(json!({"jsonrpc": "2.0", "id": self.request["id"], "result": result}).to_string());
    }

    pub fn fail(&self, error: Value) {
        self.send_raw(json!({"jsonrpc": "2.0", "id": self.request["id"], "error": error}).to_string());
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send_raw(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Puts a request to the gateway, and returns its whole answer.
    pub async fn ask(&self, method: &str, params: Value) -> Value {
        let id = format!("ask-{}", self.state.last_id.fetch_add(1, Ordering::Relaxed));
        self.send_raw(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string());
        self.state.received.first(|message| message["id"] == *id).await
    }
}
