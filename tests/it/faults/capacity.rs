//! The limits on calls, sessions and connections.

use futures::future::join_all;
use futures::{StreamExt, stream};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::json;
use tokio::net::TcpStream;

use super::process::{Usage, start};
use crate::service::web::{answer, get, get_item, opening, status};
use crate::support::{Hello, Lab, Via, http_client, on_each_transport, patiently};

on_each_transport!(the_call_after_1024_in_flight_is_refused_at_once);

/// Over HTTP each call takes two descriptors, and the gateway starts with the usual soft limit.
async fn the_call_after_1024_in_flight_is_refused_at_once(via: Via) {
    let (_, hard) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    setrlimit(Resource::RLIMIT_NOFILE, hard, hard).unwrap();
    let (mut lab, upstream) = Lab::with_upstream(via).await;
    lab.env.insert("REEFLEX_MCP_TIMEOUT", "60".into());
    let mut gateway = start(&lab, via, "ulimit -Sn 1024");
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

#[tokio::test]
async fn idle_connections_cannot_take_the_descriptors_that_calls_need() {
    let (lab, upstream) = Lab::with_upstream(Via::Http).await;
    let mut gateway = start(&lab, Via::Http, "ulimit -n 200");
    let (address, running) = (gateway.url("").await.replace("http://", ""), upstream.intercept("get_item"));
    let client = gateway.client(Hello::default()).await;
    let call = client.begin(json!(1), "tools/call", get_item()).await;
    let exchange = running.first(|_| true).await;
    let idle = join_all((0..150).map(|_| TcpStream::connect(&address))).await;

    let (code, refusal) = answer(get(&gateway, "/readyz").await).await;
    assert_eq!(code, 503);
    assert!(refusal["detail"].as_str().unwrap().contains("limit of 100 connections"));
    assert_eq!(status(get(&gateway, "/healthz").await).await, 200);
    exchange.answer_as_usual();
    call.await.ran();
    drop(idle);
    patiently(async { while status(get(&gateway, "/readyz").await).await != 200 {} }).await;
}
