//! `confirm`, `cooldown_ms` and `mode: observe` in a mapping.

use futures::future::join_all;
use serde_json::json;

use crate::approvals::{HELD, approve};
use crate::bundled_core::served::eventually;
use crate::support::{Lab, Upstream, Via, tool};

async fn guarded(guards: &str) -> (Lab, Upstream) {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.map("up", &format!("tools: {{frobnicate: &guarded {{verb: execute, {guards}}}, create_item: *guarded}}"));
    (lab, upstream)
}

#[tokio::test]
async fn only_the_literal_true_confirms_and_core_is_not_asked_otherwise() {
    let (lab, upstream) = guarded("confirm: sure").await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for arguments in [json!({}), json!({"sure": "true"}), json!({"sure": 1}), json!({"sure": [true]}), json!(null)] {
        client.call("up__frobnicate", arguments).await.refused("ConfirmationRequired");
    }
    assert!(upstream.calls().is_empty() && lab.core.envelopes.all().is_empty());
    client.call("up__frobnicate", json!({"sure": true})).await.ran();
}

#[tokio::test]
async fn a_cooldown_is_for_one_tool_and_starts_only_at_dispatch() {
    let (lab, upstream) = guarded("cooldown_ms: 600000").await;
    let (_gateway, client) = lab.connect(Via::Http).await;
    lab.core.decides("deny", &[]);
    client.call("up__frobnicate", json!({})).await.refused("denied");
    lab.core.decides("allow", &[]);
    let answers = join_all((0..10).map(|number| client.call("up__frobnicate", json!({"n": number})))).await;
    for answer in answers.into_iter().filter(|answer| !answer.has_run()) {
        answer.refused("RateLimited").refused("; wait ");
    }
    assert_eq!((upstream.calls().len(), lab.core.envelopes.all().len()), (1, 2));
    // Only a leg that the upstream asked for may pass.
    client
        .request("tools/call", json!({"name": "up__frobnicate", "requestState": "made up"}))
        .await
        .refused("RateLimited");
    client.call("up__create_item", json!({})).await.ran();
}

#[tokio::test]
async fn a_cooldown_ends() {
    let (lab, _upstream) = guarded("cooldown_ms: 100").await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__frobnicate", json!({})).await.ran();
    eventually(async || client.call("up__frobnicate", json!({})).await.has_run()).await;
}

#[tokio::test]
async fn in_observe_mode_guards_only_log() {
    let (mut lab, _upstream) = guarded("confirm: sure, cooldown_ms: 600000").await;
    lab.config["mode"] = "observe".into();
    let (gateway, client) = lab.connect(Via::Stdio).await;
    for is_sure in [false, true, true] {
        client.call("up__frobnicate", json!({"sure": is_sure})).await.ran();
    }
    gateway.logs("would refuse 'up__frobnicate': ConfirmationRequired").await;
    gateway.logs("would refuse 'up__frobnicate': RateLimited").await;
}

#[tokio::test]
async fn a_robots_task_needs_approval_but_nothing_delays_its_stop() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    *upstream.tools.lock() = vec![tool("execute_task"), tool("emergency_stop")];
    lab.entry()["target"]["system"] = "reflex-vla".into();
    lab.env.insert("REEFLEX_MCP_TIMEOUT", "600".into());
    lab.core.answers(|_| std::future::pending::<()>());
    let (gateway, client) = lab.connect(Via::Stdio).await;
    gateway.logs("tool 'up__emergency_stop' is exempt from enforcement").await;
    client.call("up__emergency_stop", json!({})).await.ran();

    lab.config["core"] = "local".into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let task = async |name| client.call("up__execute_task", json!({"confirm": true, "instruction": name})).await;
    approve(&lab, &task("lift").await.refused(HELD)).await;
    task("lift").await.ran();
    lab.run(&["freeze", "on"]).await.exits(0);
    client.call("up__emergency_stop", json!({})).await.ran();
    assert_eq!(upstream.calls().len(), 3);
}
