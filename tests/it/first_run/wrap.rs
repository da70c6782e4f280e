//! `wrap`: one server, with no config file.

use serde_json::json;

use crate::support::{Client, Gateway, Hello, Lab, Upstream, Via};

async fn wrap(lab: &Lab, flags: &[&str], upstream: &Upstream) -> (Gateway, Client) {
    let mut command = lab.command(&[&["wrap"], flags, &["--"]].concat());
    command.args(upstream.command()).args(["--mode", "${NOT_SET"]);
    std::fs::remove_file(lab.scratch.project.join("reeflex-mcp.yaml")).unwrap();
    let mut gateway = Gateway::start(command, Via::Stdio);
    let client = gateway.client(Hello::default()).await;
    (gateway, client)
}

#[tokio::test]
async fn the_server_keeps_its_names_arguments_and_environment() {
    let (mut lab, upstream) = (Lab::new().await, Upstream::start(Via::Stdio).await);
    lab.env.extend([
        ("SERVER_KEY", "k".into()),
        ("REEFLEX_CORE_TOKEN", "hush".into()),
        ("REEFLEX_CORE_URL", lab.core.url.clone()),
    ]);
    lab.core.decides("deny", &[]);
    let (gateway, client) = wrap(&lab, &["--system", "shop", "--environment", "staging"], &upstream).await;
    gateway.logs("mode=observe").await;
    assert_eq!(client.tool_names().await, ["get_item", "create_item", "delete_items", "frobnicate"]);
    client.call("frobnicate", json!({})).await.ran();

    let envelope = lab.core.envelopes.first(|_| true).await;
    assert_eq!(
        (&envelope["action"]["ability"], &envelope["target"]["environment"]),
        (&json!("shop/frobnicate"), &json!("staging"))
    );
    let process = upstream.processes.first(|_| true).await;
    assert_eq!(process["args"], json!([upstream.address.to_string(), "--mode", "${NOT_SET"]));
    assert_eq!(process["env"]["SERVER_KEY"], "k");
    assert!(!process.to_string().contains("hush"));
}

#[tokio::test]
async fn on_the_bundled_core_an_approval_outlives_a_restart() {
    let (mut lab, upstream) = (Lab::new().await, Upstream::start(Via::Stdio).await);
    lab.env.insert("REEFLEX_MODE", "observe".into());
    let arguments = json!({"ids": (0..30).collect::<Vec<_>>()});
    let (first, client) = wrap(&lab, &["--mode", "enforce"], &upstream).await;
    first.logs("mode set by --mode").await;
    client.call("frobnicate", json!({})).await.refused("denied -- ");
    let held = client.call("delete_items", arguments.clone()).await.refused("held for approval");
    assert!(upstream.calls().is_empty());
    drop(first);

    lab.scratch.run(&["holds", "approve", held.meta("hold_id")]).exits(0);
    let (_second, client) = wrap(&lab, &["--mode", "enforce"], &upstream).await;
    client.call("delete_items", arguments).await.ran();
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn a_missing_program_is_named() {
    let lab = Lab::new().await;
    let mut gateway = Gateway::start(lab.command(&["wrap", "--", "no-such-server"]), Via::Stdio);
    assert_eq!(gateway.exit_code().await, Some(1));
    gateway.logs("cannot find the program 'no-such-server'").await;
    lab.run(&["wrap"]).await.exits(2);
}
