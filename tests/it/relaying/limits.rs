//! Just past each limit comes a refusal that names it, and other calls go on.

use serde_json::{Value, json};

use super::{Rig, get_item};
use crate::support::{Lab, MODERN, Via, on_each_transport, on_every_pair, tool};

on_each_transport!(a_request_past_a_limit_is_refused, a_reply_past_a_limit_fails_its_call, too_many_tools_are_refused);
on_every_pair!(the_deepest_message_passes_both_ways);

const MESSAGE_BYTES: usize = 32 << 20;

/// `message`, with its `@` replaced by a string that makes it one byte too long.
fn too_long(message: &str) -> String {
    message.replace('@', &format!("\"{}\"", "x".repeat(MESSAGE_BYTES - message.len())))
}

/// A value for a place three levels down, that makes its message `depth` deep.
fn nested(depth: usize) -> String {
    "[".repeat(depth - 3) + &"]".repeat(depth - 3)
}

fn past_each_limit(message: &str) -> [(String, &'static str); 2] {
    [(too_long(message), "limit of 32 MiB"), (message.replace('@', &nested(128)), "nesting limit of 128")]
}

async fn a_request_past_a_limit_is_refused(front: Via) {
    let Rig { upstream, client, .. } = &Rig::new(front, Via::Stdio).await;
    let call = r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"up__get_item","arguments":{"a":@}}}"#;
    for (request, limit) in past_each_limit(call) {
        client.send_raw(request).await;
        let refusal = client.received.first(|message| message["error"].to_string().contains(limit)).await;
        assert!(refusal["id"] == 7 || refusal["http_status"].is_u64(), "{refusal}");
    }
    client.call("up__get_item", json!({})).await.ran();
    assert_eq!(upstream.calls().len(), 1);
}

async fn a_reply_past_a_limit_fails_its_call(back: Via) {
    let Rig { upstream, client, .. } = &Rig::new(Via::Stdio, back).await;
    let calls = upstream.intercept("get_item");
    let bystander = client.begin(0.into(), "tools/call", json!({"name": "up__get_item"})).await;
    let waiting = calls.first(|_| true).await;
    for index in 0..2 {
        let wait = client.begin(1.into(), "tools/call", json!({"name": "up__get_item"})).await;
        let call = calls.nth(index + 1, |_| true).await;
        let reply =
            format!(r#"{{"jsonrpc":"2.0","id":{},"result":{{"structuredContent":{{"a":@}}}}}}"#, call.request["id"]);
        let (reply, limit) = &past_each_limit(&reply)[index];
        call.send_raw(reply.as_str());
        wait.await.refused(limit);
    }
    waiting.answer_as_usual();
    bystander.await.ran();
}

async fn the_deepest_message_passes_both_ways(front: Via, back: Via) {
    let Rig { upstream, client, .. } = &Rig::with(front, back, Default::default(), |lab, _| {
        lab.config["core"] = "local".into();
    })
    .await;
    let deep = json!({"a": serde_json::from_str::<Value>(&nested(127)).unwrap()});
    upstream.answers("get_item", json!({"content": [], "structuredContent": deep}));
    assert_eq!(client.call("up__get_item", deep.clone()).await.ran().result()["structuredContent"], deep);
    assert_eq!(upstream.calls()[0]["arguments"], deep);
}

async fn too_many_tools_are_refused(back: Via) {
    let (mut lab, upstream) = Lab::with_upstream(back).await;
    *upstream.tools.lock() = (0..10_001).map(|number| tool(&format!("get_{number}"))).collect();
    lab.entry()["required"] = false.into();
    let _other = lab.add_upstream("other", back).await;
    let (gateway, client) = lab.connect(Via::Stdio).await;
    gateway.logs("limit of 10000 tools").await;
    client.call("other__get_item", json!({})).await.ran();

    upstream.tools.lock().pop();
    gateway.logs("upstream 'up' connected (10000 tool(s)").await;
    client.call("up__get_9999", json!({})).await.ran();
}

#[tokio::test]
async fn a_part_that_is_kept_has_a_smaller_limit() {
    let Rig { upstream, client, .. } = &Rig::new(Via::Stdio, Via::Stdio).await;
    let long = "x".repeat((64 << 10) + 1);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": {"experimental": {"a": {"b": long}}},
    });
    let calls = [
        json!({"jsonrpc": "2.0", "id": long, "method": "tools/call", "params": get_item(json!({}))}),
        json!({"jsonrpc": "2.0", "id": 1, "method": long}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": get_item(meta)}),
    ];
    for (index, call) in calls.iter().enumerate() {
        client.send_raw(call.to_string()).await;
        let refusal = client.received.nth(index, |message| message.get("error").is_some()).await;
        assert!(refusal["error"]["message"].as_str().unwrap().contains("64 KiB"), "{:.300}", refusal.to_string());
    }
    assert!(upstream.calls().is_empty());
}
