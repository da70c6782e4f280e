//! The limits on calls and sessions.

use futures::future::join_all;
use futures::{StreamExt, stream};
use serde_json::json;

use super::process::{Usage, start};
use crate::service::web::{answer, get_item, opening, status};
use crate::support::{Hello, Lab, Via, http_client, on_each_transport};

on_each_transport!(the_call_after_1024_in_flight_is_refused_at_once);

async fn the_call_after_1024_in_flight_is_refused_at_once(via: Via) {
    let (mut lab, upstream) = Lab::with_upstream(via).await;
    lab.env.insert("REEFLEX_MCP_TIMEOUT", "60".into());
    let mut gateway = start(&lab, via, "");
    let (client, running) = (gateway.client(Hello::default()).await, upstream.intercept("get_item"));
    let mut calls = Vec::new();
    for id in 0..1024 {
        calls.push(client.begin(format!("call-{id}").into(), "tools/call", get_item()).await);
    }
    running.nth(1023, |_| true).await;

    client.call("up__create_item", json!({})).await.refused("the limit of 1024 calls in flight");
    assert_eq!((upstream.calls().len(), lab.core.envelopes.all().len()), (1024, 1024));
    client.request("ping", json!({})).await.result();
    running.all().iter().for_each(|exchange| exchange.answer_as_usual());
    assert!(join_all(calls).await.iter().all(|answer| answer.has_run()));
    client.call("up__create_item", json!({})).await.ran();
}

#[tokio::test]
async fn abandoned_sessions_take_bounded_memory_and_stop_at_10000() {
    let (lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let mut gateway = start(&lab, Via::Http, "");
    let (url, http) = (gateway.url("/mcp").await, http_client());
    let (first, before) = (gateway.client(Hello::default()).await, Usage::of(&gateway));
    let open = || http.post(&url).json(&opening());
    let abandon = async |count, greets| {
        let one = async |_| {
            let opened = open().send().await.unwrap().error_for_status().unwrap();
            if greets {
                let notice = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
                let request = http.post(&url).header("mcp-session-id", &opened.headers()["mcp-session-id"]);
                assert_eq!(status(request.json(&notice)).await, 202);
            }
        };
        stream::iter(0..count).for_each_concurrent(4, one).await;
    };
    abandon(5000, true).await;
    let after = Usage::of(&gateway);
    println!("before 5,000 sessions: {before:?}; after: {after:?}");
    assert!(after.resident_kib < before.resident_kib + 5000 * 40 && after.descriptors < 100);

    abandon(4999, false).await;
    let (code, refusal) = answer(open()).await;
    assert_eq!(code, 503);
    assert!(refusal["error"]["message"].as_str().unwrap().contains("limit of 10000 HTTP sessions"));
    first.call("up__get_item", json!({})).await.ran();
    first.close().await;
    assert_eq!(status(open()).await, 200);
}
