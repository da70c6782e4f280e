//! No process that an upstream started outlives it.

use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;

use crate::support::{Lab, Upstream, Via, patiently};

/// Puts the upstream behind a launcher, whose other child ignores SIGTERM and the end of input.
/// That child holds the returned pipe open for as long as it lives.
async fn with_stubborn_grandchild() -> (Lab, Upstream, pipe::Receiver) {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let path = lab.scratch.project.join("lifeline");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    let script = r#"trap '' TERM; exec 3>lifeline; echo alive >&3; sleep 100 & "$@"; wait"#;
    let [program, address] = upstream.command();
    lab.entry()["command"] = json!(["sh", "-c", script, "launcher", program, address]);
    (lab, upstream, pipe::OpenOptions::new().open_receiver(path).unwrap())
}

async fn assert_gone(mut lifeline: pipe::Receiver) {
    let mut said = String::new();
    patiently(lifeline.read_to_string(&mut said)).await.unwrap();
    assert!(said.starts_with("alive"));
}

#[tokio::test]
async fn after_the_end_of_input() {
    let (lab, _upstream, lifeline) = with_stubborn_grandchild().await;
    let (mut gateway, client) = lab.connect(Via::Stdio).await;
    client.close().await;
    assert_eq!(gateway.exit_code().await, Some(0));
    assert_gone(lifeline).await;
}

#[tokio::test]
async fn after_a_signal() {
    for (front, signal) in [(Via::Stdio, "TERM"), (Via::Stdio, "INT"), (Via::Http, "TERM"), (Via::Http, "INT")] {
        let (lab, _upstream, lifeline) = with_stubborn_grandchild().await;
        let (mut gateway, _client) = lab.connect(front).await;
        gateway.signal(signal).await;
        gateway.exit_code().await;
        assert_gone(lifeline).await;
    }
}

#[tokio::test]
async fn after_a_reload() {
    let (mut lab, upstream, lifeline) = with_stubborn_grandchild().await;
    let (gateway, client) = lab.connect(Via::Stdio).await;
    *lab.entry() = upstream.entry("other");
    lab.write_config();
    gateway.signal("HUP").await;
    assert_gone(lifeline).await;
    client.call("other__get_item", json!({})).await.ran();
}

#[tokio::test]
async fn after_a_failed_boot() {
    let (mut lab, upstream, lifeline) = with_stubborn_grandchild().await;
    let failing = lab.add_upstream("failing", Via::Stdio).await;
    let hellos = failing.intercept("initialize");
    let mut gateway = lab.start(Via::Stdio);
    upstream.hears("tools/list").await;
    hellos.first(|_| true).await.break_off(1);
    assert_eq!(gateway.exit_code().await, Some(1));
    assert_gone(lifeline).await;
}
