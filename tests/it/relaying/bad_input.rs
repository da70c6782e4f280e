//! What a client on stdio may send, and how it may leave.

use std::time::Duration;

use serde_json::json;

use super::{Rig, able, get_item};
use crate::support::{Hello, Lab, Via, text_result};

#[tokio::test]
async fn a_bad_line_is_answered_and_the_session_goes_on() {
    let Rig { upstream, client, .. } = &Rig::new(Via::Stdio, Via::Stdio).await;
    let deep = "[".repeat(100_000);
    let lines: [(&[u8], i32); 5] =
        [(b"hello", -32700), (b"\xff\xfe", -32700), (b"{\"id\":", -32700), (deep.as_bytes(), -32600), (b"{}", -32600)];
    for (index, (line, code)) in lines.into_iter().enumerate() {
        client.send_raw(line).await;
        assert_eq!(client.received.nth(index, |message| message.get("error").is_some()).await["error"]["code"], code);
    }
    client.call("up__get_item", json!({})).await.ran();
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn a_byte_order_mark_blank_lines_and_crlf_are_read() {
    let Rig { client, .. } = &Rig::new(Via::Stdio, Via::Stdio).await;
    client.send_raw("\u{feff}{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"ping\"}\r\n\r").await;
    client.request("ping", json!({})).await.result();
    assert_eq!(client.received.first(|message| message["id"] == 7).await["result"], json!({}));
    assert!(client.received.matching(|message| message.get("error").is_some()).is_empty());
}

#[tokio::test]
async fn a_client_that_closes_its_input_at_once_still_gets_its_answers() {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    upstream.on("get_item", async |call| {
        // Longer than rmcp waits after the end of input.
        tokio::time::sleep(Duration::from_secs(6)).await;
        call.answer_as_usual();
    });
    let mut gateway = lab.start(Via::Stdio);
    let client = gateway.silent_client(Hello::default()).await;
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "sh", "version": "1"}});
    let introduced = client.begin(1.into(), "initialize", hello).await;
    client.notify("notifications/initialized", json!({})).await;
    let called = client.begin(2.into(), "tools/call", get_item(json!({}))).await;
    client.send_raw("not json").await;
    client.close().await;
    introduced.await.result();
    called.await.ran();
    client.received.first(|message| message["error"]["code"] == -32700).await;
    assert_eq!(gateway.exit_code().await, Some(0));
}

#[tokio::test]
async fn questions_and_cancelled_calls_do_not_outlast_the_input() {
    let mut rig = Rig::with(Via::Stdio, Via::Stdio, able("2025-11-25"), |_, _| {}).await;
    let _unanswered = rig.upstream.intercept("create_item");
    rig.upstream.on("get_item", async |call| {
        let answer = call.ask("roots/list", json!({})).await;
        call.reply(text_result(answer["error"]["message"].as_str().unwrap()));
    });
    let _cancelled = rig.client.begin(1.into(), "tools/call", json!({"name": "up__create_item"})).await;
    let asking = rig.client.begin(2.into(), "tools/call", get_item(json!({}))).await;
    rig.client.hears("roots/list").await;
    rig.client.notify("notifications/cancelled", json!({"requestId": 1})).await;
    rig.client.close().await;
    assert!(asking.await.text().contains("the client has closed its input"));
    assert_eq!(rig.gateway.exit_code().await, Some(0));
}

#[tokio::test]
async fn params_that_do_not_fit_are_told_from_an_unknown_method() {
    let Rig { client, .. } = &Rig::new(Via::Stdio, Via::Stdio).await;
    for (method, code) in
        [("tools/call", -32602), ("resources/read", -32602), ("logging/setLevel", -32602), ("resources/write", -32601)]
    {
        assert_eq!(client.request(method, json!({})).await.error()["code"], code, "{method}");
    }
    let answer = client.call("up__get_item", "{}".into()).await;
    assert!(answer.text().ends_with("`arguments` must be an object"), "{answer:?}");
    client.send_raw(r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#).await;
    client.received.first(|message| message["error"]["code"] == -32600).await;
}
