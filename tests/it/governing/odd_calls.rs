//! Calls in unusual shapes: each is governed or refused, and none runs undecided.

use serde_json::json;

use crate::support::{Lab, Upstream, Via, on_each_transport, text_result, tool};

on_each_transport!(
    nothing_runs_undecided,
    missing_or_null_arguments_are_accepted_and_null_is_never_sent,
    a_list_that_changes_during_a_call_is_refreshed,
);

async fn nothing_runs_undecided(front: Via) {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.core.answers(async |envelope| {
        let verdict = if envelope["action"]["verb"] == "read" { "allow" } else { "deny" };
        axum::Json(crate::support::decision(&envelope, verdict, &[]))
    });
    let (_gateway, client) = lab.connect(front).await;
    for message in [
        r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"up__delete_items"}}"#,
        r#"{"jsonrpc":"2.0","id":null,"method":"tools/call","params":{"name":"up__delete_items"}}"#,
        r#"[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"up__delete_items"}}]"#,
        r#"{"jsonrpc":"2.0","id":2,"method":"Tools/Call","params":{"name":"up__delete_items"}}"#,
        r#"{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"up__get_item","name":"up__delete_items"}}"#,
        r#"{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"up__delete_items","name":"up__get_item"}}"#,
        r#"{"jsonrpc":"2.0","id":5,"method":"ping","method":"tools/call","params":{"name":"up__delete_items"}}"#,
        r#"{"jsonrpc":"2.0","id":6,"method":"tools/call","params":{"name":"up__delete_items","arguments":[1]}}"#,
    ] {
        client.send_raw(message).await;
    }
    for id in [2, 6] {
        assert!(client.received.first(|message| message["id"] == id).await.get("error").is_some());
    }
    client.call("up__missing", json!({})).await.refused("reeflex-mcp: unknown tool or upstream unavailable:");
    client.call("up__get_item", json!({})).await.ran();
    assert!(upstream.received.matching(|message| message.to_string().contains("delete_items")).is_empty());
    assert!(lab.core.envelopes.matching(|envelope| envelope["params"]["tool_name"] == "missing").is_empty());
}

async fn missing_or_null_arguments_are_accepted_and_null_is_never_sent(via: Via) {
    let (lab, upstream) = Lab::with_upstream(via).await;
    let (_gateway, client) = lab.connect(via).await;
    for params in [json!({"name": "up__get_item"}), json!({"name": "up__get_item", "arguments": null})] {
        client.request("tools/call", params).await.ran();
        assert!(upstream.calls().pop().unwrap().get("arguments").is_none_or(|sent| sent.is_object()));
        assert_eq!(lab.last_envelope()["params"]["arguments"], json!({}));
    }
}

async fn a_list_that_changes_during_a_call_is_refreshed(via: Via) {
    let (lab, upstream) = Lab::with_upstream(via).await;
    let calls = upstream.intercept("create_item");
    let (_gateway, client) = lab.connect(via).await;
    let answer = client.begin(json!(1), "tools/call", json!({"name": "up__create_item"})).await;
    let call = calls.first(|_| true).await;
    upstream.tools.lock().push(tool("get_more"));
    call.notify("notifications/tools/list_changed", json!({}));
    client.hears("notifications/tools/list_changed").await;
    call.reply(text_result("done"));
    answer.await.ran();
    client.call("up__get_more", json!({})).await.ran();
}

#[tokio::test]
async fn a_call_that_waits_for_an_upstream_runs_on_the_one_that_replaces_it() {
    let (mut lab, _first) = Lab::with_upstream(Via::Stdio).await;
    let (gateway, client) = lab.connect(Via::Stdio).await;
    let (stuck, last) = (Upstream::start(Via::Stdio).await, Upstream::start(Via::Stdio).await);
    stuck.on("initialize", async |_| std::future::pending().await);
    let mut replace_with = async |upstream: &Upstream| {
        *lab.entry() = upstream.entry("up");
        lab.write_config();
        gateway.signal("HUP").await;
        upstream.processes.first(|_| true).await;
    };
    replace_with(&stuck).await;
    let (answer, ()) = tokio::join!(client.call("up__get_item", json!({})), replace_with(&last));
    answer.ran();
    assert_eq!((stuck.calls().len(), last.calls().len()), (0, 1));
}

#[cfg(feature = "local-core")]
#[tokio::test]
async fn keys_that_our_json_library_reserves_are_decided_and_held_like_any_other() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let odd = json!({"ids": vec![0; 25], "$serde_json::private::Number": "5", "in": {"z": 1, "$serde_json::private::RawValue": "1"}});
    client.call("up__get_item", odd.clone()).await.ran();
    assert_eq!(upstream.calls()[0]["arguments"], odd);
    let held = client.call("up__delete_items", odd).await;
    lab.run(&["holds", "show", held.meta("hold_id")]).await.exits(0).says("private::Number");
}
