//! The audit file is private, can be shared and rotated, and survives its writer.

use std::os::unix::fs::PermissionsExt;

use futures::future::join_all;
use serde_json::json;

use super::{FILE, audited, column, records};
use crate::support::Via;

#[tokio::test]
async fn two_gateways_share_one_private_file() {
    let (lab, _upstream) = audited().await;
    lab.core.decides("allow", &["audit:full"]);
    let ((_one, first), (_other, second)) = (lab.connect(Via::Stdio).await, lab.connect(Via::Http).await);
    let clients = [&first, &second].repeat(15);
    join_all(clients.iter().map(|client| client.call("up__get_item", json!({"text": "x".repeat(10_000)})))).await;
    let verified = lab.run(&["audit", "verify", FILE, "--json"]).await.exits(0).json();
    assert_eq!([&verified["records"], &verified["processes"], &verified["notes"]], [&json!(60), &json!(2), &json!([])]);
    assert_eq!(lab.scratch.project.join(FILE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn sighup_continues_the_sequence_in_a_new_file_even_if_the_config_is_broken() {
    let (lab, _upstream) = audited().await;
    let (gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({})).await.ran();
    std::fs::rename(lab.scratch.project.join(FILE), lab.scratch.project.join("old.jsonl")).unwrap();
    lab.scratch.write("reeflex-mcp.yaml", "mdoe: enforce");
    gateway.signal("HUP").await;
    gateway.logs("reload failed").await;
    client.call("up__get_item", json!({})).await.ran();
    assert_eq!(column(&lab, "seq"), json!([2]));
    assert_eq!(lab.run(&["audit", "verify", "old.jsonl", FILE, "--json"]).await.exits(0).json()["records"], 2);
}

#[tokio::test]
async fn a_call_in_flight_at_shutdown_is_recorded() {
    let (lab, upstream) = audited().await;
    let calls = upstream.intercept("get_item");
    let (mut gateway, client) = lab.connect(Via::Http).await;
    let _answer = client.begin(json!(1), "tools/call", json!({"name": "up__get_item"})).await;
    let call = calls.first(|_| true).await;
    gateway.signal("TERM").await;
    gateway.logs("stopping").await;
    call.answer_as_usual();
    assert_eq!(gateway.exit_code().await, Some(0));
    assert_eq!(records(&lab)[0]["outcome"], "completed");
}

#[tokio::test]
async fn a_torn_line_swallows_no_later_record() {
    let (lab, _upstream) = audited().await;
    lab.scratch.write(FILE, r#"{"version":1,"time":"20"#);
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({})).await.ran();
    let verified = lab.run(&["audit", "verify", FILE, "--json"]).await.exits(0).json();
    assert_eq!((&verified["records"], &verified["notes"][0]["kind"]), (&json!(1), &json!("torn")));
}
