//! With `approvals.wait`, a held call stays open and runs when it is approved.

use futures::future::join_all;
use serde_json::json;

use super::*;
use crate::support::{Gateway, Hello, on_each_transport};

on_each_transport!(
    a_waiting_call_reports_progress_and_runs_once_approved,
    a_cancelled_call_never_runs,
    a_drain_ends_the_wait
);

async fn patient(front: Via) -> (Lab, Upstream, Gateway, Client) {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.config["approvals"] = json!({"wait": 600});
    let (gateway, client) = lab.connect(front).await;
    (lab, upstream, gateway, client)
}

/// Starts a bulk delete, and returns once it waits: with its hold's id, and its answer to come.
async fn waiting(client: &Client, id: u64) -> (String, impl Future<Output = Answer> + use<>) {
    let params = json!({"name": "up__delete_items", "arguments": many(), "_meta": {"progressToken": id}});
    let answer = client.begin(id.into(), "tools/call", params).await;
    let report = client.received.first(|message| message["params"]["progressToken"] == id).await;
    (report["params"]["message"].as_str().unwrap().rsplit(' ').next().unwrap().to_owned(), answer)
}

async fn a_waiting_call_reports_progress_and_runs_once_approved(front: Via) {
    let (lab, upstream, _gateway, client) = patient(front).await;
    upstream.on("delete_items", |call| async move {
        for progress in [0, 1] {
            call.notify(
                "notifications/progress",
                json!({"progressToken": call.request["params"]["_meta"]["progressToken"], "progress": progress}),
            );
        }
        call.answer_as_usual();
    });
    let (hold, answer) = waiting(&client, 1).await;
    assert!(upstream.calls().is_empty());
    lab.run(&["holds", "approve", &hold]).await.exits(0);
    answer.await.ran();
    let reports = client.received.matching(|message| message["method"] == "notifications/progress");
    let progress = Vec::from_iter(reports.iter().map(|report| report["params"]["progress"].as_f64().unwrap()));
    assert!(progress.len() >= 3 && progress.is_sorted_by(|one, next| one < next), "{progress:?}");
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn a_rejection_ends_the_wait_and_running_out_of_time_leaves_the_hold() {
    let (mut lab, upstream, _gateway, client) = patient(Via::Stdio).await;
    let (hold, answer) = waiting(&client, 1).await;
    lab.run(&["holds", "reject", &hold, "--reason", "archive first"]).await.exits(0);
    answer.await.refused("archive first");

    lab.config["approvals"] = json!({"wait": 0.3});
    lab.run(&["reload"]).await.exits(0);
    let call = async || client.call("up__delete_items", json!({"ids": vec![1; 25]})).await;
    approve(&lab, &call().await.refused(HELD)).await;
    call().await.ran();
    assert_eq!(upstream.calls().len(), 1);
}

async fn a_cancelled_call_never_runs(front: Via) {
    let (lab, upstream, mut gateway, client) = patient(front).await;
    let (hold, _answer) = waiting(&client, 1).await;
    client.notify("notifications/cancelled", json!({"requestId": 1})).await;
    client.request("ping", json!({})).await;
    lab.run(&["holds", "approve", &hold]).await.exits(0);
    // Another call that waits has outlasted several looks at its hold.
    let params = json!({"name": "up__delete_items", "arguments": {"ids": vec![1; 25]}, "_meta": {"progressToken": 2}});
    let _other = client.begin(2.into(), "tools/call", params).await;
    client.received.nth(1, |message| message["params"]["progressToken"] == 2).await;
    gateway.signal("TERM").await;
    gateway.exit_code().await;
    assert_eq!((upstream.calls().len(), &all_holds(&lab).await[0]["status"]), (0, &json!("approved")));
}

#[tokio::test]
async fn a_call_whose_connection_has_closed_does_not_run() {
    let (lab, upstream, gateway, client) = patient(Via::Http).await;
    let params = json!({"name": "up__delete_items", "arguments": many(), "_meta": {"progressToken": 1}});
    let request = crate::service::web::post(&gateway, crate::service::web::message("tools/call", params)).await;
    let request = request
        .header("accept", "application/json, text/event-stream")
        .header("mcp-session-id", client.session_id().unwrap());
    let mut response = request.send().await.unwrap();
    response.chunk().await.unwrap();
    drop(response);
    let (hold, answer) = waiting(&client, 2).await;
    client.received.nth(1, |message| message["params"]["progressToken"] == 2).await;
    lab.run(&["holds", "approve", &hold]).await.exits(0);
    answer.await.ran();
    assert_eq!(upstream.calls().len(), 1);
}

async fn a_drain_ends_the_wait(front: Via) {
    let (lab, _upstream, mut gateway, client) = patient(front).await;
    let (_, answer) = waiting(&client, 1).await;
    gateway.signal("TERM").await;
    answer.await.refused(HELD);
    assert_eq!((gateway.exit_code().await, &all_holds(&lab).await[0]["status"]), (Some(0), &json!("pending")));
}

#[tokio::test]
async fn of_identical_waiting_calls_one_runs_and_they_hold_up_no_other() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    let _core = on_served_core(&mut lab);
    lab.config["approvals"] = json!({"wait": 600});
    let (_gateway, client) = lab.connect(Via::Http).await;
    let (holds, answers): (Vec<_>, Vec<_>) = join_all((0..8).map(|id| waiting(&client, id))).await.into_iter().unzip();
    client.request("tools/list", json!({})).await.result();
    lab.run(&["holds", "approve", &holds[0], "--as", "approver"]).await.exits(0);
    let (ran, told): (Vec<_>, Vec<_>) = join_all(answers).await.into_iter().partition(Answer::has_run);
    told.into_iter().for_each(|answer| drop(answer.refused("An identical call has already run")));
    assert_eq!((ran.len(), upstream.calls().len(), all_holds(&lab).await.len()), (1, 1, 1));
}

