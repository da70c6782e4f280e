//! Newer commands, on the audit file that release 0.2.0 wrote. `0.2.0/audit/scenario.yaml` says what is in it.

use serde_json::json;

use super::stored_by_0_2_0;
use crate::support::{Lab, Via};

#[tokio::test]
async fn it_verifies_is_searched_and_can_be_continued() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    lab.config["audit"] = json!({"path": "audit.jsonl"});
    lab.scratch.write("audit.jsonl", stored_by_0_2_0("audit/audit.jsonl"));
    let verified = lab.run(&["audit", "verify", "--strict", "--json"]).await.exits(0).json();
    assert_eq!((&verified["records"], &verified["notes"][0]["kind"]), (&json!(7), &json!("old_format")));
    lab.run(&["audit", "search"]).await.exits(0).says("6 call(s)").says("approved by someone");
    assert_eq!(lab.run(&["audit", "report", "--json"]).await.exits(0).json()["calls"], 6);

    let (mut gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({})).await.ran();
    client.close().await;
    gateway.exit_code().await;
    lab.run(&["audit", "verify", "--strict"]).await.exits(0).says("9 record(s) from 2 process(es)");
    lab.scratch.write("audit.jsonl", lab.scratch.read("audit.jsonl").replacen("held", "completed", 1));
    lab.run(&["audit", "verify"]).await.exits(1).says("changed");
}
