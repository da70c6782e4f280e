//! What each variable does, what beats it, and what a bad value does.

use super::*;
use crate::support::{StandInCore, http_client};

#[tokio::test]
async fn a_bad_value_stops_the_boot_and_names_its_variable() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    for (name, value) in [
        ("REEFLEX_MODE", "enforced"),
        ("REEFLEX_CORE_URL", "core.test:8080"),
        ("REEFLEX_VERIFY_SSL", "maybe"),
        ("REEFLEX_MCP_TIMEOUT", "0"),
        ("REEFLEX_MCP_TRANSPORT", "sse"),
        ("REEFLEX_MCP_PORT", "65536"),
        ("REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT", "nan"),
        ("REEFLEX_MCP_CALL_TIMEOUT", "-1"),
        ("REEFLEX_MCP_CORE_CONCURRENCY", "0"),
    ] {
        lab.env = [(name, value.into())].into();
        lab.run(&[]).await.exits(1).says(&format!("{name}: "));
    }
    for name in ["REEFLEX_MCP_CONFIG", "REEFLEX_MCP_MAPPINGS_DIR"] {
        lab.env = [(name, "not-there".into())].into();
        lab.run(&[]).await.exits(1).says("not-there");
    }
    assert!(upstream.processes.all().is_empty());
}

#[tokio::test]
async fn the_boot_line_says_what_chose_the_mode() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    lab.config.as_object_mut().unwrap().remove("mode");
    lab.run(&[]).await.says("mode=observe").says("set by the default");
    lab.config["mode"] = "enforce".into();
    lab.env.insert("REEFLEX_MODE", " ".into());
    lab.run(&[]).await.says("mode=enforce").says("set by the config file");
    lab.env.extend([("REEFLEX_MODE", "OBSERVE".into()), ("REEFLEX_VERIFY_SSL", "Off".into())]);
    lab.run(&[]).await.says("mode=observe").says("set by REEFLEX_MODE").says("REEFLEX_VERIFY_SSL is off");
}

#[tokio::test]
async fn variables_beat_the_file() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let other_core = StandInCore::start().await;
    lab.map("up", "tools: {get_item: {verb: update}}");
    lab.scratch.write("elsewhere/up.yaml", "tools: {get_item: {verb: emit}}");
    lab.env.extend([
        ("REEFLEX_CORE_URL", other_core.url.clone()),
        ("REEFLEX_CORE_TOKEN", "for-core".into()),
        ("REEFLEX_MCP_MAPPINGS_DIR", "elsewhere".into()),
    ]);
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({})).await.ran();
    assert_eq!(other_core.envelopes.all()[0]["action"]["verb"], "emit");
    assert!(other_core.requests.all().iter().all(|head| head.headers["authorization"] == "Bearer for-core"));
    assert!(lab.core.requests.all().is_empty());
}

#[tokio::test]
async fn flags_beat_variables() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    lab.env.extend([
        ("REEFLEX_MCP_CONFIG", "not-there".into()),
        ("REEFLEX_MCP_TRANSPORT", "stdio".into()),
        ("REEFLEX_MCP_HOST", "not a host".into()),
        ("REEFLEX_MCP_PORT", taken.local_addr().unwrap().port().to_string()),
        ("REEFLEX_MCP_ADMIN_TOKEN", "admin".into()),
    ]);
    let flags = "--config reeflex-mcp.yaml --transport streamable-http --host 127.0.0.1 --port 0";
    let gateway = Gateway::start(lab.command(&flags.split(' ').collect::<Vec<_>>()), Via::Stdio);
    let reload = gateway.url("/admin/reload").await;
    for (token, status) in [("wrong", 401), ("admin", 200)] {
        assert_eq!(http_client().post(&reload).bearer_auth(token).send().await.unwrap().status(), status);
    }

    let port = taken.local_addr().unwrap().port().to_string();
    lab.env.extend([("REEFLEX_MCP_HOST", "127.0.0.1".into()), ("REEFLEX_MCP_TRANSPORT", "streamable-http".into())]);
    let refused = lab.run(&["--config", "reeflex-mcp.yaml"]).await.says(&format!("127.0.0.1:{port}"));
    assert_ne!(refused.code, Some(0));
}

#[tokio::test]
async fn each_time_out_ends_its_own_wait() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.entry().as_object_mut().unwrap().remove("call_timeout");
    let _calls = upstream.intercept("get_item");
    // The upstream's own connect_timeout stands.
    lab.env =
        [("REEFLEX_MCP_CALL_TIMEOUT", "0.2".into()), ("REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT", "1e-6".into())].into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({})).await.refused("timed out after 0.2");

    lab.core.answers(|_| std::future::pending::<()>());
    lab.env = [("REEFLEX_MCP_TIMEOUT", "0.3".into())].into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({})).await.refused("timed out after 0.3s (REEFLEX_MCP_TIMEOUT)");

    lab.entry().as_object_mut().unwrap().remove("connect_timeout");
    let _greetings = upstream.intercept("initialize");
    lab.env = [("REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT", "0.4".into())].into();
    let mut gateway = lab.start(Via::Stdio);
    assert!(gateway.logs("refusing to boot").await.contains("0.4"));
    assert_eq!(gateway.exit_code().await, Some(1));
}
