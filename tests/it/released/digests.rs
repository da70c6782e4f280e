//! Digests that release 0.2.0 stored keep their meaning: an approval covers its call, and a pin its tool.

use serde_json::Value;

use crate::support::{Lab, Via, on_each_transport};

on_each_transport!(odd_calls_keep_their_digests);

/// Each row's digest, and the JSON that it is of.
fn rows(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split_once(' ').unwrap())
}

async fn odd_calls_keep_their_digests(front: Via) {
    let (lab, _upstream) = Lab::with_upstream(Via::Stdio).await;
    let (_gateway, client) = lab.connect(front).await;
    for (index, (digest, members)) in rows(include_str!("0.2.0/call_digests.txt")).enumerate() {
        let params = format!(r#"{{"name":"up__get_item",{members}}}"#);
        client.send_raw(format!(r#"{{"jsonrpc":"2.0","id":{index},"method":"tools/call","params":{params}}}"#)).await;
        let envelope = lab.core.envelopes.nth(index, |_| true).await;
        assert_eq!(envelope["target"]["arguments_sha256"], digest, "{members}");
    }
}

#[tokio::test]
async fn odd_definitions_keep_their_pins() {
    let table = include_str!("0.2.0/tool_pins.txt");
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    upstream.on("tools/list", move |list| async move {
        let tools = Vec::from_iter(rows(table).map(|(_, definition)| definition)).join(",");
        list.send_raw(format!(r#"{{"jsonrpc":"2.0","id":{},"result":{{"tools":[{tools}]}}}}"#, list.request["id"]));
    });
    lab.run(&["pin"]).await.exits(0);
    let lock: Value = serde_yaml::from_str(&lab.scratch.read("reeflex-mcp.lock")).unwrap();
    let pins = lock["upstreams"]["up"].as_object().unwrap();
    let valid = Vec::from_iter(rows(table).filter(|(digest, _)| *digest != "invalid"));
    for (digest, definition) in &valid {
        assert!(pins.values().any(|pin| pin["sha256"] == *digest), "{definition}");
    }
    assert_eq!(pins.len(), valid.len());
}
