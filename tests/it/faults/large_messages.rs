//! A large message takes a small multiple of its size, whatever its shape, and nobody waits for the work on it.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::process::{Usage, start};
use crate::support::{Client, Gateway, Hello, Lab, Via, decision, on_each_transport, patiently, text_result, tool};

on_each_transport!(small_values_as_arguments_take_little_memory, small_values_as_a_result_take_little_memory);

const BYTES: usize = 2_000_000;
/// As a tree, these values would take 80 times their size.
const ALLOWED_KIB: usize = 12 * BYTES / 1024;

fn zeros() -> String {
    format!("[{}0]", "0,".repeat(BYTES / 2))
}

fn call(id: u32, tool: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
    )
}

/// A gateway that has served one small call, and the most memory that it may ever take.
async fn warmed_up(lab: &Lab, front: Via) -> (Gateway, Client, usize) {
    let mut gateway = start(lab, front, "");
    let client = gateway.client(Hello::default()).await;
    client.call("up__create_item", json!({})).await.ran();
    let allowed_kib = Usage::of(&gateway).peak_kib + ALLOWED_KIB;
    (gateway, client, allowed_kib)
}

#[track_caller]
fn assert_peak_under(allowed_kib: usize, gateway: &Gateway) {
    let peak_kib = Usage::of(gateway).peak_kib;
    assert!(peak_kib < allowed_kib, "{peak_kib} KiB is over {allowed_kib}");
}

async fn small_values_as_arguments_take_little_memory(via: Via) {
    let (lab, upstream) = Lab::with_upstream(via).await;
    upstream.answers("get_item", text_result("done"));
    let (gateway, client, allowed_kib) = warmed_up(&lab, via).await;
    for (id, tool, is_error) in [(1, "up__missing", true), (2, "up__get_item", false)] {
        client.send_raw(call(id, tool, &format!(r#"{{"z":1,"a":{}}}"#, zeros()))).await;
        let answer = client.received.first(|message| message["id"] == id).await;
        assert_eq!(answer["result"]["isError"] == true, is_error, "{answer}");
    }
    assert_peak_under(allowed_kib, &gateway);
}

async fn small_values_as_a_result_take_little_memory(via: Via) {
    let (lab, upstream) = Lab::with_upstream(via).await;
    upstream.on("get_item", async |call| {
        let result = format!(r#"{{"content":[],"structuredContent":{{"a":{}}}}}"#, zeros());
        call.send_raw(format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, call.request["id"]));
    });
    let (gateway, client, allowed_kib) = warmed_up(&lab, via).await;
    let answer = client.call("up__get_item", json!({})).await;
    assert_eq!(answer.0["result"]["structuredContent"]["a"].as_array().unwrap().len(), BYTES / 2 + 1);
    assert_peak_under(allowed_kib, &gateway);
}

#[tokio::test]
async fn a_body_in_chunks_of_one_byte_takes_little_memory() {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    upstream.answers("get_item", text_result("it has arrived"));
    let (gateway, client, allowed_kib) = warmed_up(&lab, Via::Http).await;
    let address = gateway.url("").await.replace("http://", "");
    let head = format!(
        "POST /mcp HTTP/1.1\r\nhost: {address}\r\nmcp-session-id: {}\r\ncontent-type: application/json\r\n\
         transfer-encoding: chunked\r\nconnection: close\r\n\r\n",
        client.session_id().unwrap()
    );
    let body = call(1, "up__get_item", &json!({"a": "x".repeat(BYTES / 4)}).to_string());
    let chunks = String::from_iter(body.chars().flat_map(|byte| ['1', '\r', '\n', byte, '\r', '\n']));
    let (mut socket, mut response) = (TcpStream::connect(address).await.unwrap(), String::new());
    socket.write_all(format!("{head}{chunks}0\r\n\r\n").as_bytes()).await.unwrap();
    patiently(socket.read_to_string(&mut response)).await.unwrap();
    assert!(response.contains("it has arrived"), "{response}");
    assert_peak_under(allowed_kib - ALLOWED_KIB * 2 / 3, &gateway);
}

#[tokio::test]
async fn a_small_call_overtakes_a_long_statement() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.entry()["inspect_sql"] = true.into();
    lab.entry()["target"]["system"] = "postgres".into();
    upstream.tools.lock().push(tool("execute_sql"));
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let sql = format!("INSERT INTO t VALUES {}(0, 0)", "(1, 'a'), ".repeat(20_000));
    let long =
        client.begin(json!(1), "tools/call", json!({"name": "up__execute_sql", "arguments": {"sql": sql}})).await;
    client.call("up__get_item", json!({})).await.ran();
    long.await.ran();
    let verbs = Vec::from_iter(lab.core.envelopes.all().iter().map(|envelope| envelope["action"]["verb"].clone()));
    assert_eq!(verbs, ["read", "create"]);
}

#[tokio::test]
async fn a_small_result_overtakes_one_that_is_being_masked() {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.core.answers(async |envelope| axum::Json(decision(&envelope, "allow", &["redact:pii"])));
    let running = upstream.intercept("get_item");
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let mut waits = Vec::new();
    for id in 0..2 {
        waits.push(client.begin(json!(id), "tools/call", json!({"name": "up__get_item"})).await);
        running.nth(id, |_| true).await;
    }
    for (call, lines) in running.all().iter().zip([20_000, 1]) {
        call.reply(text_result(&"ada@example.com, +1 202 555 0143\n".repeat(lines)));
    }
    assert!(futures::future::join_all(waits).await.iter().all(|answer| !answer.text().contains("ada@")));
    assert_eq!(client.received.all().last().unwrap()["id"], 0);
}
