//! One approval finishes a call whose upstream asks something back, and nothing else passes for such an answer.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::*;
use crate::support::{Hello, MODERN, text_result, tool};

const MAPPING: &str =
    "tools: {pay: {verb: transact, axes: {reversibility: irreversible, blast_radius: single, externality: outbound},
                       amount: {from_arg: amount, currency_arg: currency}}}";

/// Its `pay` asks twice, with a new state each time.
async fn asking_twice() -> (Lab, Upstream) {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    *upstream.revision.lock() = MODERN;
    upstream.tools.lock().push(tool("pay"));
    lab.map("up", MAPPING);
    let legs = AtomicUsize::default();
    upstream.on("pay", move |call| {
        let question = json!({"method": "elicitation/create", "params": {"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}}});
        call.reply(match legs.fetch_add(1, Ordering::SeqCst) {
            leg if leg % 3 == 2 => text_result("paid ada@example.com"),
            leg => json!({"resultType": "input_required", "inputRequests": {"sure": question}, "requestState": format!("state-{leg}")}),
        });
        async {}
    });
    (lab, upstream)
}

async fn modern(lab: &Lab) -> (crate::support::Gateway, Client) {
    let mut gateway = lab.start(Via::Stdio);
    let client =
        gateway.client(Hello { revision: MODERN, capabilities: json!({"elicitation": {}}), ..Hello::default() }).await;
    (gateway, client)
}

async fn pay(client: &Client, amount: u64, state: Option<&str>) -> Answer {
    let mut params = json!({"name": "up__pay", "arguments": {"amount": amount, "currency": "EUR"}});
    if let Some(state) = state {
        (params["requestState"], params["inputResponses"]) =
            (state.into(), json!({"sure": {"action": "accept", "content": {}}}));
    }
    client.request("tools/call", params).await
}

#[tokio::test]
async fn one_approval_finishes_it_and_its_money_counts_once() {
    // It is held by a rule, by the money budget, and by a policy that holds every change.
    for (why, amount) in [("rule", 100), ("budget", 6000), ("policy", 100)] {
        let (mut lab, upstream) = asking_twice().await;
        match why {
            "rule" => lab.config["profile"] = "workstation".into(),
            "budget" => lab.config["local_core"] = json!({"budgets": {"money": 5000}}),
            _ => hold_changes(&mut lab, &["redact:pii"]),
        }
        let (_gateway, client) = modern(&lab).await;
        approve(&lab, &pay(&client, amount, None).await.refused(HELD)).await;
        assert_eq!(pay(&client, amount, None).await.result()["requestState"], "state-0");
        let charged = || database(&lab).number("SELECT value FROM totals WHERE name = 'EUR'");
        let after_first_leg = charged();
        assert_eq!(pay(&client, amount, Some("state-0")).await.result()["requestState"], "state-1", "{why}");
        let done = pay(&client, amount, Some("state-1")).await.ran();
        assert_eq!(done.text(), if why == "policy" { "paid [REDACTED:email]" } else { "paid ada@example.com" });
        assert_eq!((charged(), upstream.calls().len()), (after_first_leg, 3));
    }
}

#[tokio::test]
async fn only_the_leg_that_was_asked_for_continues_and_only_once() {
    let (mut lab, upstream) = asking_twice().await;
    lab.config["profile"] = "workstation".into();
    let (_gateway, client) = modern(&lab).await;
    approve(&lab, &pay(&client, 100, None).await).await;
    pay(&client, 100, None).await;
    pay(&client, 900, Some("state-0")).await.refused(HELD);
    pay(&client, 100, Some("invented")).await.refused(HELD);
    lab.run(&["freeze", "on"]).await.exits(0);
    pay(&client, 100, Some("state-0")).await.refused("frozen");
    lab.run(&["freeze", "off"]).await.exits(0);
    assert_eq!(pay(&client, 100, Some("state-0")).await.result()["requestState"], "state-1");
    pay(&client, 100, Some("state-0")).await.refused(HELD);
    assert_eq!(upstream.calls().len(), 2);
}

#[tokio::test]
async fn a_later_leg_carries_the_meta_that_was_approved() {
    let (mut lab, upstream) = asking_twice().await;
    lab.config["profile"] = "workstation".into();
    let (_gateway, client) = modern(&lab).await;
    let mut call =
        json!({"name": "up__pay", "arguments": {"amount": 1, "currency": "EUR"}, "_meta": {"tenant": "dev"}});
    approve(&lab, &client.request("tools/call", call.clone()).await).await;
    for _ in 0..3 {
        call["requestState"] = client.request("tools/call", call.clone()).await.result()["requestState"].take();
        call["_meta"] = json!({"tenant": "prod"});
    }
    assert_eq!(Vec::from_iter(upstream.calls().iter().map(|call| &call["_meta"]["tenant"])), ["dev"; 3]);
}
