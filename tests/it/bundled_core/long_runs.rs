//! Loops and long runs: what is charged, how many holds are kept, and how the database stays small.

use futures::{StreamExt, stream};
use serde_json::json;

use super::served::{Served, call, configure, eventually, risky, with};
use crate::support::{Database, Lab, Scratch, Via, tool};

const STATE: (&str, &str) = ("REEFLEX_MCP_STATE_DIR", "state");

/// PostgreSQL's `VACUUM` stands in for its autovacuum.
fn bytes_on_disk(scratch: &Scratch) -> u64 {
    match scratch.database("state") {
        Database::Sqlite(_) => {
            let files = ["state/core.db", "state/core.db-wal"].map(|name| scratch.project.join(name).metadata());
            files.into_iter().flatten().map(|file| file.len()).sum()
        }
        postgres => {
            postgres.execute("VACUUM holds");
            postgres.number("SELECT pg_total_relation_size('holds')") as u64
        }
    }
}

#[tokio::test]
async fn a_robots_loop_of_reads_is_held_on_the_default_budget_and_runs_once_only_changes_are_charged() {
    let (mut lab, robot) = Lab::with_upstream(Via::Http).await;
    robot.answers("tools/list", json!({"tools": [tool("act")]}));
    lab.entry()["target"]["system"] = "reflex-vla".into();
    lab.config["core"] = "local".into();
    lab.config["agent"] = json!({"session_id": "robot"});
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for frame in 0..200 {
        client.call("up__act", json!({"frame": frame})).await.ran();
    }
    client.call("up__act", json!({"frame": 200})).await.refused("objects_touched budget");
    assert_eq!(robot.calls().len(), 200);

    lab.config["local_core"] = json!({"charge": "changes"});
    lab.run(&["reload"]).await.exits(0).says("budgets no longer count reads");
    for frame in 200..450 {
        client.call("up__act", json!({"frame": frame})).await.ran();
    }
}

#[tokio::test]
async fn with_charge_changes_a_budget_counts_only_changes_that_run_and_holds_only_those_that_spend_it() {
    let scratch = Scratch::new();
    configure(&scratch, "{charge: changes, budgets: {deletions: 3, objects_touched: 10, external_sends: 1}}");
    let core = Served::core(&scratch, &[]);
    assert_eq!(core.rule(&call("read", 5000)).await, "read_only_internal");
    core.hold(&with(&risky(), "/magnitude/count", 5000)).await;
    assert_eq!(core.rule(&call("delete", 3)).await, "default_allow");
    assert!(core.decide(&call("delete", 1)).await["reason"].as_str().unwrap().contains("it frees at"));
    let outbound = |verb| with(&call(verb, 2), "/axes/externality", "outbound");
    assert_eq!(core.rule(&outbound("read")).await, "default_allow");
    assert_eq!(core.rule(&outbound("execute")).await, "cumulative_budget", "only a profile frees these");
    assert_eq!(core.rule(&call("update", 7)).await, "default_allow");
    assert_eq!(core.rule(&call("update", 1)).await, "cumulative_budget");
    assert_eq!(core.rule(&call("read", 1)).await, "read_only_internal");
}

#[tokio::test]
async fn charge_all_outranks_the_profile() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.config["profile"] = "workstation".into();
    lab.config["local_core"] = json!({"charge": "all", "budgets": {"objects_touched": 1}});
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({"id": 1})).await.ran();
    client.call("up__get_item", json!({"id": 2})).await.refused("objects_touched budget");
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn observed_reads_past_the_budget_leave_a_hundred_holds_for_all_agents_and_hide_no_real_one() {
    let scratch = Scratch::new();
    let cores = [Served::core(&scratch, &[STATE]), Served::core(&scratch, &[STATE])];
    let observe = async |number: usize| {
        let read = with(&with(&call("read", 1), "/context/mode", "observe"), "/agent/id", (number % 7).to_string());
        cores[number % 2].decide(&read).await["decision"] == "require_approval"
    };
    let would_be_held: Vec<bool> = stream::iter(0..5000).map(observe).buffer_unordered(8).collect().await;
    assert_eq!(would_be_held.iter().filter(|is_held| **is_held).count(), 4800);
    assert_eq!(scratch.database("state").number("SELECT count(*) FROM holds"), 100.0);
    let real = cores[0].hold(&risky()).await;
    scratch.run_with(&["holds", "list", "--json"], &[STATE]).exits(0).says(&real);
}

