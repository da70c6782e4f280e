//! What a child prints, and what follows its exit.

use std::time::Instant;

use serde_json::json;

use crate::relaying::{Rig, get_item};
use crate::support::{Hello, Lab, Record, Via, on_each_transport, text_result};

on_each_transport!(a_call_that_is_cut_off_is_not_replayed, split_characters_and_crlf_are_read);

#[tokio::test]
async fn a_childs_noise_is_logged_under_its_name() {
    let log_line = r#"{"level":"info","id":1,"method":"GET"}"#;
    let rig = Rig::with(Via::Stdio, Via::Stdio, Hello::default(), |_, up| {
        up.on("initialize", move |hello| async move {
            [b"Server 1.0 ready", log_line.as_bytes(), b"caf\xe9", b"[1]"]
                .into_iter()
                .for_each(|line| hello.send_raw(line));
            hello.print_to_stderr(&"x".repeat(2 << 20));
            hello.print_to_stderr("last words");
            hello.answer_as_usual();
        })
    });
    let Rig { upstream, client, gateway, .. } = &rig.await;
    client.call("up__get_item", json!({})).await.ran();
    for line in
        ["stdout: Server 1.0 ready", &format!("stdout: {log_line}"), "stdout: caf\u{fffd}", "stderr: last words"]
    {
        gateway.logs(&format!("upstream 'up' {line}")).await;
    }
    assert!(client.received.all().iter().all(|message| message["jsonrpc"] == "2.0"));
    assert!(upstream.received.all().iter().all(|message| message.get("error").is_none()));
}

async fn split_characters_and_crlf_are_read(back: Via) {
    let Rig { upstream, client, .. } = &Rig::new(Via::Stdio, back).await;
    upstream.on("get_item", move |call| async move {
        let reply = json!({"jsonrpc": "2.0", "id": call.request["id"], "result": text_result("é😀")});
        let framed = if back == Via::Http { format!("data: {reply}\r\n\r\n") } else { format!("{reply}\r\n") };
        for byte in framed.bytes() {
            call.send_fragment([byte]);
            tokio::time::sleep(std::time::Duration::from_millis(1)).await;
        }
    });
    assert_eq!(client.call("up__get_item", json!({})).await.ran().text(), "é😀");
}

#[tokio::test]
async fn pending_calls_fail_with_the_exit_status_and_last_stderr_lines() {
    let Rig { upstream, client, .. } = &Rig::new(Via::Stdio, Via::Stdio).await;
    let calls = upstream.intercept("get_item");
    let first = client.begin(1.into(), "tools/call", get_item(json!({}))).await;
    let second = client.begin(2.into(), "tools/call", get_item(json!({}))).await;
    let call = calls.nth(1, |_| true).await;
    call.print_to_stderr("out of memory");
    (0..20).for_each(|_| call.print_to_stderr("    at main (server.js:1:1)"));
    call.break_off(42);
    for answer in [first.await, second.await] {
        answer.refused("exit status: 42").refused("out of memory");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_call_that_waits_behind_a_full_pipe_is_told_that_the_child_is_gone() {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let child = upstream.processes.first(|_| true).await["pid"].clone();
    crate::support::signal(&child, "STOP").await;
    let mut calls = Vec::new();
    for (id, bytes) in [400_000, 1, 1].into_iter().enumerate() {
        let call = json!({"name": "up__get_item", "arguments": {"text": "x".repeat(bytes)}});
        calls.push(client.begin(id.into(), "tools/call", call).await);
        lab.core.envelopes.nth(id, |_| true).await;
    }
    crate::support::signal(&child, "KILL").await;
    let queued = calls.remove(1).await.refused("this call did not run");
    assert!(["it exited", "it has stopped reading"].iter().any(|why| queued.text().contains(why)), "{}", queued.text());
    assert!(upstream.calls().is_empty());
}

async fn a_call_that_is_cut_off_is_not_replayed(back: Via) {
    let Rig { upstream, client, .. } = &Rig::new(Via::Stdio, back).await;
    upstream.on("create_item", async |call| call.break_off(1));
    client.call("up__create_item", json!({})).await.refused("outcome unknown");
    client.call("up__get_item", json!({})).await.ran();
    assert_eq!(Vec::from_iter(upstream.calls().iter().map(|call| &call["name"])), ["create_item", "get_item"]);
}

#[tokio::test]
async fn restarts_back_off() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.entry()["required"] = false.into();
    let starts = Record::default();
    let noted = starts.clone();
    upstream.on("initialize", move |hello| {
        noted.push(Instant::now());
        async move { hello.break_off(1) }
    });
    let _gateway = lab.start(Via::Stdio);
    starts.nth(4, |_| true).await;
    for (pair, least) in starts.all().windows(2).zip([100, 200, 400, 800]) {
        assert!((pair[1] - pair[0]).as_millis() >= least);
    }
}

#[tokio::test]
async fn a_reply_that_is_buried_in_other_output_fails_its_call() {
    let Rig { upstream, client, .. } = &Rig::new(Via::Stdio, Via::Stdio).await;
    upstream.on("get_item", async |call| {
        call.send_fragment("working...");
        call.answer_as_usual();
    });
    client.call("up__get_item", json!({})).await.refused("other output is on the same line");
}

#[tokio::test]
async fn a_merged_list_waits_for_a_child_that_is_restarting() {
    let Rig { upstream, client, .. } = &Rig::new(Via::Stdio, Via::Stdio).await;
    upstream.answers("prompts/list", json!({"prompts": [{"name": "greet"}]}));
    let restarts = upstream.intercept("initialize");
    upstream.crash();
    let hello = restarts.first(|_| true).await;
    let list = client.begin("list".into(), "prompts/list", json!({})).await;
    client.request("ping", json!({})).await.result();
    hello.answer_as_usual();
    assert_eq!(list.await.result()["prompts"], json!([{"name": "up__greet"}]));
}
