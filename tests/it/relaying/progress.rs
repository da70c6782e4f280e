//! Calls in flight: their ids, progress, cancellation and time-outs.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Rig, get_item, heard};
use crate::support::{Exchange, Hello, Via, decision, on_each_transport, on_every_pair, text_result};

on_every_pair!(progress_arrives_in_order_before_the_result, the_upstream_is_told_of_a_cancellation);
on_each_transport!(
    ids_that_look_alike_get_their_own_answers,
    progress_reaches_its_own_client_only,
    a_call_cancelled_during_its_decision_never_runs,
    the_upstream_is_told_of_a_time_out,
);

const PROGRESS: &str = "notifications/progress";
const CANCELLED: &str = "notifications/cancelled";

fn report(call: &Exchange, step: u32) {
    let token = &call.request["params"]["_meta"]["progressToken"];
    call.notify(PROGRESS, json!({"progressToken": token, "progress": step, "message": "busy"}));
}

fn reported(token: &Value, step: u32) -> Value {
    json!({"progressToken": token, "progress": step, "message": "busy"})
}

async fn progress_arrives_in_order_before_the_result(front: Via, back: Via) {
    for revision in ["2025-11-25", crate::support::MODERN] {
        let Rig { upstream, client, .. } =
            &Rig::with(front, back, Hello { revision, ..Hello::default() }, |_, _| {}).await;
        upstream.on("get_item", async |call| {
            (0..200).for_each(|step| report(&call, step));
            call.reply(text_result("done"));
        });
        client.request("tools/call", get_item(json!({"progressToken": "mine"}))).await.ran();
        assert_eq!(heard(client, PROGRESS), Vec::from_iter((0..200).map(|step| reported(&"mine".into(), step))));
        assert!(client.received.all().pop().unwrap().get("result").is_some());
    }
}

async fn ids_that_look_alike_get_their_own_answers(front: Via) {
    let Rig { upstream, client, .. } = &Rig::new(front, Via::Stdio).await;
    let calls = upstream.intercept("get_item");
    let mut waits = Vec::new();
    for id in [json!(1), json!("1")] {
        let params = json!({"name": "up__get_item", "arguments": {"id": id}});
        waits.push((client.begin(id.clone(), "tools/call", params).await, id));
    }
    calls.nth(1, |_| true).await;
    calls.all().iter().rev().for_each(Exchange::answer_as_usual);
    for (wait, id) in waits {
        assert_eq!(wait.await.text(), json!({"id": id}).to_string());
    }
}

async fn progress_reaches_its_own_client_only(back: Via) {
    let mut rig = Rig::new(Via::Http, back).await;
    let clients = [rig.client.clone(), rig.gateway.client(Hello::default()).await];
    let (calls, mut waits) = (rig.upstream.intercept("get_item"), Vec::new());
    for (index, client) in clients.iter().enumerate() {
        waits.push(client.begin(1.into(), "tools/call", get_item(json!({"progressToken": 1}))).await);
        calls.nth(index, |_| true).await;
    }
    for (step, (call, wait)) in (0..).zip(calls.all().iter().zip(waits)) {
        report(call, step);
        call.answer_as_usual();
        wait.await.ran();
    }
    assert_eq!(clients.map(|client| heard(&client, PROGRESS)), [0, 1].map(|step| [reported(&1.into(), step)]));
}

async fn the_upstream_is_told_of_a_cancellation(front: Via, back: Via) {
    let Rig { upstream, client, .. } = &Rig::new(front, back).await;
    let calls = upstream.intercept("get_item");
    let _wait = client.begin("doomed".into(), "tools/call", get_item(json!({}))).await;
    let call = calls.first(|_| true).await;
    client.notify(CANCELLED, json!({"requestId": "doomed", "reason": "too slow"})).await;
    assert_eq!(
        upstream.hears(CANCELLED).await["params"],
        json!({"requestId": call.request["id"], "reason": "too slow"})
    );
    call.answer_as_usual();
    client.call("up__create_item", json!({})).await.ran();
    assert!(client.received.matching(|message| message["id"] == "doomed").is_empty());
}

async fn a_call_cancelled_during_its_decision_never_runs(front: Via) {
    let Rig { upstream, client, lab, .. } = &Rig::new(front, Via::Stdio).await;
    let release = tokio_util::sync::CancellationToken::new();
    let released = release.clone();
    lab.core.answers(move |envelope| {
        let released = released.clone().cancelled_owned();
        async move {
            released.await;
            axum::Json(decision(&envelope, "allow", &[]))
        }
    });
    let _wait = client.begin(1.into(), "tools/call", get_item(json!({}))).await;
    lab.core.envelopes.first(|_| true).await;
    client.notify(CANCELLED, json!({"requestId": 1})).await;
    client.request("ping", json!({})).await.result();
    release.cancel();
    client.call("up__create_item", json!({})).await.ran();
    assert_eq!(upstream.calls(), [json!({"name": "create_item", "arguments": {}})]);
}

async fn the_upstream_is_told_of_a_time_out(back: Via) {
    let rig = Rig::with(Via::Stdio, back, Hello::default(), |lab, _| lab.entry()["call_timeout"] = 1.into()).await;
    let calls = rig.upstream.intercept("get_item");
    rig.client.call("up__get_item", json!({})).await.refused("upstream call timed out after 1s (call_timeout");
    assert_eq!(rig.upstream.hears(CANCELLED).await["params"]["requestId"], calls.first(|_| true).await.request["id"]);
}

#[tokio::test]
async fn progress_restarts_the_time_out() {
    let rig =
        Rig::with(Via::Stdio, Via::Stdio, Hello::default(), |lab, _| lab.entry()["call_timeout"] = 3.into()).await;
    rig.upstream.on("get_item", async |call| {
        for step in 0..40 {
            report(&call, step);
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        call.answer_as_usual();
    });
    rig.client.request("tools/call", get_item(json!({"progressToken": 1}))).await.ran();
}
