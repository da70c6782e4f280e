//! Evidence, obligations and guards, as a running gateway produces and applies them.

mod completeness;
mod file;
mod guards;
mod obligations;
mod reading;
mod recording;
mod rotation;
mod searching;
mod streams;

use serde_json::{Value, json};

use crate::support::{Lab, Upstream, Via};

const FILE: &str = "audit.jsonl";

async fn audited() -> (Lab, Upstream) {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.config["audit"] = json!({"path": FILE});
    (lab, upstream)
}

pub fn every_record(lab: &Lab) -> Vec<Value> {
    lab.scratch.read(FILE).lines().map(|line| line.parse().unwrap()).collect()
}

/// The final record of each call.
pub fn records(lab: &Lab) -> Vec<Value> {
    every_record(lab)
        .into_iter()
        .filter(|record| record["outcome"].as_str().is_some_and(|it| it != "dispatching"))
        .collect()
}

fn every_outcome(lab: &Lab) -> Value {
    every_record(lab).iter().map(|record| record["outcome"].clone()).collect()
}

/// One field of each call's final record.
fn column(lab: &Lab, field: &str) -> Value {
    records(lab).iter().map(|record| record[field].clone()).collect()
}
