//! A held call costs the same however many holds core has, and still finds those that others raised or decided.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use http::StatusCode;
use http::request::Parts;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::reference::page_of;
use super::{HELD, STILL_HELD, all_holds, bulk_delete};
use crate::bundled_core::served::{GATEWAY_TOKEN, Served, with};
use crate::service::web::{Server, serve};
use crate::support::{Answer, Client, Lab, Via, http_client};

const REJECTED: &str = "reeflex_hold_rejected";
const FAR_OFF: &str = "2999-01-01T00:00:00Z";
const LONG_AGO: &str = "2001-01-01T00:00:00Z";

/// Holds every new call, and lists holds as reeflex-core does. Its clock is decades behind ours.
#[derive(Default)]
struct CountingCore {
    /// By time, and within a second by id.
    holds: Vec<Value>,
    second: i64,
    /// How many holds it has listed or shown.
    sent: usize,
}

type Shared = Arc<Mutex<CountingCore>>;

impl CountingCore {
    async fn serve(lab: &mut Lab) -> (Shared, Server) {
        let core = Shared::default();
        let routes = Router::new().route("/v1/decide", post(decide)).route("/v1/holds", get(list));
        let server = serve(routes.route("/v1/holds/{id}", get(show)).with_state(core.clone())).await;
        lab.config["core"] = server.url.clone().into();
        lab.env.insert("REEFLEX_MCP_TIMEOUT", "600".into());
        (core, server)
    }

    fn add(&mut self, id: &str, status: &str, envelope: &Value, expires_ts: &str) {
        let created_ts = json!(Timestamp::from_second(self.second).unwrap());
        let place =
            self.holds.partition_point(|hold| hold["created_ts"] != created_ts || hold["id"].as_str() < Some(id));
        let hold = json!({"id": id, "status": status, "envelope": envelope, "created_ts": created_ts, "expires_ts": expires_ts});
        self.holds.insert(place, hold);
    }

    fn add_others(&mut self, count: usize, status: &str, expires_ts: &str) {
        for _ in 0..count {
            self.second += 60;
            let id = self.second.to_string();
            self.add(&id, status, &json!({"target": {"arguments_sha256": id}}), expires_ts);
        }
        self.second += 60;
    }

    fn find(&mut self, id: &str) -> &mut Value {
        self.holds.iter_mut().rfind(|hold| hold["id"] == id).unwrap()
    }
}

async fn decide(State(core): State<Shared>, Json(envelope): Json<Value>) -> Json<Value> {
    let mut core = core.lock();
    let Some(id) = envelope["approval"]["hold_id"].as_str() else {
        core.second += 60;
        let id = format!("raised-{}", core.second);
        core.add(&id, "pending", &envelope, FAR_OFF);
        return Json(json!({"decision": "require_approval", "hold_id": id, "expires_ts": FAR_OFF}));
    };
    let status = &mut core.find(id)["status"];
    let problem = match status.as_str().unwrap() {
        "approved" => {
            *status = "consumed".into();
            return Json(json!({"decision": "allow"}));
        }
        "pending" => "not_approved",
        other => other,
    };
    Json(
        json!({"decision": "deny", "rule": "reeflex.core/hold_validation", "reason": format!("reeflex_hold_{problem}")}),
    )
}

async fn list(State(core): State<Shared>, Query(query): Query<HashMap<String, String>>) -> Json<Value> {
    let mut core = core.lock();
    let page = page_of(&core.holds, &query);
    core.sent += page["items"].as_array().unwrap().len();
    Json(page)
}

async fn show(State(core): State<Shared>, Path(id): Path<String>) -> Json<Value> {
    let mut core = core.lock();
    core.sent += 1;
    Json(core.find(&id).clone())
}

/// A call that is irreversible and broad, and differs from that of any other number.
async fn delete(client: &Client, number: usize) -> Answer {
    client.call("up__delete_items", json!({"ids": vec![number; 25]})).await
}

#[tokio::test]
async fn on_reeflex_core_a_held_call_reads_only_the_newest_holds() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let (core, _server) = CountingCore::serve(&mut lab).await;
    let (gateway, client) = lab.connect(Via::Stdio).await;
    let held = bulk_delete(&client).await.refused(HELD);
    drop(gateway);
    {
        let mut core = core.lock();
        let ours = core.holds.pop().unwrap();
        core.add_others(20_500, "rejected", LONG_AGO);
        core.add(held.meta("hold_id"), "rejected", &ours["envelope"], FAR_OFF);
        core.add_others(900, "pending", FAR_OFF);
    }
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    // The scan at start stops at 20 pages, and the next goes on from there.
    client.call("up__create_item", json!({})).await.refused(HELD);
    bulk_delete(&client).await.refused(REJECTED);

    core.lock().sent = 0;
    for number in 0..5 {
        let held = delete(&client, number).await.refused(HELD);
        delete(&client, number).await.refused(STILL_HELD);
        core.lock().find(held.meta("hold_id"))["status"] = "approved".into();
        delete(&client, number).await.ran();
    }
    let sent = core.lock().sent;
    assert!(sent <= 15 * 3, "15 calls read {sent} holds");
}

