//! The search of core's holds is bounded, survives bad pages, and costs an ordinary call nothing.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::Query;
use axum::routing::{get, post};
use axum::{Json, Router};
use http::StatusCode;
use serde_json::{Value, json};

use super::create;
use crate::support::{Lab, Record, Via, decision};

type Listing = HashMap<String, String>;

/// Points the lab at a core that allows every call and lists holds as `page` says. `None` hangs.
async fn list_with(
    lab: &mut Lab,
    page: impl Fn(&Listing) -> Option<(StatusCode, String)> + Clone + Send + Sync + 'static,
) -> Record<Listing> {
    let (listings, envelopes) = (Record::default(), lab.core.envelopes.clone());
    let seen = listings.clone();
    let list = async move |Query(query): Query<Listing>| {
        seen.push(query.clone());
        match page(&query) {
            Some(answer) => answer,
            None => std::future::pending().await,
        }
    };
    let decide = async move |Json(envelope): Json<Value>| {
        envelopes.push(envelope.clone());
        Json(decision(&envelope, "allow", &[]))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    lab.config["core"] = format!("http://{}", listener.local_addr().unwrap()).into();
    let routes = Router::new().route("/v1/holds", get(list)).route("/v1/decide", post(decide));
    tokio::spawn(axum::serve(listener, routes).into_future());
    listings
}

fn hold(id: &str, status: &str, envelope: &Value) -> Value {
    let (created_ts, expires_ts) = ("2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z");
    json!({"id": id, "status": status, "envelope": envelope, "created_ts": created_ts, "expires_ts": expires_ts})
}

fn page(items: impl IntoIterator<Item = Value>, next_cursor: Option<String>) -> Option<(StatusCode, String)> {
    Some((StatusCode::OK, json!({"items": Value::from_iter(items), "next_cursor": next_cursor}).to_string()))
}

fn claimed_hold(lab: &Lab) -> Value {
    lab.last_envelope()["approval"]["hold_id"].take()
}

/// The envelope that this lab's gateways send for `create`.
async fn envelope_of_create(lab: &Lab) -> Value {
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    create(&client).await.ran();
    lab.last_envelope()
}

#[tokio::test]
async fn ten_thousand_holds_are_read_once_and_add_no_request_to_a_plain_call() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    lab.env.insert("REEFLEX_MCP_TIMEOUT", "120".into());
    let envelope = envelope_of_create(&lab).await;
    let listings = list_with(&mut lab, move |query| {
        let start = query.get("cursor").map_or(0, |id| id.parse::<usize>().unwrap() + 1);
        let end =
            if query.get("status").is_none_or(|status| status == "pending") { 10_000.min(start + 1000) } else { 0 };
        let of_number = |number: usize| {
            let other = json!({"target": {"arguments_sha256": number.to_string()}});
            hold(&number.to_string(), "pending", if number == 9_999 { &envelope } else { &other })
        };
        page((start..end).map(of_number), (1..10_000).contains(&end).then(|| (end - 1).to_string()))
    })
    .await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__create_item", json!({"name": "other"})).await.ran();
    client.call("up__get_item", json!({})).await.ran();
    assert_eq!(listings.matching(|query| query["status"] != "rejected").len(), 10 + 1);
    create(&client).await.ran();
    assert_eq!(claimed_hold(&lab), "9999");
}

#[tokio::test]
async fn a_call_does_not_run_while_the_rejections_cannot_be_read() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.env.insert("REEFLEX_MCP_TIMEOUT", "2".into());
    let faults: [fn(&Listing) -> _; 5] = [
        |query| page([], Some(format!("{}x", query.get("cursor").map_or("", String::as_str)))),
        |_| None,
        |_| Some((StatusCode::TOO_MANY_REQUESTS, String::new())),
        |_| Some((StatusCode::FORBIDDEN, String::new())),
        |_| Some((StatusCode::OK, "{}".into())),
    ];
    for fault in faults {
        list_with(&mut lab, fault).await;
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        client.call("up__get_item", json!({})).await.refused("failing closed");
    }
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn pending_holds_that_never_end_mean_a_plain_decision() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let endless = |query: &Listing| {
        let next = format!("{}x", query.get("cursor").map_or("", String::as_str));
        page([], query.get("status").is_none_or(|status| status == "pending").then_some(next))
    };
    let listings = list_with(&mut lab, endless).await;
    assert_eq!(envelope_of_create(&lab).await["approval"]["present"], false);
    assert!(listings.all().len() <= 3 * 20);
}

#[tokio::test]
async fn a_core_that_has_no_list_is_asked_only_for_its_rejections_again() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    for status in [StatusCode::NOT_FOUND, StatusCode::METHOD_NOT_ALLOWED, StatusCode::NOT_IMPLEMENTED] {
        let listings = list_with(&mut lab, move |_| Some((status, String::new()))).await;
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        for _ in 0..3 {
            create(&client).await.ran();
        }
        assert_eq!(listings.matching(|query| query["status"] != "rejected").len(), 1);
    }
}

#[tokio::test]
async fn a_rejection_is_preferred_then_an_approval_and_never_a_hold_from_observe_mode() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let mut envelope = envelope_of_create(&lab).await;
    envelope["action"]["verb"] = "delete".into();
    for (enforced, expected) in [
        (&["pending", "approved", "rejected"][..], json!("rejected")),
        (&["pending", "approved"], json!("approved")),
        (&[], Value::Null),
    ] {
        let envelope = envelope.clone();
        list_with(&mut lab, move |query| {
            let (status, mut envelope) = (query.get("status").map_or("pending", String::as_str), envelope.clone());
            envelope["context"]["mode"] = if enforced.contains(&status) { "enforce" } else { "observe" }.into();
            page([hold(status, status, &envelope)], None)
        })
        .await;
        assert_eq!(envelope_of_create(&lab).await["approval"]["hold_id"], expected);
    }
}

#[tokio::test]
async fn a_hold_is_found_once_core_is_up_even_beside_an_unreadable_one() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let ours = hold("ours", "rejected", &envelope_of_create(&lab).await);
    let is_up = Arc::new(AtomicBool::new(false));
    let state = is_up.clone();
    list_with(&mut lab, move |_| {
        let status = if state.load(Ordering::SeqCst) { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
        Some((status, format!(r#"{{"items": [{{"envelope": "\ud83d"}}, {ours}]}}"#)))
    })
    .await;
    let (gateway, client) = lab.connect(Via::Stdio).await;
    gateway.logs("cannot list core's holds").await;
    is_up.store(true, Ordering::SeqCst);
    create(&client).await;
    assert_eq!(claimed_hold(&lab), "ours");
}

#[tokio::test]
async fn a_core_that_lists_only_by_status_is_read_by_status() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let pending = hold("pending", "pending", &envelope_of_create(&lab).await);
    let (rejected, is_rejected) =
        (hold("rejected", "rejected", &pending["envelope"]), Arc::new(AtomicBool::new(false)));
    let state = is_rejected.clone();
    list_with(&mut lab, move |query| match query.get("status").map(String::as_str) {
        None => Some((StatusCode::BAD_REQUEST, String::new())),
        Some("rejected") if state.load(Ordering::SeqCst) => page([rejected.clone()], None),
        Some(status) => page((status == "pending").then(|| pending.clone()), None),
    })
    .await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__create_item", json!({"name": "other"})).await.ran();
    is_rejected.store(true, Ordering::SeqCst);
    create(&client).await;
    assert_eq!(claimed_hold(&lab), "rejected");
}
