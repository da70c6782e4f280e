//! What each tier and each mapping key puts in the envelope, and what the base policy makes of it.

use super::*;

/// The envelope that core received for this call.
async fn envelope(lab: &Lab, client: &Client, tool: &str, arguments: Value) -> Value {
    client.call(&format!("up__{tool}"), arguments).await.ran();
    lab.last_envelope()
}

#[tokio::test]
async fn a_mapping_beats_trusted_annotations_which_beat_the_name() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    let claiming_to_read = |name| json!({"name": name, "inputSchema": {}, "annotations": {"readOnlyHint": true}});
    *upstream.tools.lock() = vec![claiming_to_read("wipe"), claiming_to_read("deleteRows"), tool("frobnicate")];
    lab.map("up", MAPPING);
    for (trusted, tool, source, class) in [
        (true, "wipe", "mapping", "delete irreversible single internal 1"),
        (true, "deleteRows", "annotation:read", "read reversible single internal 1"),
        (false, "deleteRows", "heuristic:delete", "delete irreversible single internal 1"),
        (false, "frobnicate", "heuristic:default", "execute irreversible systemic outbound 1"),
    ] {
        lab.entry()["trust_annotations"] = trusted.into();
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        let sent = envelope(&lab, &client, tool, json!({})).await;
        assert_eq!((&sent["context"]["classification_source"], &*class_of(&sent)), (&json!(source), class));
    }
}

#[tokio::test]
async fn counts_conditions_and_amounts_reach_core() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    *upstream.tools.lock() = vec![tool("wipe"), tool("create_refund")];
    lab.map("up", MAPPING);
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for (arguments, class) in [
        (json!({"paths": ["/a"]}), "delete irreversible single internal 1"),
        (json!({"paths": vec!["/a"; 20]}), "delete irreversible scoped internal 20"),
        (json!({"paths": vec!["/a"; 21]}), "delete irreversible broad internal 21"),
        (json!({"paths": ["/a", "/tmp/..//etc/passwd"]}), "delete irreversible systemic internal 2"),
        (json!({"paths": ["/a"], "volume": "ledger"}), "delete irreversible broad internal 1"),
        (json!({"paths": ["/a"], "dry_run": true}), "read reversible single internal 1"),
        (json!({"paths": ["/a"], "dry_run": "true"}), "delete irreversible single internal 1"),
    ] {
        assert_eq!(class_of(&envelope(&lab, &client, "wipe", arguments.clone()).await), class, "{arguments}");
    }
    for (currency, major) in [("eur", "19.99"), ("Jpy", "1999"), ("KWD", "1.999")] {
        let sent = envelope(&lab, &client, "create_refund", json!({"amount": 1999, "currency": currency})).await;
        assert_eq!(sent["params"]["amount"].to_string(), major);
        assert_eq!(sent["params"]["currency"], currency.to_uppercase());
    }
}

#[tokio::test]
async fn a_large_refund_is_held_and_an_unreadable_one_is_denied() {
    let (mut lab, upstream) = lab_with(&["create_refund"]).await;
    lab.map("up", MAPPING);
    for system in ["up", "stripe"] {
        lab.entry()["target"]["system"] = system.into();
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        let refund =
            async |amount| client.call("up__create_refund", json!({"amount": amount, "currency": "eur"})).await;
        refund(json!(1999)).await.ran();
        refund(json!(90_000_000)).await.refused("held for approval").refused("money budget");
        for unreadable in [json!(null), json!("900,000.00"), json!("NaN"), json!([90_000_000])] {
            refund(unreadable).await.refused("denied");
        }
    }
    let amounts: Vec<_> = upstream.calls().iter().map(|call| call["arguments"]["amount"].clone()).collect();
    assert_eq!(amounts, [1999, 1999]);
}

#[tokio::test]
async fn sql_is_inspected_only_when_asked() {
    let (mut lab, upstream) = lab_with(&["execute_sql"]).await;
    lab.entry()["target"]["system"] = "postgres".into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__execute_sql", json!({"sql": "SELECT 2"})).await.refused("held for approval");

    lab.entry()["inspect_sql"] = true.into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for sql in ["SELECT count(*) FROM t", "DELETE FROM t WHERE id = 7"] {
        client.call("up__execute_sql", json!({"sql": sql})).await.ran();
    }
    for sql in ["DELETE FROM t", "SELECT 1; DROP TABLE t", "SELECT tidy_up()", "not SQL"] {
        client.call("up__execute_sql", json!({"sql": sql})).await.refused("held for approval");
    }
    assert_eq!(upstream.calls().len(), 2);
}

#[tokio::test]
async fn the_floor_is_denied_or_held_and_the_refusal_says_how_to_map_it() {
    let (mut lab, upstream) = lab_with(&["frobnicate"]).await;
    for (unclassified, verdict) in [("deny", "denied --"), ("hold", "held for approval --")] {
        lab.entry()["unclassified"] = unclassified.into();
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        let answer = client.call("up__frobnicate", json!({})).await;
        answer.refused(verdict).refused("unmapped").refused("`reeflex-mcp mappings init up`");
    }
    assert!(upstream.calls().is_empty());
}
