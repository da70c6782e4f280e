//! A core with reeflex-core's habits: it keeps no obligations, does not know a rejected call again, and has its own clock.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::service::web::{Server, serve};
use crate::support::Lab;

const LIFETIME: SignedDuration = SignedDuration::from_hours(4);

#[derive(Default)]
pub struct Reference {
    pub holds: Vec<Value>,
    pub envelopes: Vec<Value>,
    /// While set, it allows each new call, as it does once a budget has room. Otherwise it holds it.
    pub allows: bool,
    pub obligations: Vec<&'static str>,
    pub clock_offset: SignedDuration,
    /// Its `Date` headers are then those of a proxy with the right time.
    pub is_behind_a_proxy: bool,
}

pub type Shared = Arc<Mutex<Reference>>;

impl Reference {
    pub async fn serve(lab: &mut Lab) -> (Shared, Server) {
        let core = Shared::default();
        let routes = Router::new()
            .route("/v1/decide", post(decide))
            .route("/v1/holds", get(list))
            .route("/v1/holds/{id}", get(show))
            .layer(axum::middleware::map_response_with_state(core.clone(), dated));
        let server = serve(routes.with_state(core.clone())).await;
        lab.config["core"] = server.url.clone().into();
        (core, server)
    }

    pub fn set(&mut self, id: &str, status: &str) {
        self.find(id)["status"] = status.into();
    }

    fn now(&self) -> Timestamp {
        Timestamp::now() + self.clock_offset
    }

    fn find(&mut self, id: &str) -> &mut Value {
        self.holds.iter_mut().find(|hold| hold["id"] == id).unwrap()
    }
}

async fn dated(State(core): State<Shared>, mut response: Response) -> Response {
    let core = core.lock();
    if !core.is_behind_a_proxy {
        let date = jiff::fmt::rfc2822::DateTimePrinter::new().timestamp_to_rfc9110_string(&core.now()).unwrap();
        response.headers_mut().insert("date", date.parse().unwrap());
    }
    response
}

async fn decide(State(core): State<Shared>, Json(envelope): Json<Value>) -> Json<Value> {
    let mut core = core.lock();
    core.envelopes.push(envelope.clone());
    let now = core.now();
    let Some(id) = envelope["approval"]["hold_id"].as_str() else {
        if core.allows {
            return Json(json!({"decision": "allow"}));
        }
        let (id, expires_ts) = (format!("hold-{}", core.holds.len()), now + LIFETIME);
        core.holds.push(
            json!({"id": id, "status": "pending", "envelope": envelope, "created_ts": now, "expires_ts": expires_ts}),
        );
        return Json(
            json!({"decision": "require_approval", "hold_id": id, "expires_ts": expires_ts, "obligations": core.obligations}),
        );
    };
    let hold = core.find(id);
    let problem = match hold["status"].as_str().unwrap() {
        "pending" => "not_approved",
        "approved" if hold["expires_ts"].as_str().unwrap().parse::<Timestamp>().unwrap() <= now => "expired",
        "approved" if hold["envelope"]["target"] != envelope["target"] => "envelope_mismatch",
        "approved" => {
            hold["status"] = "consumed".into();
            return Json(json!({"decision": "allow"}));
        }
        other => other,
    };
    Json(
        json!({"decision": "deny", "rule": "reeflex.core/hold_validation", "reason": format!("reeflex_hold_{problem}")}),
    )
}

async fn list(State(core): State<Shared>, Query(query): Query<HashMap<String, String>>) -> Json<Value> {
    Json(page_of(&core.lock().holds, &query))
}

/// As reeflex-core lists holds: a cursor that is not in the list starts it again.
pub fn page_of(holds: &[Value], query: &HashMap<String, String>) -> Value {
    let listed =
        Vec::from_iter(holds.iter().filter(|hold| query.get("status").is_none_or(|only| hold["status"] == *only)));
    let place = query.get("cursor").and_then(|cursor| listed.iter().rposition(|hold| hold["id"] == *cursor));
    let rest = &listed[place.map_or(0, |place| place + 1)..];
    let items = &rest[..rest.len().min(query["limit"].parse().unwrap())];
    json!({"items": items, "next_cursor": items.last().filter(|_| items.len() < rest.len()).map(|last| &last["id"])})
}

async fn show(State(core): State<Shared>, Path(id): Path<String>) -> Json<Value> {
    Json(core.lock().find(&id).clone())
}