#[tokio::test]
async fn expired_holds_are_skipped_and_what_lies_beyond_them_is_found() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let (core, _server) = CountingCore::serve(&mut lab).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    bulk_delete(&client).await.refused(HELD);
    {
        let mut core = core.lock();
        let envelope = core.holds[0]["envelope"].clone();
        core.add_others(10_000, "expired", LONG_AGO);
        core.add("beyond", "rejected", &envelope, FAR_OFF);
    }
    assert_eq!(bulk_delete(&client).await.refused(REJECTED).meta("hold_id"), "beyond");
    assert!(core.lock().sent < 2100);
}

#[tokio::test]
async fn a_hold_that_is_listed_before_one_already_read_is_found() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let (core, _server) = CountingCore::serve(&mut lab).await;
    core.lock().add_others(3, "pending", FAR_OFF);
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let held = bulk_delete(&client).await.refused(HELD);
    bulk_delete(&client).await.refused(STILL_HELD);
    let envelope = core.lock().find(held.meta("hold_id"))["envelope"].clone();
    core.lock().add("a-lower-id-in-the-same-second", "rejected", &envelope, FAR_OFF);
    bulk_delete(&client).await.refused(REJECTED);
}

#[tokio::test]
async fn a_later_decision_on_a_duplicate_is_found_and_a_rejection_beats_an_approval() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    let replica = Served::core(&lab.scratch, &[]);
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for (number, is_rejected) in [true, false].into_iter().enumerate() {
        let held = delete(&client, number).await.refused(HELD);
        let own = all_holds(&lab).await.into_iter().find(|hold| hold["id"] == held.meta("hold_id")).unwrap();
        let envelope = with(&own["envelope"], "/meta/nonce", "");
        let duplicates = [replica.hold(&envelope).await, replica.hold(&envelope).await];
        assert_eq!(delete(&client, number).await.refused(STILL_HELD).meta("hold_id"), held.meta("hold_id"));

        replica.resolve(&duplicates[0], "approve").await;
        if is_rejected {
            replica.resolve(&duplicates[1], "reject").await;
            delete(&client, number).await.refused(REJECTED);
        } else {
            delete(&client, number).await.ran();
        }
    }
    assert_eq!(upstream.calls().len(), 1);
}

/// Stands before a core, and counts the holds that it lists.
async fn counting_listed(core: &Served, listed: Arc<AtomicUsize>) -> Server {
    let (url, client) = (core.url.clone(), http_client());
    let forward = async move |head: Parts, body: Bytes| {
        let request = client.request(head.method, url.join(&head.uri.to_string()).unwrap());
        let answer: Value = request.bearer_auth(GATEWAY_TOKEN).body(body).send().await.unwrap().json().await.unwrap();
        listed.fetch_add(answer["items"].as_array().map_or(0, Vec::len), Ordering::SeqCst);
        (StatusCode::OK, Json(answer))
    };
    serve(Router::new().fallback(forward)).await
}

#[tokio::test]
async fn on_the_bundled_core_each_hold_is_read_once() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let core = Served::core(&lab.scratch, &[("REEFLEX_MCP_STATE_DIR", "state")]);
    let database = lab.scratch.database("state");
    let (columns, values) = match database {
        crate::support::Database::Sqlite(_) => ("rule_id, envelope_hash", "'', ''"),
        crate::support::Database::Postgres(_) => (
            "lapsed, owner, session, ability, arguments_sha256, is_for_a_budget, record",
            "false, '', '', '', '', false,
             json_build_object('id', n::text, 'status', 'pending', 'envelope', null, 'created_ts', now(), 'expires_ts', now())",
        ),
    };
    database.execute(&format!(
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2400)
        INSERT INTO holds (id, status, created, expires, envelope, {columns})
        SELECT n, CASE WHEN n <= 900 THEN 'pending' ELSE 'rejected' END, unixepoch(), unixepoch() + 9000, '{{}}', {values}
        FROM numbers"
    ));
    let listed = Arc::<AtomicUsize>::default();
    let counter = counting_listed(&core, listed.clone()).await;
    lab.config["core"] = counter.url.clone().into();
    lab.env.insert("REEFLEX_MCP_TIMEOUT", "600".into());
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for number in 0..5 {
        let held = delete(&client, number).await.refused(HELD);
        core.resolve(held.meta("hold_id"), "approve").await;
        delete(&client, number).await.ran();
    }
    assert_eq!(listed.load(Ordering::SeqCst), 2400 + 5);
}
