//! A database that cannot be used: observe serves, enforce fails closed, and both go on once it is put right.

use serde_json::json;

use super::served::eventually;
use crate::support::{Answer, Client, Lab, Upstream, Via};

const NOT_A_DATABASE: &str = "some notes that are not a database, and that must not be lost\n";
/// A file that is in the way, the state folder, and the cause that is given.
const OBSTACLES: [(&str, &str, &str); 3] = [
    ("state/core.db", "state", "file is not a database"),
    ("state/core.db/note", "state", "unable to open database file"),
    ("state", "state/below", "os error"),
];

async fn obstructed(obstacle: &str, folder: &str) -> (Lab, Upstream) {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.scratch.write(obstacle, NOT_A_DATABASE.repeat(9));
    (lab.config["core"], lab.config["mode"]) = ("local".into(), "observe".into());
    lab.env.insert("REEFLEX_MCP_STATE_DIR", folder.into());
    (lab, upstream)
}

fn clear(lab: &Lab, obstacle: &str) {
    assert_eq!(lab.scratch.read(obstacle), NOT_A_DATABASE.repeat(9));
    std::fs::rename(lab.scratch.project.join("state"), lab.scratch.project.join("moved")).unwrap();
}

async fn read(client: &Client) -> Answer {
    client.call("up__get_item", json!({})).await
}

#[tokio::test]
async fn observe_serves_with_a_warning_and_decides_again_once_it_can() {
    for (obstacle, folder, cause) in OBSTACLES {
        let (lab, _upstream) = obstructed(obstacle, folder).await;
        let (gateway, client) = lab.connect(Via::Stdio).await;
        assert!(gateway.logs("WARN: no call can be decided").await.contains(cause));
        read(&client).await.ran();
        assert!(gateway.logs("was forwarded undecided").await.contains(cause));

        clear(&lab, obstacle);
        read(&client).await.ran();
        gateway.logs("observe: would-allow").await;
    }
}

#[tokio::test]
async fn enforce_does_not_start() {
    for (obstacle, folder, cause) in OBSTACLES {
        let (mut lab, _upstream) = obstructed(obstacle, folder).await;
        lab.config["mode"] = "enforce".into();
        lab.run(&[]).await.exits(1).says(cause);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_reload_to_enforce_takes_effect_and_refuses_every_call() {
    // With a changed budget the core is opened anew.
    for local_core in [json!({}), json!({"budgets": {"deletions": 5}})] {
        let (mut lab, upstream) = obstructed("state/core.db", "state").await;
        let (gateway, client) = lab.connect(Via::Stdio).await;
        (lab.config["mode"], lab.config["local_core"]) = ("enforce".into(), local_core);
        lab.write_config();
        gateway.signal("HUP").await;
        gateway.logs("reloaded: mode=enforce").await;
        read(&client).await.refused("failing closed").refused("file is not a database");
        assert!(upstream.calls().is_empty());

        clear(&lab, "state/core.db");
        read(&client).await.ran();
    }
}

#[tokio::test]
async fn a_database_that_is_damaged_while_in_use_fails_closed_and_its_replacement_is_used() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.env.insert("REEFLEX_MCP_STATE_DIR", "state".into());
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    read(&client).await.ran();
    let other = rusqlite::Connection::open(lab.scratch.project.join("state/core.db")).unwrap();
    other.execute_batch("DROP TABLE totals").unwrap();
    drop(other);
    read(&client).await.refused("failing closed");
    assert_eq!(upstream.calls().len(), 1);

    // Windows moves no file that is open, and the gateway closes it just after it answers.
    eventually(async || std::fs::rename(lab.scratch.project.join("state"), lab.scratch.project.join("moved")).is_ok())
        .await;
    read(&client).await.ran();
}
