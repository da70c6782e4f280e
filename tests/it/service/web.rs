//! Plain HTTP, for tests that look at statuses and headers, or need a server of their own.

use axum::Router;
use axum::serve::ListenerExt;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::support::{Gateway, Hello, Lab, http_client};

pub struct Server {
    pub url: String,
    _task: AbortOnDropHandle<std::io::Result<()>>,
}

pub async fn serve(router: Router) -> Server {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let server = axum::serve(listener.tap_io(|socket| _ = socket.set_nodelay(true)), router);
    Server { url, _task: AbortOnDropHandle::new(tokio::spawn(server.into_future())) }
}

pub fn message(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

pub fn opening() -> Value {
    let client = json!({"name": "test", "version": "1"});
    message("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}))
}

pub fn get_item() -> Value {
    json!({"name": "up__get_item", "arguments": {"id": 7}})
}

/// A request that accepts only JSON.
pub async fn post(gateway: &Gateway, message: Value) -> RequestBuilder {
    http_client().post(gateway.url("/mcp").await).json(&message)
}

pub async fn post_call(gateway: &Gateway) -> RequestBuilder {
    post(gateway, message("tools/call", get_item())).await
}

pub async fn get(gateway: &Gateway, path: &str) -> RequestBuilder {
    http_client().get(gateway.url(path).await)
}

pub async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

pub async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

/// Writes the config, and has the gateway load it.
pub async fn reload(lab: &Lab, gateway: &Gateway) -> (u16, Value) {
    lab.write_config();
    answer(http_client().post(gateway.url("/admin/reload").await)).await
}

/// Admits `agent:alice` and `agent:bob`, whose tokens are `alice-token` and `bob-token`.
pub fn add_clients(lab: &mut Lab) {
    lab.env.extend([("ALICE", "alice-token".into()), ("BOB", "bob-token".into())]);
    lab.config["clients"] =
        json!([{"token_env": "ALICE", "session_id": "agent:alice"}, {"token_env": "BOB", "session_id": "agent:bob"}]);
}

pub fn bearing(token: &str) -> Hello {
    Hello { headers: vec![("authorization", format!("Bearer {token}"))], ..Hello::default() }
}
