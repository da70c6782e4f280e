//! `/mcp`, with sessions and without.

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use super::web::{add_clients, answer, get, get_item, message, opening, post, post_call, status};
use crate::support::{Hello, Lab, Via, http_client, patiently, text_result};

#[tokio::test]
async fn a_session_is_opened_used_and_ended() {
    let (lab, upstream) = Lab::with_upstream(Via::Http).await;
    let gateway = lab.start(Via::Http);
    let opened = post(&gateway, opening()).await.header("accept", "application/json, text/event-stream");
    let opened = opened.send().await.unwrap();
    assert_eq!(opened.headers()["content-type"], "text/event-stream");
    let session = opened.headers()["mcp-session-id"].to_str().unwrap();
    let url = gateway.url("/mcp").await;
    let delete = || http_client().delete(&url);
    let requests = async || [post_call(&gateway).await, get(&gateway, "/mcp").await, delete()];
    for request in requests().await {
        assert_eq!(status(request).await, 400);
    }
    assert!(upstream.calls().is_empty());
    for (request, expected) in requests().await.into_iter().zip([200, 200, 200]) {
        assert_eq!(status(request.header("mcp-session-id", session)).await, expected);
    }
    for request in requests().await {
        assert_eq!(status(request.header("mcp-session-id", session)).await, 404);
    }
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn a_connection_outlives_an_answer_that_came_before_the_body() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    add_clients(&mut lab);
    let gateway = lab.start(Via::Http);
    let socket = tokio::net::TcpStream::connect(gateway.url("").await.trim_start_matches("http://")).await.unwrap();
    let mut socket = BufReader::new(socket);
    for (path, expected) in [("/mcp", 401), ("/admin/reload", 200), ("/register", 404), ("/mcp", 401)] {
        let head = format!("POST {path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: 2\r\n\r\n");
        socket.write_all(head.as_bytes()).await.unwrap();
        let mut line = String::new();
        while !line.contains("HTTP/1.1") {
            assert_ne!(patiently(socket.read_line(&mut line)).await.unwrap(), 0, "closed before {path}");
        }
        assert!(line.contains(&format!("HTTP/1.1 {expected}")), "{line}");
        socket.write_all(b"{}").await.unwrap();
    }
}

#[tokio::test]
async fn a_trailing_slash_and_any_accept_header_are_served() {
    for stateless in [false, true] {
        let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
        lab.config["service"] = json!({"stateless": stateless});
        let (gateway, client) = lab.connect(Via::Http).await;
        let base = gateway.url("").await;
        let session = client.session_id().map(|id| format!("mcp-session-id: {id}\r\n")).unwrap_or_default();
        let body = message("tools/call", get_item()).to_string();
        // By hand, because an HTTP client would add an Accept header, and follow a redirect.
        for (path, accept) in [("/mcp/", "accept: */*\r\n"), ("/mcp", "accept: application/json\r\n"), ("/mcp", "")] {
            let mut socket = tokio::net::TcpStream::connect(base.trim_start_matches("http://")).await.unwrap();
            let head = format!("host: localhost\r\nconnection: close\r\ncontent-type: application/json\r\n{accept}");
            let request =
                format!("POST {path} HTTP/1.1\r\n{head}{session}content-length: {}\r\n\r\n{body}", body.len());
            socket.write_all(request.as_bytes()).await.unwrap();
            let mut response = String::new();
            patiently(socket.read_to_string(&mut response)).await.unwrap();
            let (head, body) = response.split_once("\r\n\r\n").unwrap();
            assert!(head.starts_with("HTTP/1.1 200") && head.contains("application/json"), "{response}");
            assert_eq!(serde_json::from_str::<Value>(body).unwrap()["result"]["content"][0]["text"], r#"{"id":7}"#);
        }
    }
}

#[tokio::test]
async fn an_idle_stream_gets_keep_alives() {
    let (lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let (gateway, client) = lab.connect(Via::Http).await;
    let request = get(&gateway, "/mcp").await.header("mcp-session-id", client.session_id().unwrap());
    let mut stream = request.send().await.unwrap();
    assert!(patiently(stream.chunk()).await.unwrap().unwrap().starts_with(b":"));
}

#[tokio::test]
async fn an_upstreams_empty_events_are_skipped() {
    let (lab, upstream) = Lab::with_upstream(Via::Http).await;
    upstream.on("get_item", async |exchange| {
        exchange.send_fragment(": ping\n\nid: 1\ndata:\n\nevent: ping\n\ndata: \n\n");
        exchange.reply(text_result("after"));
    });
    let (_gateway, client) = lab.connect(Via::Http).await;
    assert_eq!(client.call("up__get_item", json!({})).await.ran().text(), "after");
}

#[tokio::test]
async fn stateless_replicas_take_any_request_in_any_order() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.config["service"] = json!({"stateless": true});
    upstream.on("create_item", async |exchange| {
        let token = &exchange.request["params"]["_meta"]["progressToken"];
        exchange.notify("notifications/progress", json!({"progressToken": token, "progress": 1}));
        let asked = exchange.ask("roots/list", json!({})).await;
        exchange.reply(text_result(if asked.get("error").is_some() { "no way back" } else { "answered" }));
    });
    let (mut first, second) = (lab.start(Via::Http), lab.start(Via::Http));
    let client = first.client(Hello { capabilities: json!({"roots": {}}), ..Hello::default() }).await;
    assert_eq!(client.session_id(), None);
    let (code, reply) = answer(post_call(&second).await.header("mcp-session-id", "from-before")).await;
    assert_eq!((code, &reply["result"]["content"][0]["text"]), (200, &json!(r#"{"id":7}"#)));
    assert_eq!(status(get(&second, "/mcp").await).await, 405);

    let call = json!({"name": "up__create_item", "_meta": {"progressToken": "mine"}});
    assert_eq!(client.request("tools/call", call).await.ran().text(), "no way back");
    assert_eq!(client.hears("notifications/progress").await["params"]["progressToken"], "mine");
}

#[tokio::test]
async fn a_stateless_call_is_cancelled_by_hanging_up() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.config["service"] = json!({"stateless": true});
    let (gateway, running) = (lab.start(Via::Http), upstream.intercept("get_item"));
    let call = tokio::spawn(post_call(&gateway).await.send());
    let exchange = running.first(|_| true).await;
    call.abort();
    assert_eq!(upstream.hears("notifications/cancelled").await["params"]["requestId"], exchange.request["id"]);
}
