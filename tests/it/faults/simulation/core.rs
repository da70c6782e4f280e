//! A core that allows, denies and holds, and now and then fails in the ways that a real one can.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use http::StatusCode;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Dice;
use super::checker::{Call, Event, Journal};
use crate::support::decision;

/// Never allowed without an approval.
pub const HELD_TOOL: &str = "delete_items";
/// Older holds are forgotten, so that a long run does not slow down.
const MAX_HOLDS: usize = 16;
const FAR_OFF: &str = "2999-01-01T00:00:00Z";

pub struct Core {
    journal: Journal,
    dice: Dice,
    /// By id, which sorts by age.
    holds: Mutex<BTreeMap<String, Value>>,
}

impl Core {
    pub fn new(journal: Journal, dice: Dice) -> Arc<Self> {
        Arc::new(Self { journal, dice, holds: Mutex::default() })
    }

    pub fn router(self: &Arc<Self>) -> Router {
        Router::new()
            .route("/v1/decide", post(decide))
            .route("/v1/holds", get(list))
            .route("/v1/holds/{id}", get(show))
            .with_state(self.clone())
    }

    pub fn resolve(&self, id: &str, status: &str) {
        if let Some(hold) = self.holds.lock().get_mut(id).filter(|hold| hold["status"] == "pending") {
            hold["status"] = status.into();
        }
    }

    fn judge(&self, envelope: &Value) -> Value {
        let params = &envelope["params"];
        let call = Call::new(params["upstream"].as_str().unwrap(), &params["tool_name"], &params["arguments"]);
        let named_hold = envelope["approval"]["hold_id"].as_str();
        let verdict = match named_hold {
            Some(id) => self.redeem(id, envelope),
            None if call.tool == HELD_TOOL => self.hold(envelope),
            None => decision(envelope, if self.dice.below(5) == 0 { "deny" } else { "allow" }, &[]),
        };
        if verdict["decision"] == "allow" {
            self.journal.note(Event::Allowed { call, on_approval: named_hold.is_some() });
        }
        verdict
    }

    fn hold(&self, envelope: &Value) -> Value {
        let (mut verdict, now) = (decision(envelope, "require_approval", &[]), jiff::Timestamp::now());
        let id = format!("{}-{}", now.as_nanosecond(), envelope["meta"]["nonce"].as_str().unwrap());
        (verdict["hold_id"], verdict["expires_ts"]) = (json!(id), json!(FAR_OFF));
        let hold =
            json!({"id": id, "status": "pending", "envelope": envelope, "created_ts": now, "expires_ts": FAR_OFF});
        // Those of observed calls would only crowd out the ones that get retried.
        if envelope["context"]["mode"] == "enforce" {
            let mut holds = self.holds.lock();
            holds.insert(id, hold);
            if holds.len() > MAX_HOLDS {
                holds.pop_first();
            }
        }
        verdict
    }

    fn redeem(&self, id: &str, envelope: &Value) -> Value {
        let mut holds = self.holds.lock();
        let problem = match holds.get(id) {
            None => "consumed",
            Some(hold) if hold["status"] == "rejected" => "rejected",
            Some(hold) if hold["status"] != "approved" => "not_approved",
            Some(hold) if hold["envelope"]["target"] != envelope["target"] => "envelope_mismatch",
            Some(_) => {
                holds.remove(id);
                return decision(envelope, "allow", &[]);
            }
        };
        self.journal.note(Event::ClaimFailed(problem));
        json!({"decision": "deny", "rule": "reeflex.core/hold_validation", "reason": format!("reeflex_hold_{problem}")})
    }
}

async fn decide(State(core): State<Arc<Core>>, Json(envelope): Json<Value>) -> Response {
    let allow = decision(&envelope, "allow", &[]).to_string();
    let (fault, response) = match core.dice.below(200) {
        0 => ("core: hang", Body::from_stream(futures::stream::pending::<std::io::Result<String>>()).into_response()),
        1..=4 => {
            let cut_short = [Ok(allow), Err(std::io::Error::other("reset"))];
            ("core: reset", Body::from_stream(futures::stream::iter(cut_short)).into_response())
        }
        5 => ("core: nonsense", (StatusCode::INTERNAL_SERVER_ERROR, allow).into_response()),
        6 => ("core: nonsense", (StatusCode::FOUND, allow).into_response()),
        7 => ("core: nonsense", "<html>allow</html>".into_response()),
        8 => ("core: nonsense", "".into_response()),
        9 => ("core: nonsense", r#"{"decision": "deny", "decision": "allow"}"#.into_response()),
        10 => ("core: nonsense", r#"{"decision": "allow", "obligations": "none"}"#.into_response()),
        11 => ("core: nonsense", r#"{"decision": "allowed"}"#.into_response()),
        _ => return Json(core.judge(&envelope)).into_response(),
    };
    core.journal.note(Event::Fault(fault));
    response
}

async fn list(State(core): State<Arc<Core>>, Query(query): Query<HashMap<String, String>>) -> Json<Value> {
    let holds = core.holds.lock();
    let is_listed = |hold: &&Value| {
        query.get("status").is_none_or(|status| hold["status"] == *status)
            && hold["id"].as_str() > query.get("cursor").map(String::as_str)
    };
    let items: Vec<_> = holds.values().filter(is_listed).collect();
    Json(json!({"items": items, "count": items.len(), "next_cursor": null}))
}

async fn show(State(core): State<Arc<Core>>, Path(id): Path<String>) -> Result<Json<Value>, StatusCode> {
    core.holds.lock().get(&id).cloned().map(Json).ok_or(StatusCode::NOT_FOUND)
}
