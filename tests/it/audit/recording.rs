//! What is signed, and what each call leaves in the audit file.

use aws_lc_rs::signature::{ED25519, UnparsedPublicKey};
use serde_json::{Value, json};

use super::{FILE, audited, column, records};
use crate::support::Via;

#[track_caller]
fn assert_signed(public_key: &str, message: &str, signature: &Value) {
    let key = UnparsedPublicKey::new(&ED25519, hex::decode(public_key).unwrap());
    let bytes = hex::decode(signature.as_str().unwrap().strip_prefix("ed25519:").unwrap()).unwrap();
    key.verify(message.as_bytes(), &bytes).unwrap();
}

#[tokio::test]
async fn envelopes_and_records_verify_as_the_manual_says() {
    let (mut lab, _upstream) = audited().await;
    lab.map("up", "tools: {create_item: {verb: transact, amount: {from_arg: sum, currency: EUR}}}");
    let keys = lab.run(&["audit", "keygen", "--json"]).await.json();
    // The signature is put into the JSON as bytes, so text that looks like its place must not mislead.
    lab.config["agent"] = json!({"id": r#"a","timestamp":"b"#});
    for is_configured in [false, true] {
        if is_configured {
            lab.config["audit"]["signing_key_env"] = "KEY".into();
            lab.run(&[]).await.exits(1).says("KEY is not set");
            lab.env.insert("KEY", keys["signing_key"].as_str().unwrap().into());
        }
        let (gateway, client) = lab.connect(Via::Stdio).await;
        let arguments = json!({"sum": 1.5, "é": [{"z": "\"\n\u{1}😀", "a": null}], "Z": {"token": 1, "timestamp": 3}});
        let meta = json!({"traceparent": format!("00-{}-{}-01", "a".repeat(32), "b".repeat(16))});
        client
            .request("tools/call", json!({"name": "up__create_item", "arguments": arguments, "_meta": meta}))
            .await
            .ran();

        let record = records(&lab).pop().unwrap();
        let public_key = record["public_key"].as_str().unwrap();
        assert_eq!(keys["public_key"] == public_key, is_configured);
        gateway.logs(&format!("signing with Ed25519 public key {public_key}")).await;
        let file = lab.scratch.read(FILE);
        let unsigned = file.lines().last().unwrap().rsplit_once(r#","signature":"#).unwrap().0;
        assert_signed(public_key, &format!("{unsigned}}}"), &record["signature"]);

        let mut envelope = lab.last_envelope();
        let signature = envelope["meta"].as_object_mut().unwrap().remove("signature").unwrap();
        envelope.sort_all_objects();
        assert_signed(public_key, &envelope.to_string(), &signature);
    }
}

#[tokio::test]
async fn a_record_says_who_what_and_why_but_holds_no_arguments() {
    let (lab, _upstream) = audited().await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let ran = client.call("up__get_item", json!({"path": "private"})).await.ran();
    let (record, envelope) = (&records(&lab)[0], &lab.core.envelopes.all()[0]);
    let expected = json!({
        "version": 2, "seq": 1, "agent": envelope["agent"], "mode": "enforce", "upstream": "up", "tool": "get_item",
        "verb": "read", "axes": envelope["axes"], "count": 1, "tier": "heuristic:read", "verdict": "allow",
        "rule": "test/allow", "decision_id": ran.meta("decision_id"), "nonce": ran.meta("gateway_correlation_id"),
    });
    expected.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&record[field], value, "{field}"));
    assert!(record["core_us"].as_u64() > Some(0) && record["upstream_us"].as_u64() > Some(0));
    assert!(!record.to_string().contains("private"));
}

#[tokio::test]
async fn every_kind_of_ending_is_recorded() {
    let (mut lab, upstream) = audited().await;
    let slow = lab.add_upstream("slow", Via::Http).await;
    lab.config["upstreams"][1]["call_timeout"] = 0.1.into();
    slow.intercept("tools/call");
    lab.map("up", "tools: {frobnicate: {verb: execute, confirm: sure}}");
    let calls = upstream.intercept("create_item");
    let (gateway, client) = lab.connect(Via::Stdio).await;
    let call = async |tool| drop(client.call(tool, json!({})).await);

    let _cancelled = client.begin(json!(1), "tools/call", json!({"name": "up__create_item"})).await;
    calls.first(|_| true).await;
    client.notify("notifications/cancelled", json!({"requestId": 1})).await;
    gateway.logs("outcome=cancelled").await;
    for tool in ["slow__get_item", "up__get_item", "up__missing", "up__frobnicate"] {
        call(tool).await;
    }
    upstream.answers("get_item", json!({"content": [], "isError": true}));
    call("up__get_item").await;
    upstream.on("get_item", async |exchange| exchange.fail(json!({"code": -1, "message": "no"})));
    call("up__get_item").await;
    upstream.on("get_item", async |exchange| exchange.break_off(1));
    call("up__get_item").await;
    for (verdict, obligations) in [("deny", &[][..]), ("require_approval", &[]), ("allow", &["odd"]), ("odd", &[])] {
        lab.core.decides(verdict, obligations);
        call("slow__get_item").await;
    }
    let expected = "cancelled timed_out completed unrouted guard_refused tool_error upstream_error unknown \
                    denied held obligation_refused core_unavailable";
    assert_eq!(column(&lab, "outcome"), Value::from_iter(expected.split(' ')));
    lab.run(&["audit", "verify", FILE]).await.exits(0);
}
