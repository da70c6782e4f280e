//! Each verdict, on both fronts and both kinds of upstream.

use serde_json::json;

use crate::support::{Hello, Lab, MODERN, Via, on_every_pair};

on_every_pair!(an_allowed_call_runs_and_a_denied_one_does_not, both_eras_meet);

async fn an_allowed_call_runs_and_a_denied_one_does_not(front: Via, back: Via) {
    let (lab, upstream) = Lab::with_upstream(back).await;
    let (gateway, client) = lab.connect(front).await;
    assert_eq!(client.tool_names().await, ["up__get_item", "up__create_item", "up__delete_items", "up__frobnicate"]);

    let allowed = client.call("up__get_item", json!({"id": 7})).await.ran();
    assert_eq!(allowed.text(), r#"{"id":7}"#);
    gateway.logs(allowed.meta("decision_id")).await;

    lab.core.decides("deny", &[]);
    client.call("up__get_item", json!({"id": 8})).await.refused("reeflex-mcp: denied -- scripted [rule=test/deny]");
    assert_eq!(upstream.calls(), [json!({"name": "get_item", "arguments": {"id": 7}})]);
}

async fn both_eras_meet(front: Via, back: Via) {
    let (lab, upstream) = Lab::with_upstream(back).await;
    *upstream.revision.lock() = MODERN;
    let mut gateway = lab.start(front);
    let client = gateway.client(Hello { revision: MODERN, ..Hello::default() }).await;
    client.call("up__get_item", json!({"id": 7})).await.ran();
    upstream.tools.lock().push(crate::support::tool("get_more"));
    upstream.announce("notifications/tools/list_changed", json!({})).await;
    upstream.received.nth(1, |message| message["method"] == "tools/list").await;
    client.call("up__get_more", json!({})).await.ran();
}
