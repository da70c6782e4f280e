//! An approval covers one call, and only a person can give it.

use serde_json::{Value, json};

use super::{HELD, STILL_HELD, all_holds, approve, bulk_delete, many, reject};
use crate::support::{Answer, Client, Lab, Upstream, Via, http_client};

const MISMATCH: &str = "reeflex-mcp: denied -- reeflex_hold_envelope_mismatch";

async fn retry_naming(client: &Client, hold_id: &str, arguments: Value) -> Answer {
    let params = json!({"name": "up__delete_items", "arguments": arguments, "_meta": {"hold_id": hold_id}});
    client.request("tools/call", params).await
}

#[tokio::test]
async fn an_approval_covers_these_arguments_in_any_order_and_no_others() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let call = |password: &str, middle: &str| {
        let text = format!("{0}{middle}{0}", "x".repeat(50_000));
        json!({"ids": many()["ids"], "options": {"text": text, "password": password}})
    };
    approve(&lab, &client.call("up__delete_items", call("one", "a")).await).await;
    // Neither change shows in the copy that core gets.
    for changed in [call("two", "a"), call("one", "b")] {
        client.call("up__delete_items", changed).await.refused(HELD);
    }
    assert!(upstream.calls().is_empty());
    let mut reordered = call("one", "a");
    reordered.sort_all_objects();
    client.call("up__delete_items", reordered).await.ran();
}

#[tokio::test]
async fn an_approval_covers_this_upstream_and_this_agent() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    let twin = lab.add_upstream("twin", Via::Http).await;
    lab.config["upstreams"][1]["target"]["system"] = "up".into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let held = bulk_delete(&client).await;
    approve(&lab, &held).await;
    client.call("twin__delete_items", many()).await.refused(HELD);

    let (original, moved) = (lab.config.clone(), Upstream::start(Via::Http).await);
    for (key, value) in [
        ("upstreams", json!([moved.entry("up")])),
        ("agent", json!({"id": "agent:other"})),
        ("agent", json!({"on_behalf_of": "team:other"})),
    ] {
        lab.config = original.clone();
        lab.config[key] = value;
        let (_gateway, other) = lab.connect(Via::Stdio).await;
        bulk_delete(&other).await.refused(HELD);
        retry_naming(&other, held.meta("hold_id"), many()).await.refused("_mismatch");
    }
    assert!([&upstream, &twin, &moved].iter().all(|each| each.calls().is_empty()));
    bulk_delete(&client).await.ran();
}

#[tokio::test]
async fn a_retry_that_names_its_hold_must_be_the_same_call() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = lab.connect(Via::Http).await;
    let held = bulk_delete(&client).await;
    let (id, other) = (held.meta("hold_id"), json!({"ids": [1]}));
    retry_naming(&client, id, many()).await.refused(STILL_HELD);
    retry_naming(&client, id, other.clone()).await.refused(MISMATCH);
    approve(&lab, &held).await;
    retry_naming(&client, id, other.clone()).await.refused(MISMATCH);
    for unknown in ["unknown", "../../healthz", &"a".repeat(100_000)] {
        retry_naming(&client, unknown, many()).await.refused("reeflex_hold_not_found");
    }
    assert!(upstream.calls().is_empty());
    retry_naming(&client, id, many()).await.ran();
    retry_naming(&client, id, many()).await.refused("reeflex_hold_consumed");

    let held = bulk_delete(&client).await.refused(HELD);
    reject(&lab, &held).await;
    retry_naming(&client, held.meta("hold_id"), other).await.refused(MISMATCH);
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn a_named_hold_keeps_its_obligations_on_a_core_that_cannot_show_it() {
    let (lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let answers = |decision: Value| lab.core.answers(move |_| std::future::ready(axum::Json(decision.clone())));
    let arguments = json!({"to": "ada@example.com"});
    // Core's clock is behind ours, too.
    let expires_ts = "2020-01-01T00:00:00Z";
    answers(
        json!({"decision": "require_approval", "hold_id": "h1", "expires_ts": expires_ts, "obligations": ["redact:pii"]}),
    );
    client.call("up__delete_items", arguments.clone()).await.refused(HELD);

    answers(json!({"decision": "deny", "rule": "reeflex.core/hold_validation", "reason": "reeflex_hold_not_approved"}));
    assert_eq!(
        client.call("up__delete_items", arguments.clone()).await.refused(STILL_HELD).meta("expires_ts"),
        expires_ts
    );
    retry_naming(&client, "h1", arguments.clone()).await.refused(STILL_HELD);
    retry_naming(&client, "h1", many()).await.refused(MISMATCH);

    answers(json!({"decision": "allow"}));
    assert_eq!(retry_naming(&client, "h1", arguments).await.ran().text(), r#"{"to":"[REDACTED:email]"}"#);
}

#[tokio::test]
async fn a_hold_from_observe_mode_can_never_be_spent() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.config["mode"] = "observe".into();
    let (observing, client) = lab.connect(Via::Stdio).await;
    bulk_delete(&client).await.ran();
    observing.logs("would-require_approval").await;
    let id = all_holds(&lab).await[0]["id"].as_str().unwrap().to_owned();
    lab.run(&["holds", "approve", &id, "--as", "ada"]).await.exits(0);

    lab.config["mode"] = "enforce".into();
    let (_enforcing, client) = lab.connect(Via::Stdio).await;
    assert_ne!(bulk_delete(&client).await.refused(HELD).meta("hold_id"), id);
    retry_naming(&client, &id, many()).await.refused(STILL_HELD);
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn no_tool_route_or_argument_can_approve() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    let (gateway, client) = lab.connect(Via::Http).await;
    assert_eq!(client.tool_names().await.len(), upstream.tools.lock().len());
    let held = bulk_delete(&client).await;
    let id = held.meta("hold_id");
    let resolution = crate::bundled_core::served::resolution("approve");
    for base in ["/v1/holds", "/holds", "/admin/holds", "/api/holds"] {
        let url = gateway.url(&format!("{base}/{id}/resolve")).await;
        assert_eq!(http_client().post(url).json(&resolution).send().await.unwrap().status(), 404);
    }
    let claim = json!({"approval": {"present": true, "hold_id": id}, "mode": "observe"});
    let params = json!({"name": "up__delete_items", "arguments": many(), "_meta": claim});
    client.request("tools/call", params).await.refused(STILL_HELD);
    assert!(upstream.calls().is_empty());
}
