//! `state_dir` ties a gateway to its commands, whatever variables each has.

use super::*;
use crate::approvals::{approve, bulk_delete};
use crate::support::Scratch;

#[tokio::test]
async fn commands_reach_a_gateway_that_lacks_the_shells_variables() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.config["state_dir"] = "state".into();
    let (gateway, client) = lab.connect(Via::Stdio).await;
    let held = bulk_delete(&client).await;
    lab.env.insert("XDG_DATA_HOME", lab.scratch.home.join("elsewhere").display().to_string());

    approve(&lab, &held).await;
    bulk_delete(&client).await.ran();
    assert_eq!(lab.run(&["status", "--json"]).await.json()["gateways"][0]["pid"], gateway.pid);
    lab.run(&["reload"]).await.exits(0);
    gateway.logs("reloaded").await;

    let broken = lab.scratch.write("broken.yaml", "mode: [\nstate_dir: state\n");
    let frozen = lab.run(&["freeze", "on", "--config", broken.to_str().unwrap()]).await.exits(0);
    assert!(!frozen.stdout.contains("no running gateway"));
    client.call("up__create_item", json!({})).await.refused("frozen");
    assert_eq!(upstream.calls().len(), 1);
    assert_eq!(lab.scratch.home.read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_command_names_a_database_that_no_gateway_uses() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    lab.config["state_dir"] = "state".into();
    let (_gateway, _client) = lab.connect(Via::Stdio).await;
    lab.env.insert("REEFLEX_MCP_STATE_DIR", "other".into());
    for command in [&["freeze", "on"][..], &["freeze", "on", "--json"], &["holds", "list"]] {
        lab.run(command).await.says("other/core.db, which no running gateway uses");
    }
}

#[tokio::test]
async fn a_freeze_for_a_config_that_does_not_exist_fails() {
    let (lab, _upstream) = Lab::on_bundled_core().await;
    lab.run(&["freeze", "on", "--config", "typo.yaml"]).await.exits(1).says("typo.yaml does not exist");
}

#[tokio::test]
async fn an_agent_cannot_change_the_rotations_of_a_record_with_another_name() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    (lab.config["audit"], lab.config["profile"]) = (json!({"path": "calls.jsonl"}), "workstation".into());
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for name in ["calls.jsonl", "calls.jsonl.20260101T120000.000Z"] {
        let path = lab.scratch.project.join(name);
        client.call("up__delete_items", json!({"path": path})).await.refused("protect-gateway");
    }
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn a_reload_cannot_move_it_and_an_agent_cannot_change_it() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    (lab.config["state_dir"], lab.config["profile"]) = ("state".into(), "workstation".into());
    let (gateway, client) = lab.connect(Via::Stdio).await;
    let path = lab.scratch.project.join("state/core.db");
    client.call("up__delete_items", json!({"path": path})).await.refused("protect-gateway");
    assert!(upstream.calls().is_empty());

    lab.config["state_dir"] = "moved".into();
    lab.write_config();
    gateway.signal("HUP").await;
    gateway.logs("state_dir cannot be changed by a reload").await;
    lab.config["state_dir"] = "${HOME}/state".into();
    lab.run(&["validate"]).await.exits(1).says("`state_dir` takes no variable");
}

#[test]
fn setup_writes_the_folder_in_use_and_bounds_the_record() {
    let scratch = Scratch::new();
    scratch.write(".mcp.json", json!({"mcpServers": {"notes": {"command": "./stand-in"}}}).to_string());
    let state = scratch.home.join("data #1/state");
    let variables = [("REEFLEX_CORE_URL", "local"), ("REEFLEX_MCP_STATE_DIR", state.to_str().unwrap())];
    scratch.run_with(&["setup", "--path", ".mcp.json", "--config", "own.yaml"], &variables).exits(0);
    let written: Value = serde_yaml::from_str(&scratch.read("own.yaml")).unwrap();
    assert_eq!(written["state_dir"], "~/data #1/state");
    assert_eq!([&written["audit"]["max_mb"], &written["audit"]["keep"]], [50, 5]);

    scratch.run(&["freeze", "on"]).exits(0);
    assert_eq!(scratch.run_with(&["freeze", "status", "--json"], &variables).json()["frozen"], true);
}
