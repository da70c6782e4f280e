//! The migration of the database that release 0.2.0 wrote. `0.2.0/database/scenario.yaml` says what is in it.

use serde_json::json;

use super::stored_by_0_2_0;
use crate::support::{Lab, Scratch, Via};

#[tokio::test]
async fn two_gateways_can_migrate_it_at_once_and_each_hold_keeps_its_fate() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.scratch.write("state/core.db", stored_by_0_2_0("database/core.db"));
    let url = std::mem::replace(&mut lab.entry()["url"], "${UP_URL}".into());
    lab.env.extend([("UP_URL", url.as_str().unwrap().into()), ("REEFLEX_MCP_STATE_DIR", "state".into())]);
    lab.config["core"] = "local".into();
    lab.config["agent"] = json!({"id": "agent:released", "session_id": "released"});
    let ((_gateway, client), _at_the_same_time) = tokio::join!(lab.connect(Via::Stdio), lab.connect(Via::Stdio));
    let delete = async |number| client.call("up__delete_items", json!({"ids": vec![number; 25]})).await;

    delete(1).await.refused("frozen by operator");
    lab.run(&["freeze", "off"]).await.exits(0);
    let pending = delete(0).await.refused("still held for approval");
    delete(1).await.ran();
    delete(2).await.refused("rejected by human:ada").refused("archive first");
    delete(3).await.refused("reeflex-mcp: held for approval");
    client.call("up__get_item", json!({})).await.refused("deletions budget is exceeded: 175 ");
    lab.run(&["holds", "approve", pending.meta("hold_id")]).await.exits(0);
    delete(0).await.ran();
    assert_eq!(upstream.calls().len(), 2);
}

#[test]
fn one_that_observe_mode_has_filled_keeps_every_hold_and_leaves_few_pending() {
    let scratch = Scratch::new();
    scratch.write("state/core.db", stored_by_0_2_0("database/core.db"));
    let database = scratch.database("state");
    database.execute(
        "WITH RECURSIVE calls (number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM calls WHERE number < 4800)
         INSERT INTO holds (id, status, created, expires, rule_id, envelope_hash, envelope)
         SELECT 'observed' || number, 'pending', created, expires, rule_id, envelope_hash,
             json_set(envelope, '$.context.mode', 'observe', '$.params.arguments', hex(zeroblob(1000)))
         FROM calls, holds WHERE position = 1",
    );
    database.execute("UPDATE holds SET created = unixepoch(), expires = unixepoch() + 3600");
    scratch.run_with(&["holds", "list"], &[("REEFLEX_MCP_STATE_DIR", "state")]).exits(0);
    assert_eq!(database.number("SELECT count(*) FROM holds"), 4804.0);
    assert_eq!(database.number("SELECT count(*) FROM holds WHERE owner = 'observed' AND NOT lapsed"), 100.0);
    assert_eq!(database.number("SELECT count(*) FROM holds WHERE id NOT LIKE 'observed%' AND lapsed"), 0.0);
    assert_eq!(database.number("SELECT * FROM pragma_auto_vacuum"), 2.0, "it can shrink again");
}
