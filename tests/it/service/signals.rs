//! SIGHUP and SIGTERM.

use serde_json::json;

use super::web::{answer, get, get_item, status};
use crate::support::{Lab, Via, on_each_transport, on_every_pair, text_result};

on_each_transport!(sighup_reloads, a_second_sigterm_waits_for_no_call);
on_every_pair!(sigterm_finishes_the_calls_in_flight_and_exits_0);

async fn sighup_reloads(front: Via) {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let (gateway, client) = lab.connect(front).await;
    let _added = lab.add_upstream("added", Via::Stdio).await;
    lab.write_config();
    gateway.signal("HUP").await;
    gateway.logs("reloaded").await;
    client.hears("notifications/tools/list_changed").await;
    client.call("added__get_item", json!({})).await.ran();
}

async fn sigterm_finishes_the_calls_in_flight_and_exits_0(front: Via, back: Via) {
    let (mut lab, upstream) = Lab::with_upstream(back).await;
    lab.config["audit"] = json!({"path": "audit.jsonl"});
    let (mut gateway, client) = lab.connect(front).await;
    let running = upstream.intercept("get_item");
    let call = client.begin(json!(1), "tools/call", get_item()).await;
    let exchange = running.first(|_| true).await;
    gateway.signal("TERM").await;
    gateway.logs("stopping").await;

    assert!(client.call("up__create_item", json!({})).await.text().contains("shutting down"));
    if front == Via::Http {
        let (code, report) = answer(get(&gateway, "/readyz").await).await;
        assert_eq!((code, &report["problems"]), (503, &json!(["draining"])));
        assert_eq!(status(get(&gateway, "/healthz").await).await, 200);
    }
    // Longer than a pipe or a socket holds, so that leaving early would cut it.
    let long = "x".repeat(1 << 20);
    exchange.reply(text_result(&long));
    assert_eq!(gateway.exit_code().await, Some(0));
    let finished = call.await.ran();
    assert_eq!((finished.text().len(), upstream.calls().len()), (long.len(), 1));
    assert!(lab.scratch.read("audit.jsonl").contains(finished.meta("decision_id")));
}

async fn a_second_sigterm_waits_for_no_call(front: Via) {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.entry()["call_timeout"] = 600.into();
    let (mut gateway, client) = lab.connect(front).await;
    let running = upstream.intercept("get_item");
    let _call = client.begin(json!(1), "tools/call", get_item()).await;
    running.first(|_| true).await;
    gateway.signal("TERM").await;
    gateway.logs("stopping").await;
    gateway.signal("TERM").await;
    assert_eq!(gateway.exit_code().await, Some(0));
}
