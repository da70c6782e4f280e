//! No change that came before a stop reaches the robot after it, wherever it was when the stop came.

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect};
use axum::routing::post;

use super::*;
use crate::approvals::{HELD, approve};
use crate::service::web::{add_clients, bearing, reload, serve};
use crate::support::{Hello, MODERN, Record, on_each_transport, on_every_pair, text_result};

on_every_pair!(a_move_that_awaits_its_verdict_is_cancelled_and_a_read_is_not);
on_each_transport!(a_stop_cancels_the_moves_of_callers_with_other_connections);

async fn a_move_that_awaits_its_verdict_is_cancelled_and_a_read_is_not(front: Via, back: Via) {
    let (lab, upstream) = robot(back).await;
    let release = lab.core.stalls("allow");
    let (_gateway, client) = lab.connect(front).await;
    let (moving, reading) = (begin(&client, 1, "execute_task").await, begin(&client, 2, "act").await);
    core_is_asked_about(&lab, "execute_task").await;
    core_is_asked_about(&lab, "act").await;
    stop(&client).await.ran();
    moving.await.refused(OVERTAKEN);
    release.push(());
    reading.await.ran();
    begin(&client, 3, "execute_task").await.await.ran();
    assert_eq!(reached(&upstream), ["emergency_stop", "act", "execute_task"]);
}

async fn a_stop_cancels_the_moves_of_callers_with_other_connections(back: Via) {
    let (mut lab, upstream) = robot(back).await;
    add_clients(&mut lab);
    (lab.entry()["isolation"], lab.entry()["max_callers"]) = ("caller".into(), 1.into());
    let _release = lab.core.stalls("allow");
    let mut gateway = lab.start(Via::Http);
    let alice = gateway.client(bearing("alice-token")).await;
    let moving = begin(&alice, 1, "execute_task").await;
    core_is_asked_about(&lab, "execute_task").await;
    let bob = gateway.client(bearing("bob-token")).await;
    begin(&bob, 1, "act").await.await.refused("max_callers");
    stop(&bob).await.ran();
    moving.await.refused(OVERTAKEN);
    assert_eq!(reached(&upstream), ["emergency_stop"]);
}

#[tokio::test]
async fn a_modern_clients_stop_waits_for_no_second_connection_and_cancels_a_legacy_clients_move() {
    let (lab, upstream) = robot(Via::Http).await;
    let (_release, probes) = (lab.core.stalls("allow"), upstream.intercept("server/discover"));
    let (mut gateway, legacy) = lab.connect(Via::Http).await;
    let moving = begin(&legacy, 1, "execute_task").await;
    core_is_asked_about(&lab, "execute_task").await;
    stop(&gateway.silent_client(Hello { revision: MODERN, ..Hello::default() }).await).await.ran();
    moving.await.refused(OVERTAKEN);
    probes.first(|_| true).await;
    assert_eq!(reached(&upstream), ["emergency_stop"]);
}

#[tokio::test]
async fn a_move_from_before_a_reload_is_cancelled() {
    let (mut lab, upstream) = robot(Via::Http).await;
    let _release = lab.core.stalls("allow");
    let (gateway, client) = lab.connect(Via::Http).await;
    let moving = begin(&client, 1, "execute_task").await;
    core_is_asked_about(&lab, "execute_task").await;
    lab.entry()["connect_timeout"] = 59.into();
    assert_eq!(reload(&lab, &gateway).await.1["added"], json!(["up"]));
    stop(&client).await.ran();
    moving.await.refused(OVERTAKEN);
    assert_eq!(reached(&upstream), ["emergency_stop"]);
}

#[tokio::test]
async fn a_move_that_waits_for_a_person_is_cancelled() {
    let (mut lab, upstream) = robot(Via::Stdio).await;
    (lab.config["core"], lab.config["approvals"]) = ("local".into(), json!({"wait": 600}));
    lab.config["audit"] = json!({"path": "audit.jsonl"});
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let mut task = call_of("execute_task");
    task["_meta"] = json!({"progressToken": 1});
    let moving = client.begin(1.into(), "tools/call", task).await;
    client.hears("notifications/progress").await;
    stop(&client).await.ran();
    let cancelled = moving.await;
    assert_eq!(cancelled.0["result"]["_meta"]["reeflex"]["outcome"], "cancelled");
    cancelled.refused(OVERTAKEN);
    assert_eq!(reached(&upstream), ["emergency_stop"]);

    let records = crate::audit::records(&lab);
    let record = records.iter().find(|record| record["detail"] == "cancelled by a stop").unwrap();
    assert_eq!((&record["tool"], &record["outcome"]), (&json!("up__execute_task"), &json!("cancelled")));
    lab.run(&["audit", "verify", "audit.jsonl"]).await.exits(0);
    lab.run(&["audit", "report"]).await.exits(0);
}

#[tokio::test]
async fn a_yes_to_a_form_from_before_the_stop_does_not_run_the_move() {
    let (mut lab, upstream) = robot(Via::Http).await;
    (lab.config["core"], lab.config["approvals"]) = ("local".into(), json!({"ask_in_chat": true}));
    let mut gateway = lab.start(Via::Stdio);
    let hello = Hello { revision: MODERN, capabilities: json!({"elicitation": {}}), ..Hello::default() };
    let (client, mut task) = (gateway.client(hello).await, call_of("execute_task"));
    let form = client.request("tools/call", task.clone()).await.result();
    stop(&client).await.ran();
    task["requestState"] = form["requestState"].clone();
    task["inputResponses"] = json!({"reeflex_approval": {"action": "accept", "content": {"decision": "once"}}});
    client.request("tools/call", task).await.refused(OVERTAKEN);
    assert_eq!(reached(&upstream), ["emergency_stop"]);
}

