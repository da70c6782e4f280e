//! A hold's obligations go with its approval, to whichever gateway spends it.

use serde_json::json;

use super::reference::Reference;
use super::*;

const REDACTED: &str = "[REDACTED:email]";

async fn invite(client: &Client) -> Answer {
    client.call("up__create_item", json!({"to": "ada@example.com"})).await
}

#[tokio::test]
async fn the_bundled_core_keeps_them_for_a_gateway_that_was_never_told() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    hold_changes(&mut lab, &["redact:pii"]);
    let (gateway, client) = lab.connect(Via::Stdio).await;
    approve(&lab, &invite(&client).await).await;
    drop(gateway);
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    assert!(invite(&client).await.ran().text().contains(REDACTED));
    assert_eq!(all_holds(&lab).await.len(), 1);
}

#[tokio::test]
async fn on_reeflex_core_a_twin_carries_them_and_either_hold_can_be_approved() {
    for approved in ["hold-0", "hold-1"] {
        let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
        let (core, _server) = Reference::serve(&mut lab).await;
        core.lock().obligations = vec!["redact:pii"];
        let ((_one, first), (_other, replica)) = (lab.connect(Via::Stdio).await, lab.connect(Via::Stdio).await);
        assert_eq!(invite(&first).await.refused(HELD).meta("hold_id"), "hold-0");
        assert_eq!(lab.run(&["holds", "list", "--json"]).await.json().as_array().unwrap().len(), 1);
        core.lock().set(approved, "approved");
        core.lock().obligations.clear();
        assert!(invite(&replica).await.ran().text().contains(REDACTED));
        assert_eq!(upstream.calls().len(), 1);
    }
}

#[tokio::test]
async fn an_approval_is_kept_while_an_obligation_would_refuse_its_call() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    hold_changes(&mut lab, &["rate_limit"]);
    lab.config["obligations"] = json!({"rate_limit": {"per_minute": 1}});
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    approve(&lab, &create(&client).await).await;
    create(&client).await.ran();
    let held = invite(&client).await.refused(HELD);
    invite(&client).await.refused(STILL_HELD);
    approve(&lab, &held).await;
    invite(&client).await.refused("RateLimited").refused("is kept");

    lab.config["obligations"] = json!({"rate_limit": {"per_minute": 2}});
    lab.run(&["reload"]).await.exits(0);
    invite(&client).await.ran();
    assert_eq!(upstream.calls().len(), 2);
}
