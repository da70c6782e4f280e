//! What an agent is told when it repeats a held call.

use futures::future::join_all;
use serde_json::json;

use super::{HELD, STILL_HELD, all_holds, approve, bulk_delete, create, reject, with_budget_spent};
use crate::bundled_core::served::eventually;
use crate::support::{Answer, Lab, Via};

fn one_hold_id(answers: &[Answer]) -> &str {
    let id = answers[0].meta("hold_id");
    assert!(answers.iter().all(|answer| answer.meta("hold_id") == id), "{answers:#?}");
    id
}

#[tokio::test]
async fn ten_identical_calls_make_one_hold() {
    let (lab, _upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = lab.connect(Via::Http).await;
    one_hold_id(&join_all((0..10).map(|_| bulk_delete(&client))).await);
    assert_eq!(all_holds(&lab).await.len(), 1);
}

#[tokio::test]
async fn ten_identical_calls_that_cross_a_budget_make_one_hold() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = with_budget_spent(&mut lab, Via::Stdio).await;
    one_hold_id(&join_all((0..10).map(|_| create(&client))).await);
    one_hold_id(&join_all((0..10).map(|_| client.call("up__get_item", json!({})))).await);
    assert_eq!(all_holds(&lab).await.len(), 2);
}

#[tokio::test]
async fn a_budget_hold_says_so_and_what_the_operator_can_change() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = with_budget_spent(&mut lab, Via::Stdio).await;
    let read = async || client.call("up__get_item", json!({})).await;
    let held = read().await.refused(HELD).refused("objects_touched").refused("local_core.budgets");
    read().await.refused(STILL_HELD).refused("caused by a budget");
    approve(&lab, &held).await;
    read().await.ran();
}

#[tokio::test]
async fn a_rejection_stands_and_gives_the_approvers_reason() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    reject(&lab, &bulk_delete(&client).await).await;
    for _ in 0..2 {
        bulk_delete(&client).await.refused("denied -- reeflex_hold_rejected").refused("ada").refused("archive first");
    }
    assert_eq!((all_holds(&lab).await.len(), upstream.calls().len()), (1, 0));
}

#[tokio::test]
async fn an_expired_hold_leads_to_a_new_decision() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.env.insert("REEFLEX_HOLD_TTL_SECONDS", "1".into());
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let first = bulk_delete(&client).await;
    let expires: jiff::Timestamp = first.meta("expires_ts").parse().unwrap();
    eventually(async || jiff::Timestamp::now() > expires).await;
    assert_ne!(bulk_delete(&client).await.refused(HELD).meta("hold_id"), first.meta("hold_id"));
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn an_approved_retry_keeps_the_obligations_of_its_hold_on_each_replica_that_was_told() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    let decision =
        json!({"decision": "require_approval", "rule": "team/ask", "reason": "", "obligations": ["redact:pii"]});
    lab.scratch.write("policy/ask.rego", format!("package reeflex.policy\ndecision := {decision}\n"));
    lab.config["local_core"] = json!({"policy_dir": "policy"});
    let ((_one, first), (_other, second)) = (lab.connect(Via::Stdio).await, lab.connect(Via::Stdio).await);
    for (number, retrier) in [&first, &second].into_iter().enumerate() {
        let arguments = json!({"to": "ada@example.com", "n": number});
        // A write waits for the scan at start, which might otherwise find the hold below.
        create(retrier).await;
        let held = first.call("up__get_item", arguments.clone()).await.refused(HELD);
        approve(&lab, &held).await;
        let ran = retrier.call("up__get_item", arguments).await.ran();
        assert!(ran.text().contains("[REDACTED:email]"), "{}", ran.text());
    }
}
