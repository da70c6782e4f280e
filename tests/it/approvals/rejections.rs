//! A rejection binds every gateway, though a new call would be allowed by now. A raised budget frees what it held.

use serde_json::json;

use super::reference::Reference;
use super::*;
use crate::bundled_core::served::eventually;

const REJECTED: &str = "reeflex_hold_rejected";

async fn read(client: &Client) -> Answer {
    client.call("up__get_item", json!({"id": 1})).await
}

#[tokio::test]
async fn on_the_bundled_core_it_binds_a_running_gateway_at_once() {
    for is_remote in [false, true] {
        let (mut lab, upstream) = Lab::on_bundled_core().await;
        lab.config["local_core"] = json!({"budgets": {"objects_touched": 1}});
        lab.write_config();
        let _core = is_remote.then(|| on_served_core(&mut lab));
        let (_other, other) = lab.connect(Via::Stdio).await;
        let (_gateway, client) = with_budget_spent(&mut lab, Via::Stdio).await;
        let held = read(&client).await.refused(HELD);
        lab.run(&["holds", "reject", held.meta("hold_id"), "--as", "approver", "--reason", "not that"]).await.exits(0);
        read(&other).await.refused(REJECTED).refused("not that");
        assert_eq!(upstream.calls().len(), 1);

        lab.run(&["holds", "withdraw", held.meta("hold_id"), "--as", "approver"]).await.exits(0).says("pending again");
        assert_eq!(read(&client).await.refused(STILL_HELD).meta("hold_id"), held.meta("hold_id"));
    }
}

#[tokio::test]
async fn on_reeflex_core_it_binds_running_and_new_gateways_whatever_the_history() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.env.insert("REEFLEX_MCP_TIMEOUT", "600".into());
    let (core, _server) = Reference::serve(&mut lab).await;
    let older = |number: usize| {
        let (created_ts, expires_ts) = (jiff::Timestamp::from_second(number as i64).unwrap(), "2999-01-01T00:00:00Z");
        json!({"id": number.to_string(), "status": "rejected", "envelope": {}, "created_ts": created_ts, "expires_ts": expires_ts})
    };
    core.lock().holds.extend((0..20_500).map(older));
    let ((_one, first), (_other, running)) = (lab.connect(Via::Stdio).await, lab.connect(Via::Stdio).await);
    core.lock().allows = true;
    create(&running).await.ran();
    core.lock().allows = false;
    let held = read(&first).await.refused(HELD);
    core.lock().allows = true;
    core.lock().set(held.meta("hold_id"), "rejected");
    let binds_at = std::time::Instant::now() + std::time::Duration::from_secs(2);

    let (_new, restarted) = lab.connect(Via::Stdio).await;
    read(&restarted).await.refused(REJECTED);
    eventually(async || std::time::Instant::now() > binds_at).await;
    read(&running).await.refused(REJECTED);
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn raising_a_budget_frees_the_calls_that_it_held_but_no_rejected_one() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = with_budget_spent(&mut lab, Via::Stdio).await;
    read(&client).await.refused(HELD);
    reject(&lab, &create(&client).await).await;
    bulk_delete(&client).await.refused(HELD);
    let (_restarted, unraised) = lab.connect(Via::Stdio).await;
    read(&unraised).await.refused(STILL_HELD);

    lab.config["local_core"] = json!({"budgets": {"objects_touched": 1000, "deletions": 1000}});
    lab.run(&["reload"]).await.exits(0);
    read(&client).await.ran();
    create(&client).await.refused(REJECTED);
    bulk_delete(&client).await.refused(STILL_HELD);
    assert_eq!(lab.run(&["holds", "list", "--json"]).await.json().as_array().unwrap().len(), 1);
    assert_eq!(upstream.calls().len(), 2);
}

#[tokio::test]
async fn all_pending_holds_can_be_rejected_and_only_an_unused_decision_withdrawn() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    hold_changes(&mut lab, &[]);
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let used = create(&client).await;
    let withdraw = async |held: &Answer| lab.run(&["holds", "withdraw", held.meta("hold_id")]).await;
    withdraw(&used).await.exits(1).says("no unused decision");
    approve(&lab, &used).await;
    withdraw(&used).await.exits(0);
    create(&client).await.refused(STILL_HELD);
    approve(&lab, &used).await;
    create(&client).await.ran();
    withdraw(&used).await.exits(1).says("consumed");

    tokio::join!(create(&client), bulk_delete(&client));
    lab.run(&["holds", "reject", "--all", "--reason", "not today"]).await.exits(0).says("Rejected 2 hold(s)");
    create(&client).await.refused("not today");
    bulk_delete(&client).await.refused("not today");
    assert_eq!(upstream.calls().len(), 1);
}
