//! What was judged is what is sent: bytes with one reading pass as they are, and others are rewritten to that reading.

use sha2::{Digest, Sha256};

use crate::support::{Lab, Via, on_each_transport};

on_each_transport!(the_upstream_gets_only_the_reading_that_was_judged, no_key_is_special);

/// The members of a call's params, the arguments that must be sent, and their canonical form.
const CALLS: [[&str; 3]; 7] = [
    [r#""arguments":{"b": 1.50, "a":"\u0041"}"#, r#"{"b": 1.50, "a":"\u0041"}"#, r#"{"a":"A","b":1.50}"#],
    [r#""arguments":{"p":"/etc","q":1,"p":"/tmp"}"#, r#"{"p":"/tmp","q":1}"#, r#"{"p":"/tmp","q":1}"#],
    [r#""arguments":{"a":[{"p":"/etc","\u0070":"/tmp"}]}"#, r#"{"a":[{"p":"/tmp"}]}"#, r#"{"a":[{"p":"/tmp"}]}"#],
    [r#""arguments":{"a":"\ud800x"}"#, r#"{"a":"\ufffdx"}"#, "{\"a\":\"\u{fffd}x\"}"],
    ["\"arguments\":{\"a\":\r1}", r#"{"a": 1}"#, r#"{"a":1}"#],
    [r#""arguments":{"p":"/etc"},"argument\u0073":{"p":"/tmp"}"#, r#"{"p":"/tmp"}"#, r#"{"p":"/tmp"}"#],
    [r#""Arguments":{"p":"/etc"},"Name":"delete_items","arguments":{}"#, "{}", "{}"],
];

fn call(id: usize, members: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"up__get_item",{members}}}}}"#)
}

async fn the_upstream_gets_only_the_reading_that_was_judged(front: Via) {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let (_gateway, client) = lab.connect(front).await;
    for (index, [members, sent, canonical]) in CALLS.into_iter().enumerate() {
        client.send_raw(call(index, members)).await;
        let line = upstream.lines.nth(index, |line| line.contains("tools/call")).await;
        assert!(line.contains(&format!(r#""arguments":{sent}"#)), "{line}");
        assert!(!line.contains("/etc") && !line.contains("delete_items"), "{line}");
        let digest = hex::encode(Sha256::digest(canonical));
        assert_eq!(lab.core.envelopes.all()[index]["target"]["arguments_sha256"], digest, "{members}");
    }
}

async fn no_key_is_special(front: Via) {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    if cfg!(feature = "local-core") {
        lab.config["core"] = "local".into();
    }
    let (_gateway, client) = lab.connect(front).await;
    for (index, key) in ["Number", "RawValue"].into_iter().enumerate() {
        let arguments =
            format!(r#"{{"a":{{"$serde_json::private::{key}":"5"}},"b":{{"$serde_json::private::{key}":"x"}}}}"#);
        // The test's own peers cannot read this call, so no answer comes.
        let (client, call) = (client.clone(), call(index, &format!(r#""arguments":{arguments}"#)));
        tokio::spawn(async move { client.send_raw(call).await });
        assert!(upstream.lines.nth(index, |line| line.contains("tools/call")).await.contains(&arguments));
    }
}
