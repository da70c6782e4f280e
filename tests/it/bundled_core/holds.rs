//! What an approval covers, who may give it, and how holds are listed.

use serde_json::{Value, json};

use super::served::{APPROVER_TOKEN, GATEWAY_TOKEN, Served, eventually, resolution, risky, with};
use crate::support::Scratch;

#[tokio::test]
async fn an_approval_covers_one_call_by_one_agent_once() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[]);
    let envelope = with(&with(&risky(), "/params/amount", 10), "/params/currency", "EUR");
    let id = core.hold(&envelope).await;
    core.resolve(&id, "approve").await;
    for (pointer, value, why) in [
        ("/target/arguments_sha256", json!("b"), "envelope_mismatch"),
        ("/target/upstream", json!("other"), "envelope_mismatch"),
        ("/action/ability", json!("shop/customers"), "envelope_mismatch"),
        ("/magnitude/count", json!(2), "envelope_mismatch"),
        ("/params/amount", json!(10.5), "envelope_mismatch"),
        ("/params/currency", json!("GBP"), "envelope_mismatch"),
        ("/agent/id", json!("agent:other"), "actor_mismatch"),
        ("/agent/on_behalf_of", json!("team:web"), "actor_mismatch"),
        ("/agent/id", json!("approver"), "actor_is_approver"),
    ] {
        assert_eq!(core.retry(&with(&envelope, pointer, value), &id).await, format!("reeflex_hold_{why}"), "{pointer}");
    }
    let same = with(&with(&envelope, "/agent/session_id", "restarted"), "/params/amount", 10.0);
    assert_eq!(core.retry(&same, &id).await, "allow");
    assert_eq!(core.retry(&same, &id).await, "reeflex_hold_consumed");
}

#[tokio::test]
async fn a_hold_from_observe_mode_cannot_be_spent() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[]);
    let id = core.hold(&with(&risky(), "/context/mode", "observe")).await;
    core.resolve(&id, "approve").await;
    assert_eq!(core.retry(&risky(), &id).await, "reeflex_hold_envelope_mismatch");
}

#[tokio::test]
async fn an_expired_hold_can_be_neither_resolved_nor_spent() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[("REEFLEX_HOLD_TTL_SECONDS", "5")]);
    let approved = core.hold(&risky()).await;
    core.resolve(&approved, "approve").await;
    let waiting = core.hold(&risky()).await;
    eventually(async || core.get("/v1/holds?status=pending").await["count"] == 0).await;
    assert_eq!(core.get("/v1/holds?status=expired").await["items"][0]["id"], waiting);
    assert_eq!(core.post(&format!("/v1/holds/{waiting}/resolve"), APPROVER_TOKEN, &resolution("approve")).await.0, 409);
    assert_eq!(core.retry(&risky(), &approved).await, "reeflex_hold_expired");
}

#[tokio::test]
async fn neither_the_gateway_nor_the_caller_can_approve() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[]);
    for (on_behalf_of, token, error) in [
        ("team:web", GATEWAY_TOKEN, "principal_not_verified"),
        ("user:Approver", APPROVER_TOKEN, "actor_is_approver"),
        (" ａpp\u{200b}rover", APPROVER_TOKEN, "actor_is_approver"),
    ] {
        let envelope = with(&risky(), "/agent/on_behalf_of", on_behalf_of);
        let id = core.hold(&envelope).await;
        let (status, refusal) = core.post(&format!("/v1/holds/{id}/resolve"), token, &resolution("approve")).await;
        assert_eq!((status, refusal["error"].as_str()), (403, Some(error)));
        assert_eq!(core.retry(&envelope, &id).await, "reeflex_hold_not_approved");
    }
}

#[tokio::test]
async fn paging_goes_on_when_the_cursors_hold_leaves_the_filter() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[]);
    let ids = [core.hold(&risky()).await, core.hold(&risky()).await, core.hold(&risky()).await];
    assert_eq!(core.get("/v1/holds?status=pending&limit=2").await["next_cursor"], ids[1]);
    core.resolve(&ids[1], "reject").await;
    let rest = core.get(&format!("/v1/holds?status=pending&limit=2&cursor={}", ids[1])).await;
    assert_eq!(
        (&rest["count"], &rest["items"][0]["id"], &rest["next_cursor"]),
        (&json!(1), &json!(ids[2]), &Value::Null)
    );
}

#[tokio::test]
async fn arguments_nested_to_the_limit_leave_the_list_readable() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[]);
    let deep = (0..125).fold(json!("innermost"), |inner, _| json!([inner]));
    core.hold(&with(&risky(), "/params/arguments", deep)).await;
    assert!(core.get("/v1/holds").await["items"][0]["envelope"].to_string().contains("innermost"));
}
