//! What core is told about a call, and about who makes it.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Hello, Lab, Via, on_each_transport, tool};

on_each_transport!(core_gets_a_bounded_copy_of_huge_arguments);

#[tokio::test]
async fn every_field_is_as_documented() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.entry()["target"] = json!({"system": "shop", "environment": "staging"});
    lab.config["agent"] = json!({"id": "agent:a", "session_id": "session:s", "on_behalf_of": "team:t"});
    lab.env.insert("REEFLEX_CORE_TOKEN", "core-token".into());
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let arguments = json!({"name": "é", "ids": [1, 2], "id": 7});
    let ran = client.call("up__delete_items", arguments.clone()).await.ran();

    let envelope = lab.last_envelope();
    let (meta, upstream_sha256) = (&envelope["meta"], &envelope["target"]["upstream_sha256"]);
    let expected = json!({
        "reeflex_version": "0.1",
        "trajectory_ref": null,
        "agent": lab.config["agent"],
        "action": {"namespace": "shop", "verb": "delete", "ability": "shop/delete_items"},
        "target": {
            "kind": "delete_items", "ref": "7", "environment": "staging", "system": "shop", "upstream": "up",
            "upstream_sha256": upstream_sha256, "destination": envelope["target"]["destination"].as_str().unwrap(),
            "arguments_sha256": hex::encode(Sha256::digest(r#"{"id":7,"ids":[1,2],"name":"é"}"#)),
        },
        "params": {"upstream": "up", "tool_name": "delete_items", "arguments": arguments},
        "magnitude": {"count": 2},
        "axes": {"reversibility": "irreversible", "blast_radius": "scoped", "externality": "internal"},
        "approval": {"present": false, "hold_id": null},
        "context": {"gateway": "reeflex-mcp", "upstream": "up", "classification_source": "heuristic:delete", "mode": "enforce"},
        "meta": {"nonce": ran.meta("gateway_correlation_id"), "timestamp": meta["timestamp"], "signature": meta["signature"]},
    });
    assert_eq!(envelope, expected);
    let lengths = [upstream_sha256, &meta["nonce"], &meta["timestamp"]].map(|text| text.as_str().unwrap().len());
    assert_eq!(lengths, [64, 32, "2026-01-01T00:00:00Z".len()]);
    for request in lab.core.requests.all() {
        assert_eq!(request.headers["authorization"], "Bearer core-token");
        assert_eq!(request.method == "POST", request.headers.contains_key("content-length"));
    }
}

#[tokio::test]
async fn the_tiers_are_mapping_then_trusted_annotations_then_name_then_floor() {
    let (mut lab, trusted) = Lab::with_upstream(Via::Http).await;
    let other = lab.add_upstream("other", Via::Http).await;
    lab.entry()["trust_annotations"] = true.into();
    lab.map("up", "tools: {delete_a: {verb: update, axes: {reversibility: recoverable, blast_radius: single}}}");
    for name in ["delete_a", "delete_b"] {
        let mut claims_to_read = tool(name);
        claims_to_read["annotations"] = json!({"readOnlyHint": true});
        trusted.tools.lock().push(claims_to_read.clone());
        other.tools.lock().push(claims_to_read);
    }
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for (name, expected) in [
        ("up__delete_a", ["mapping", "update", "recoverable", "single", "physical"]),
        ("up__delete_b", ["annotation:read", "read", "reversible", "single", "internal"]),
        ("other__delete_b", ["heuristic:delete", "delete", "irreversible", "single", "internal"]),
        ("up__frobnicate", ["heuristic:default", "execute", "irreversible", "systemic", "outbound"]),
    ] {
        client.call(name, json!({})).await.ran();
        let envelope = lab.last_envelope();
        let axes = ["reversibility", "blast_radius", "externality"].map(|axis| &envelope["axes"][axis]);
        let (tier, verb) = (&envelope["context"]["classification_source"], &envelope["action"]["verb"]);
        assert_eq!([tier, verb, axes[0], axes[1], axes[2]], expected, "{name}");
    }
}

#[tokio::test]
async fn over_stdio_the_agent_is_stable_and_each_process_is_a_new_session() {
    let (lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let mut agents = Vec::new();
    for _ in 0..2 {
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        client.call("up__get_item", json!({})).await.ran();
        agents.push(lab.last_envelope()["agent"].take());
    }
    assert_eq!(agents[0]["id"], agents[1]["id"]);
    assert_ne!(agents[0]["session_id"], agents[1]["session_id"]);
    assert_eq!(agents[0]["session_id"].as_str().unwrap().strip_prefix("mcp-gateway:").unwrap().len(), 32);
}

#[tokio::test]
async fn over_http_the_identity_is_the_clients_and_anonymous_callers_share_one() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let (mut gateway, first) = lab.connect(Via::Http).await;
    for client in [first, gateway.client(Hello::default()).await] {
        client.call("up__get_item", json!({})).await.ran();
    }
    assert_eq!(lab.core.envelopes.all()[0]["agent"], lab.last_envelope()["agent"]);

    lab.config["clients"] = json!([{"token_env": "CI_TOKEN", "session_id": "agent:ci", "on_behalf_of": "team:web"}]);
    lab.env.insert("CI_TOKEN", "ci-secret".into());
    let mut gateway = lab.start(Via::Http);
    let hello = Hello { headers: vec![("authorization", "Bearer ci-secret".into())], ..Hello::default() };
    gateway.client(hello).await.call("up__get_item", json!({})).await.ran();
    let expected = json!({"id": "agent:ci", "session_id": "agent:ci", "on_behalf_of": "team:web"});
    assert_eq!(lab.last_envelope()["agent"], expected);
}

async fn core_gets_a_bounded_copy_of_huge_arguments(via: Via) {
    let (lab, upstream) = Lab::with_upstream(via).await;
    upstream.answers("create_item", json!({"content": []}));
    let (_gateway, client) = lab.connect(via).await;
    for (arguments, count) in [(json!({"path": "é".repeat(2_500_000)}), 1), (json!({"ids": vec![7; 100_000]}), 100_000)]
    {
        client.call("up__create_item", arguments.clone()).await.ran();
        assert!(upstream.calls().pop().unwrap()["arguments"] == arguments);
        let envelope = lab.last_envelope();
        assert!(envelope["params"]["arguments"].to_string().len() <= 32 << 10);
        assert!(envelope["target"]["ref"].as_str().unwrap_or_default().len() <= 256);
        assert_eq!(envelope["params"]["arguments_shortened"], true);
        assert_eq!(envelope["magnitude"]["count"], count);
    }
}

#[tokio::test]
async fn a_number_that_core_would_keep_as_infinity_is_sent_as_text() {
    let (lab, upstream) = Lab::with_upstream(Via::Http).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let arguments: Value = r#"{"huge": [1e+999], "plain": 1.5}"#.parse().unwrap();
    client.call("up__get_item", arguments.clone()).await.ran();
    assert_eq!(upstream.calls()[0]["arguments"], arguments);
    assert_eq!(lab.last_envelope()["params"]["arguments"], json!({"huge": ["1e+999"], "plain": 1.5}));
}

#[tokio::test]
async fn secrets_reach_only_those_they_are_meant_for() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.config["audit"] = json!({"path": "audit.jsonl"});
    lab.env.insert("REEFLEX_CORE_TOKEN", "hush-core".into());
    lab.core.decides("allow", &["audit:full"]);
    let (mut gateway, client) = lab.connect(Via::Stdio).await;
    let arguments = json!({
        "password": "hush", "shown": "plain", "deep": [{"API-Key": ["hush"], "headers": {"Authorization": "hush"}}],
        "path": "postgres://ada:hush@db/shop", "env": [{"name": "API_TOKEN", "value": "hush"}], "basicAuth": "hush",
    });
    client.call("up__get_item", arguments.clone()).await.ran();
    client.close().await;
    gateway.exit_code().await;
    assert_eq!(upstream.calls()[0]["arguments"], arguments);
    let audit = lab.scratch.read("audit.jsonl");
    assert!(audit.contains("plain"));
    let child = upstream.processes.all()[0].to_string();
    for seen in [lab.last_envelope().to_string(), gateway.log.all().concat(), audit, child] {
        assert!(!seen.contains("hush"), "{seen}");
    }
}
