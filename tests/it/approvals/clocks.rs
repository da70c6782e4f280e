//! Core's clock alone says when a hold expires, and a clock that is put back revives and prolongs nothing.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::reference::Reference;
use super::*;
use crate::bundled_core::served::eventually;

#[tokio::test]
async fn decisions_hold_on_a_core_whose_clock_differs_from_ours() {
    for (hours, is_behind_a_proxy) in [(-5, false), (5, false), (-5, true)] {
        let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
        let (core, _server) = Reference::serve(&mut lab).await;
        core.lock().clock_offset = SignedDuration::from_hours(hours);
        core.lock().is_behind_a_proxy = is_behind_a_proxy;
        let (gateway, client) = lab.connect(Via::Stdio).await;
        let [approved, rejected, _pending] =
            [bulk_delete(&client).await, create(&client).await, client.call("up__get_item", json!({})).await];
        gateway.logs("clock skew").await;
        let shown = lab.run(&["holds", "show", approved.meta("hold_id")]).await.says("pending").stdout;
        assert!(["3h 5", "4h 0m"].iter().any(|left| shown.contains(left)), "{shown}");
        core.lock().set(approved.meta("hold_id"), "approved");
        core.lock().set(rejected.meta("hold_id"), "rejected");
        core.lock().allows = true;

        let (_restarted, client) = lab.connect(Via::Stdio).await;
        create(&client).await.refused("reeflex_hold_rejected");
        bulk_delete(&client).await.ran();
        assert_eq!((&core.lock().holds[0]["status"], upstream.calls().len()), (&json!("consumed"), 1));
    }
}

#[tokio::test]
async fn a_rejection_ends_when_its_hold_expires_by_cores_clock() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let (core, _server) = Reference::serve(&mut lab).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let held = bulk_delete(&client).await;
    core.lock().set(held.meta("hold_id"), "rejected");
    bulk_delete(&client).await.refused("reeflex_hold_rejected");
    core.lock().clock_offset = SignedDuration::from_hours(5);
    bulk_delete(&client).await.refused(HELD);
}

/// To the bundled core, moving all that it has stored is the same as moving its clock the other way.
async fn move_clock(lab: &Lab, hours: i64) {
    let seconds = -3600 * hours;
    let statements = format!(
        "UPDATE holds SET created = created + {seconds}, expires = expires + {seconds}, first_created = first_created + {seconds};
         UPDATE charges SET expires_ms = expires_ms + CAST({seconds} AS bigint) * 1000"
    );
    database(lab).execute(&statements);
    // It looks at the dates once a second.
    let now = Timestamp::now().as_second();
    eventually(async || Timestamp::now().as_second() > now).await;
}

#[tokio::test]
async fn an_expired_approval_is_told_of_and_stays_expired_when_the_clock_comes_back() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    let (gateway, client) = lab.connect(Via::Stdio).await;
    let held = bulk_delete(&client).await;
    approve(&lab, &held).await;
    move_clock(&lab, 5).await;
    bulk_delete(&client)
        .await
        .refused(HELD)
        .refused(&format!("An earlier approval of this call (hold {}) expired", held.meta("hold_id")));
    drop(gateway);
    move_clock(&lab, -5).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    bulk_delete(&client).await.refused("held for approval");
    let named = json!({"name": "up__delete_items", "arguments": many(), "_meta": {"hold_id": held.meta("hold_id")}});
    client.request("tools/call", named).await.refused("held for approval");
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn a_rejection_outlives_a_clock_that_jumps_either_way_and_back() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    reject(&lab, &bulk_delete(&client).await).await;
    for hours in [5, -5] {
        move_clock(&lab, hours).await;
        client.call("up__get_item", json!({})).await;
        move_clock(&lab, -hours).await;
        bulk_delete(&client).await.refused("archive first");
    }
    assert!(upstream.calls().iter().all(|call| call["name"] == "get_item"));
}

#[tokio::test]
async fn what_a_fast_clock_wrote_lasts_no_longer_than_usual_from_now() {
    let (lab, _upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    approve(&lab, &bulk_delete(&client).await).await;
    move_clock(&lab, -8).await;
    create(&client).await.refused("deletions budget");
    let hours_left = |query| database(&lab).number(query) / 3600.0;
    assert!(hours_left("SELECT max(expires) - unixepoch() + 0.0 FROM holds") <= 4.0);
    assert!(hours_left("SELECT max(expires_ms) / 1000.0 - unixepoch() FROM charges") <= 1.002);
}
