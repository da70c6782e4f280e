//! An MCP client that works in plain JSON, so that it can also send what no library would.

mod answer;
mod http;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::oneshot;

pub use answer::Answer;

use self::http::HttpLink;
use super::{Record, patiently};

pub const MODERN: &str = "2026-07-28";

/// How a client introduces itself.
#[derive(Clone)]
pub struct Hello {
    pub revision: &'static str,
    pub capabilities: Value,
    /// Sent with every HTTP request.
    pub headers: Vec<(&'static str, String)>,
}

impl Default for Hello {
    fn default() -> Self {
        Self { revision: "2025-11-25", capabilities: json!({}), headers: Vec::new() }
    }
}

#[derive(Clone, Default)]
struct Inbox {
    received: Record<Value>,
    waiting: Arc<Mutex<HashMap<String, oneshot::Sender<Value>>>>,
}

impl Inbox {
    fn take(&self, text: &str) {
        let message: Value = serde_json::from_str(text).unwrap_or_else(|_| json!({"not_json": text}));
        self.received.push(message.clone());
        if let Some(waiter) =
            message.get("method").is_none().then(|| self.waiting.lock().remove(&message["id"].to_string())).flatten()
        {
            let _ = waiter.send(message);
        }
    }
}

enum Link {
    Stdio(tokio::sync::Mutex<Option<Box<dyn AsyncWrite + Send + Unpin>>>),
    Http(Arc<HttpLink>),
}

#[derive(Clone)]
pub struct Client {
    /// Every message, in the order of arrival.
    pub received: Record<Value>,
    inbox: Inbox,
    link: Arc<Link>,
    hello: Hello,
    last_id: Arc<AtomicU64>,
}

impl Client {
    fn new(inbox: Inbox, link: Link, hello: Hello) -> Self {
        Self {
            received: inbox.received.clone(),
            inbox,
            link: Arc::new(link),
            hello,
            last_id: Arc::new(AtomicU64::new(1000)),
        }
    }

    pub fn over_stdio(
        input: impl AsyncWrite + Send + Unpin + 'static,
        output: impl AsyncRead + Send + Unpin + 'static,
        hello: Hello,
    ) -> Self {
        let (inbox, mut lines) = (Inbox::default(), BufReader::new(output).lines());
        let reader = inbox.clone();
        tokio::spawn(async move {
            while let Some(line) = lines.next_line().await.unwrap() {
                reader.take(&line);
            }
        });
        Self::new(inbox, Link::Stdio(tokio::sync::Mutex::new(Some(Box::new(input)))), hello)
    }

    pub fn over_http(url: String, hello: Hello) -> Self {
        let inbox = Inbox::default();
        Self::new(inbox.clone(), Link::Http(HttpLink::new(url, hello.clone(), inbox)), hello)
    }

    /// Returns the server's introduction. A legacy HTTP client also opens its GET stream.
    pub async fn shake_hands(&self) -> Value {
        if self.hello.revision == MODERN {
            return self.request("server/discover", json!({})).await.result();
        }
        let Hello { revision, capabilities, .. } = &self.hello;
        let params = json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}});
        let introduction = self.request("initialize", params).await.result();
        self.notify("notifications/initialized", json!({})).await;
        self.open_stream().await;
        introduction
    }

    /// Opens an HTTP session's GET stream.
    pub async fn open_stream(&self) {
        if let Link::Http(link) = &*self.link {
            link.open_stream().await;
        }
    }

    /// Sends bytes as one line, or as one POST, and waits for no answer.
    pub async fn send_raw(&self, bytes: impl Into<Vec<u8>>) {
        let mut bytes = bytes.into();
        match &*self.link {
            Link::Stdio(input) => {
                bytes.push(b'\n');
                input.lock().await.as_mut().unwrap().write_all(&bytes).await.unwrap();
            }
            Link::Http(link) => link.post(bytes).await,
        }
    }

    pub async fn notify(&self, method: &str, params: Value) {
        self.send_raw(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()).await;
    }

    /// Answers a request that came from the gateway.
    pub async fn reply(&self, request: &Value, result: Value) {
        self.send_raw(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}).to_string()).await;
    }

    /// Sends a request, and returns the wait for its answer.
    pub async fn begin(&self, id: Value, method: &str, mut params: Value) -> impl Future<Output = Answer> + use<> {
        if self.hello.revision == MODERN {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = self.hello.capabilities.clone();
            params["_meta"]["io.modelcontextprotocol/clientInfo"] = json!({"name": "test", "version": "1"});
        }
        let (waiter, answer) = oneshot::channel();
        self.inbox.waiting.lock().insert(id.to_string(), waiter);
        self.send_raw(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()).await;
        async { Answer(patiently(answer).await.unwrap()) }
    }

    pub async fn request(&self, method: &str, params: Value) -> Answer {
        self.begin(self.last_id.fetch_add(1, Ordering::Relaxed).into(), method, params).await.await
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Answer {
        self.request("tools/call", json!({"name": tool, "arguments": arguments})).await
    }

    pub async fn tool_names(&self) -> Vec<String> {
        let listed = self.request("tools/list", json!({})).await.result();
        listed["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    /// The first request or notification with this method, now or when it comes.
    pub async fn hears(&self, method: &str) -> Value {
        self.received.first(|message| message["method"] == method).await
    }

    pub fn session_id(&self) -> Option<String> {
        if let Link::Http(link) = &*self.link { link.session.lock().clone() } else { None }
    }

    /// Ends the input, or deletes the session.
    pub async fn close(&self) {
        match &*self.link {
            Link::Stdio(input) => *input.lock().await = None,
            Link::Http(link) => link.delete_session().await,
        }
    }
}