#[tokio::test]
async fn it_starts_again_under_the_rules_in_force_by_then() {
    for (rule, expected) in [("deny", "rule=new"), ("allow", "")] {
        let (mut lab, upstream, _gateway, client) = patient(Via::Stdio).await;
        let (_, answer) = waiting(&client, 1).await;
        lab.config["rules"] = json!([{"name": "new", "tools": ["up__delete_items"], "then": rule}]);
        lab.config["local_core"] = json!({"budgets": {"deletions": 1000}});
        lab.run(&["reload"]).await.exits(0);
        let answer = answer.await;
        assert!(answer.text().contains(expected) && answer.has_run() == (rule == "allow"), "{answer:?}");
        assert_eq!(upstream.calls().len(), usize::from(rule == "allow"));
    }
}

#[tokio::test]
async fn a_caller_whose_token_was_removed_meanwhile_is_refused() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.config["approvals"] = json!({"wait": 600});
    lab.config["clients"] = json!([{"token_env": "ONE", "session_id": "one"}]);
    lab.env.extend([("ONE", "first-token".into()), ("TWO", "second-token".into())]);
    let mut gateway = lab.start(Via::Http);
    let client = gateway
        .client(Hello { headers: vec![("authorization", "Bearer first-token".into())], ..Hello::default() })
        .await;
    let (_, answer) = waiting(&client, 1).await;
    lab.config["clients"][0]["token_env"] = "TWO".into();
    lab.run(&["reload"]).await.exits(0);
    answer.await.refused("token was revoked");
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn a_call_too_large_to_wait_is_answered_at_once() {
    let (_lab, _upstream, _gateway, client) = patient(Via::Stdio).await;
    client.call("up__delete_items", json!({"ids": vec![1; 25], "note": "a".repeat(16 << 20)})).await.refused(HELD);
}
