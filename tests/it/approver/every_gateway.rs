//! The approving commands reach every gateway of this user with no flags, and `freeze on` whatever state they are in.

use serde_json::json;

use crate::approvals::{HELD, bulk_delete};
use crate::support::{Answer, Client, Gateway, Hello, Lab, Upstream, Via};

/// Two clients, each with a config of its own and a running gateway. The second has its own state folder too.
async fn two_clients() -> (Lab, Upstream, Vec<(Gateway, Client)>) {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.config["local_core"] = json!({"budgets": {"deletions": 1000}});
    let mut running = Vec::new();
    for (name, file) in [("one", ".mcp.json"), ("two", ".cursor/mcp.json")] {
        let config = lab.scratch.write(format!("{name}/gateway.yaml"), lab.config.to_string());
        let args = ["--config", config.to_str().unwrap()];
        let env = Vec::from_iter((name == "two").then(|| ("REEFLEX_MCP_STATE_DIR", lab.scratch.project.join("state"))));
        let entry = json!({"command": "reeflex-mcp", "args": args, "env": std::collections::HashMap::<_, _>::from_iter(env.clone())});
        lab.scratch.write(file, json!({"mcpServers": {"reeflex-mcp": entry}}).to_string());
        let mut command = tokio::process::Command::from(lab.scratch.command(&args));
        command.envs(env);
        let mut gateway = Gateway::start(command, Via::Stdio);
        let client = gateway.client(Hello::default()).await;
        running.push((gateway, client));
    }
    (lab, upstream, running)
}

async fn create(client: &Client) -> Answer {
    client.call("up__create_item", json!({})).await
}

#[tokio::test]
async fn holds_of_several_clients_are_listed_shown_and_decided() {
    let (lab, upstream, running) = two_clients().await;
    for (_, client) in &running {
        let held = bulk_delete(client).await.refused(HELD);
        lab.scratch.run(&["holds", "list"]).exits(0).says(held.meta("hold_id"));
        lab.scratch.run(&["holds", "show", &held.meta("hold_id")[..8]]).exits(0);
        lab.scratch.run(&["holds", "approve", held.meta("hold_id")]).exits(0);
        bulk_delete(client).await.ran();
    }
    assert_eq!(upstream.calls().len(), 2);
}

#[tokio::test]
async fn a_freeze_reaches_them_all_past_a_typo_a_lock_or_a_deleted_folder() {
    for obstacle in ["typo", "lock", "deleted folder"] {
        let (lab, upstream, running) = two_clients().await;
        let (state, mut _lock) = (lab.scratch.project.join("state"), None);
        match obstacle {
            "typo" => {
                drop(["one", "two"].map(|name| lab.scratch.write(format!("{name}/gateway.yaml"), "mode: [enforce")))
            }
            // As a gateway leaves it that is suspended in the middle of a decision.
            "lock" => _lock
                .insert(rusqlite::Connection::open(state.join("core.db")).unwrap())
                .execute_batch("BEGIN IMMEDIATE")
                .unwrap(),
            _ => std::fs::remove_dir_all(&state).unwrap(),
        }
        lab.scratch.run(&["freeze", "on"]).exits(0).says("Freeze is on");
        for (_, client) in &running {
            create(client).await.refused("frozen by operator");
        }
        assert!(upstream.calls().is_empty());
        _lock = None;
        lab.scratch.run(&["freeze", "off"]).exits(0);
        create(&running[1].1).await.ran();
    }
}

#[tokio::test]
async fn a_gateway_whose_folder_was_deleted_shares_the_new_database() {
    let (lab, _upstream, running) = two_clients().await;
    std::fs::remove_dir_all(lab.scratch.project.join("state")).unwrap();
    let held = bulk_delete(&running[1].1).await.refused(HELD);
    lab.scratch.run(&["holds", "approve", held.meta("hold_id")]).exits(0);
    bulk_delete(&running[1].1).await.ran();
}

#[tokio::test]
async fn a_freeze_that_a_running_gateway_does_not_obey_is_not_reported() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    lab.env.insert("REEFLEX_CORE_URL", lab.core.url.clone());
    let (remote, _client) = lab.connect(Via::Stdio).await;
    let refused = lab.scratch.run(&["freeze", "on"]).exits(1).says(&format!("does not stop gateway {}", remote.pid));
    assert!(!refused.stdout.contains("Freeze is on"));
    drop(remote);

    lab.env = [("REEFLEX_MODE", "observe".into())].into();
    let _observing = lab.connect(Via::Stdio).await;
    lab.scratch.run(&["freeze", "on"]).says("is in observe mode, so it stops nothing");
}