#[tokio::test]
async fn the_space_of_pruned_holds_is_given_back_with_no_further_call() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[STATE]);
    // Random, since PostgreSQL compresses.
    let frame = String::from_iter((0..2000).map(|_| format!("{:016x}", rand::random::<u64>())));
    let large = with(&risky(), "/params/arguments", json!({"frame": frame}));
    stream::iter(0..400).for_each_concurrent(4, async |_| drop(core.hold(&large).await)).await;
    assert!(bytes_on_disk(&scratch) > 12 << 20);
    let database = scratch.database("state");
    database.execute("UPDATE holds SET created = created - 200000, expires = expires - 200000");
    eventually(async || {
        core.decide(&with(&call("read", 1), "/agent/session_id", "within its budget")).await;
        database.number("SELECT count(*) FROM holds") < 400.0
    })
    .await;
    eventually(async || database.number("SELECT count(*) FROM holds") == 0.0 && bytes_on_disk(&scratch) < 2 << 20)
        .await;
}

/// The backlog is smaller than a million rows, which would take too long to write, and is pruned in the same way.
#[tokio::test]
async fn a_call_neither_counts_nor_drops_a_backlog_of_expired_charges_which_is_then_pruned() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[STATE]);
    assert_eq!(core.rule(&call("delete", 19)).await, "default_allow");
    let database = scratch.database("state");
    let name = if matches!(database, Database::Sqlite(_)) { "'delete'" } else { "'delete', 'delete'" };
    database.execute(&format!(
        "WITH RECURSIVE slices (slice) AS (SELECT 1 UNION ALL SELECT slice + 1 FROM slices WHERE slice < 8000)
         INSERT INTO charges SELECT 'session', slice, 'count_by_verb', {name}, 1 FROM slices"
    ));
    let expired = || database.number("SELECT count(*) FROM charges WHERE expires_ms <= 8000");
    // A trigger notes how many are left as the call commits.
    database.execute(match database {
        Database::Sqlite(_) => {
            "CREATE TABLE seen (expired INTEGER); CREATE TRIGGER note AFTER INSERT ON charges WHEN new.name = 'update'
             BEGIN INSERT INTO seen SELECT count(*) FROM charges WHERE expires_ms <= 8000; END"
        }
        Database::Postgres(_) => {
            "CREATE TABLE seen (expired bigint); CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
             'BEGIN INSERT INTO seen SELECT count(*) FROM charges WHERE expires_ms <= 8000; RETURN NULL; END';
             CREATE TRIGGER note AFTER INSERT ON charges FOR EACH ROW WHEN (new.name_key = 'update') EXECUTE FUNCTION note()"
        }
    });
    assert_eq!(core.rule(&call("update", 1)).await, "default_allow");
    assert!(database.number("SELECT min(expired) FROM seen") > 7000.0);
    assert_eq!(core.rule(&call("delete", 1)).await, "default_allow");
    assert_eq!(core.rule(&call("delete", 1)).await, "session_delete_budget");
    eventually(async || {
        core.decide(&with(&call("read", 1), "/agent/session_id", "other")).await;
        expired() < 8000.0
    })
    .await;
    eventually(async || expired() == 0.0).await;
    assert!(core.decide(&call("delete", 1)).await["reason"].as_str().unwrap().contains("exceeded: 22 "));
}
