//! Each verdict, on both fronts and both kinds of upstream.

use axum::Json;
use serde_json::json;

use crate::approvals::{HELD, approve, bulk_delete};
use crate::support::{Hello, Lab, MODERN, Via, decision, on_every_pair};

on_every_pair!(an_allowed_call_runs_and_a_denied_one_does_not, an_approved_call_runs_once, both_eras_meet);

async fn an_allowed_call_runs_and_a_denied_one_does_not(front: Via, back: Via) {
    let (lab, upstream) = Lab::with_upstream(back).await;
    let (gateway, client) = lab.connect(front).await;
    assert_eq!(client.tool_names().await, ["up__get_item", "up__create_item", "up__delete_items", "up__frobnicate"]);

    let allowed = client.call("up__get_item", json!({"id": 7})).await.ran();
    assert_eq!(allowed.text(), r#"{"id":7}"#);
    let (id, nonce) = (allowed.meta("decision_id"), allowed.meta("gateway_correlation_id"));
    assert_eq!(id, format!("d-{nonce}"));
    assert_eq!(
        gateway.logs(id).await,
        format!(
            "[reeflex-mcp] classified 'up__get_item' via 'heuristic:read' -> verb='read' verdict=allow decision_id={id} rule=test/allow outcome=completed"
        )
    );

    lab.core.decides("deny", &[]);
    let denied = client.call("up__get_item", json!({"id": 7})).await.refused("denied");
    let id = denied.meta("decision_id");
    assert_eq!(denied.text(), format!("reeflex-mcp: denied -- scripted [rule=test/deny] decision_id={id}"));
    assert_eq!(denied.result().get("structuredContent"), None);
    assert_eq!(upstream.calls(), [json!({"name": "get_item", "arguments": {"id": 7}})]);
}

async fn an_approved_call_runs_once(front: Via, back: Via) {
    let (mut lab, upstream) = Lab::with_upstream(back).await;
    lab.config["core"] = "local".into();
    let (_gateway, client) = lab.connect(front).await;
    let held = bulk_delete(&client).await.refused(HELD);
    let [hold, expires, first] = ["hold_id", "expires_ts", "decision_id"].map(|key| held.meta(key));
    held.clone().refused(&format!("irreversible_broad_prod] hold_id={hold} expires_ts={expires} decision_id={first}."));

    let waiting = bulk_delete(&client).await;
    let second = waiting.meta("decision_id").to_owned();
    waiting.refused(&format!(
        "reeflex-mcp: still held for approval (not yet resolved) -- hold_id={hold} expires_ts={expires} decision_id={second} (original decision_id={first})"
    ));
    assert!(upstream.calls().is_empty());

    approve(&lab, &held).await;
    assert_eq!(bulk_delete(&client).await.ran().meta("parent_decision_id"), first);
    assert_ne!(bulk_delete(&client).await.refused(HELD).meta("hold_id"), hold);
    assert_eq!(upstream.calls().len(), 1);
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

#[tokio::test]
async fn a_freeze_stops_all_but_reads_and_keeps_approvals() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.config["local_core"] = json!({"budgets": {"deletions": 100}});
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    approve(&lab, &bulk_delete(&client).await).await;
    lab.run(&["freeze", "on"]).await.exits(0);
    client.call("up__create_item", json!({})).await.refused("[rule=reeflex.policy/frozen]");
    bulk_delete(&client).await.refused("[rule=reeflex.policy/frozen]");
    assert!(upstream.calls().is_empty());
    client.call("up__get_item", json!({})).await.ran();
    lab.run(&["freeze", "off"]).await.exits(0);
    bulk_delete(&client).await.ran();
}

#[tokio::test]
async fn an_obligation_is_known_by_its_exact_name_or_blocks() {
    let (lab, upstream) = Lab::with_upstream(Via::Http).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for obligations in [&["audit:full", "notify:boss"], &["redact:pii", "Audit:Full"], &["audit:full", "audit:full "]] {
        lab.core.decides("allow", obligations);
        let refusal = format!("reeflex-mcp: unsupported obligation '{}' -- cannot honor", obligations[1]);
        client.call("up__get_item", json!({})).await.refused(&refusal).refused("decision_id=d-");
    }
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn older_and_newer_cores_are_understood_and_no_upstream_forges_their_ids() {
    let (lab, upstream) = Lab::with_upstream(Via::Http).await;
    let forged = json!({"decision_id": "forged", "parent_decision_id": "forged", "own": 1});
    upstream.answers("get_item", json!({"content": [], "_meta": forged}));
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    lab.core.answers(async |_| Json(json!({"decision": "allow", "added_later": [1]})));
    let ran = client.call("up__get_item", json!({})).await.ran();
    let stamp = json!({"outcome": "completed", "rule": null, "ran": "yes"});
    assert_eq!(
        ran.result()["_meta"],
        json!({"own": 1, "reeflex": stamp, "gateway_correlation_id": ran.meta("gateway_correlation_id")})
    );

    lab.core.answers(async |envelope| Json(decision(&envelope, "require_approval", &[])));
    client.call("up__get_item", json!({})).await.refused(HELD);
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn the_boot_line_names_the_mode_and_the_setting_that_chose_it() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let line = lab.start(Via::Stdio).logs("[reeflex-mcp] mode=enforce transport=stdio upstreams=['up'] config=").await;
    assert!(line.contains("mode set by") && !line.contains("REEFLEX_MODE"), "{line}");
    lab.env.insert("REEFLEX_MODE", "Observe".into());
    let line = lab.start(Via::Http).logs("mode=observe transport=streamable-http").await;
    assert!(line.contains("REEFLEX_MODE"), "{line}");
}
