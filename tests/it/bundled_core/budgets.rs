//! Budgets: their limits, their reasons and their window.

use serde_json::{Value, json};

use super::served::{Served, call, configure, eventually, risky, with};
use crate::support::Scratch;

fn payment(amount: f64, currency: &str) -> Value {
    with(&call("transact", 1), "/params", json!({ "amount": amount, "currency": currency }))
}

#[tokio::test]
async fn each_configured_budget_holds_just_past_its_limit_and_names_it() {
    let scratch = Scratch::new();
    configure(&scratch, "{budgets: {deletions: 3, external_sends: 4, objects_touched: 9, money: {eur: 70}}}");
    let core = Served::core(&scratch, &[]);
    let send = |count| with(&call("emit", count), "/axes/externality", "outbound");
    for (budget, limit, all_of_it, one_more) in [
        ("deletions", 3, call("delete", 3), call("delete", 1)),
        ("external_sends", 4, send(4), send(1)),
        ("objects_touched", 9, call("read", 9), call("read", 1)),
        ("money", 70, payment(-70.0, "eur"), payment(0.01, "EUR")),
    ] {
        let in_session = |envelope| with(envelope, "/agent/session_id", budget);
        assert_eq!(core.decide(&in_session(&all_of_it)).await["decision"], "allow", "{budget}");
        let held = core.decide(&in_session(&one_more)).await;
        let reason = held["reason"].as_str().unwrap();
        assert_eq!(held["decision"], "require_approval", "{budget}");
        assert!(reason.contains(budget) && reason.contains(&format!("limit of {limit} ")), "{reason}");
    }
}

#[tokio::test]
async fn currencies_share_one_budget() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[]);
    assert_eq!(core.rule(&payment(2500.0, "EUR")).await, "default_allow");
    assert_eq!(core.rule(&payment(400_000.0, "JPY")).await, "default_allow");
    assert_eq!(core.rule(&payment(1.0, "bitcoin")).await, "cumulative_budget");
}

#[tokio::test]
async fn enormous_counts_and_amounts_are_held_and_never_wrap_around() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[]);
    for (session, enormous) in [("count", call("read", u64::MAX)), ("amount", payment(f64::MAX, "EUR"))] {
        for envelope in [&enormous, &enormous, &enormous, &call("read", 1)] {
            assert_eq!(core.rule(&with(envelope, "/agent/session_id", session)).await, "cumulative_budget");
        }
    }
}

#[tokio::test]
async fn a_held_call_and_its_run_are_charged_but_a_failed_retry_is_not() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[]);
    let envelope = with(&risky(), "/magnitude/count", 99);
    let id = core.hold(&envelope).await;
    assert_eq!(core.retry(&envelope, &id).await, "reeflex_hold_not_approved");
    core.resolve(&id, "approve").await;
    assert_eq!(core.retry(&envelope, &id).await, "allow");
    assert_eq!(core.rule(&call("read", 2)).await, "read_only_internal");
    assert_eq!(core.rule(&call("read", 1)).await, "cumulative_budget");
}

#[tokio::test]
async fn a_charge_leaves_with_the_window() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[("REEFLEX_WINDOW_SECONDS", "1")]);
    assert_eq!(core.rule(&call("delete", 21)).await, "session_delete_budget");
    eventually(async || core.rule(&call("read", 1)).await == "read_only_internal").await;
    assert_eq!(core.rule(&call("delete", 20)).await, "default_allow");
}