#[tokio::test]
async fn an_approved_move_and_a_stop_in_one_write_leave_the_robot_stopped() {
    let (mut lab, upstream) = robot(Via::Stdio).await;
    lab.config["core"] = "local".into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    approve(&lab, &begin(&client, 1, "execute_task").await.await.refused(HELD)).await;
    let line = |tool| json!({"jsonrpc": "2.0", "id": tool, "method": "tools/call", "params": call_of(tool)});
    client.send_raw(format!("{}\n{}", line("execute_task"), line("emergency_stop"))).await;
    let answer_to = async |tool: &str| Answer(client.received.first(|message| message["id"] == tool).await);
    answer_to("execute_task").await.refused(OVERTAKEN);
    answer_to("emergency_stop").await.ran();
    assert_eq!(reached(&upstream), ["emergency_stop"]);
}

#[cfg(unix)]
#[tokio::test]
async fn in_a_full_pipe_a_queued_move_is_cancelled_and_the_stop_passes_the_queued_frames() {
    let (lab, upstream) = robot(Via::Stdio).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let child = upstream.processes.first(|_| true).await["pid"].clone();
    crate::support::signal(&child, "STOP").await;
    let frame = json!({"name": "up__act", "arguments": {"image_b64": "x".repeat(200_000)}});
    let mut frames = Vec::new();
    for id in 0..3 {
        frames.push(client.begin(id.into(), "tools/call", frame.clone()).await);
    }
    lab.core.envelopes.nth(2, |_| true).await;
    let moving = begin(&client, "move", "execute_task").await;
    core_is_asked_about(&lab, "execute_task").await;
    let reading = begin(&client, "read", "health").await;
    core_is_asked_about(&lab, "health").await;
    let stopping = begin(&client, "stop", "emergency_stop").await;
    core_is_asked_about(&lab, "emergency_stop").await;
    crate::support::signal(&child, "CONT").await;
    stopping.await.ran();
    moving.await.refused(OVERTAKEN);
    reading.await.ran();
    assert!(futures::future::join_all(frames).await.iter().all(Answer::has_run));
    let order = reached(&upstream);
    assert!(order.len() == 5 && order[..2].contains(&"emergency_stop".into()), "{order:?}");
}

#[tokio::test]
async fn a_move_that_is_redirected_after_the_stop_is_not_sent_again() {
    let (mut lab, _unused) = robot(Via::Http).await;
    let called = Record::<String>::default();
    let answer = async |State(noted): State<Record<String>>, body: Bytes| {
        let message: Value = serde_json::from_slice(&body).unwrap();
        let result = match (message["method"].as_str().unwrap(), message["params"]["name"].as_str()) {
            ("initialize", _) => {
                json!({"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "a", "version": "1"}})
            }
            ("tools/list", _) => json!({"tools": [tool("execute_task"), tool("emergency_stop")]}),
            (_, None) => return http::StatusCode::ACCEPTED.into_response(),
            (_, Some(tool)) => {
                noted.push(tool.into());
                if tool == "execute_task" {
                    noted.first(|tool| tool == "emergency_stop").await;
                    return Redirect::temporary("/mcp").into_response();
                }
                text_result("stopped")
            }
        };
        Json(json!({"jsonrpc": "2.0", "id": message["id"], "result": result})).into_response()
    };
    let server = serve(axum::Router::new().route("/mcp", post(answer)).with_state(called.clone())).await;
    lab.entry()["url"] = format!("{}/mcp", server.url).into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let moving = begin(&client, 1, "execute_task").await;
    called.first(|_| true).await;
    stop(&client).await.ran();
    moving.await.refused(OVERTAKEN);
    assert_eq!(called.all(), ["execute_task", "emergency_stop"]);
}

#[tokio::test]
async fn observe_mode_cancels_nothing() {
    let (mut lab, upstream) = robot(Via::Stdio).await;
    (lab.config["mode"], lab.config["audit"]) = ("observe".into(), json!({"path": "audit.jsonl"}));
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let moving = begin(&client, 1, "execute_task").await;
    stop(&client).await.ran();
    moving.await.ran();
    assert_eq!(reached(&upstream), ["execute_task", "emergency_stop"]);
}

#[tokio::test]
async fn a_caller_that_may_not_call_the_stop_cancels_nothing() {
    let (mut lab, upstream) = robot(Via::Stdio).await;
    add_clients(&mut lab);
    lab.config["clients"][1]["tools"] = json!({"allow": ["up__act"]});
    let (release, mut gateway) = (lab.core.stalls("allow"), lab.start(Via::Http));
    let (alice, bob) = (gateway.client(bearing("alice-token")).await, gateway.client(bearing("bob-token")).await);
    let moving = begin(&alice, 1, "execute_task").await;
    core_is_asked_about(&lab, "execute_task").await;
    stop(&bob).await.refused("unknown tool");
    release.push(());
    moving.await.ran();
    assert_eq!(reached(&upstream), ["execute_task"]);
}
