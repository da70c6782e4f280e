//! A token in free text reaches its upstream, and nobody else.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{Lab, Via, tool};

/// Any part of it that is left is enough to fail a test.
const RANDOM: &str = "Zq7";

fn token() -> String {
    format!("ghp_{}", RANDOM.repeat(12))
}

#[tokio::test]
async fn a_token_in_free_text_reaches_only_the_upstream() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.config["audit"] = json!({"path": "audit.jsonl"});
    lab.core.decides("allow", &["audit:full"]);
    let (mut gateway, client) = lab.connect(Via::Stdio).await;
    let arguments = json!({
        "body": [{token(): format!("psql postgres://ada:{RANDOM}@db; echo {};rm -rf ~", token())}],
        "path": format!("{}/{}", "a".repeat(240), token()),
    });
    client.call("up__create_item", arguments.clone()).await.ran();
    let unknown = client.call(&format!("{} {}", "a".repeat(240), token()), json!({})).await.refused("ghp_***");
    let calls = upstream.intercept("get_item");
    let crash = async {
        let call = calls.first(|_| true).await;
        call.print_to_stderr(&format!("bad credentials {}", token()));
        gateway.logs("bad credentials ghp_***").await;
        call.break_off(1);
    };
    let (failed, ()) = tokio::join!(client.call("up__get_item", json!({})), crash);
    client.close().await;
    gateway.exit_code().await;

    assert_eq!(upstream.calls()[0]["arguments"], arguments);
    let envelope = lab.core.envelopes.all().remove(0);
    let shown = json!([{"ghp_***": "psql postgres://ada:***@db; echo ghp_***;rm -rf ~"}]);
    assert_eq!(
        (&envelope["params"]["arguments"]["body"], &envelope["params"]["arguments_masked"]),
        (&shown, &json!(true))
    );
    assert_eq!(envelope["target"]["arguments_sha256"], hex::encode(Sha256::digest(arguments.to_string())));
    let explained = lab.run(&["explain", "up__create_item", "--args", &arguments.to_string()]).await.exits(0).stdout;
    let (log, audit) = (gateway.log.all().concat(), lab.scratch.read("audit.jsonl"));
    for seen in [&envelope.to_string(), unknown.text(), failed.text(), &log, &audit, &explained] {
        assert!(!seen.contains(RANDOM), "{seen}");
    }
}

#[tokio::test]
async fn an_approver_sees_the_command_and_not_the_token() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    upstream.tools.lock().push(tool("run"));
    let axes = "{reversibility: irreversible, blast_radius: broad, externality: internal}";
    lab.map("up", &format!("tools: {{run: {{verb: execute, axes: {axes}, shell: {{from_arg: pass}}}}}}"));
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let line = format!("T={} reboot\n-----BEGIN PRIVATE KEY-----\nrm -rf /srv\n-----END PRIVATE KEY-----", token());
    let held = client.call("up__run", json!({"pass": line})).await.refused("held for approval");
    let id = held.text().split_once("hold_id=").unwrap().1.split(' ').next().unwrap();
    let shown = lab.run(&["holds", "show", id]).await.exits(0).says("T=ghp_*** reboot").says("rm -rf /srv");
    assert!(!shown.stdout.contains(RANDOM) && upstream.calls().is_empty());
}
