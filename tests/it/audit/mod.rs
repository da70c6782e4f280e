//! Evidence, obligations and guards, as a running gateway produces and applies them.

mod file;
mod guards;
mod obligations;
mod reading;
mod recording;
mod streams;

use serde_json::{Value, json};

use crate::support::{Lab, Upstream, Via};

const FILE: &str = "audit.jsonl";

async fn audited() -> (Lab, Upstream) {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.config["audit"] = json!({"path": FILE});
    (lab, upstream)
}

pub fn records(lab: &Lab) -> Vec<Value> {
    lab.scratch.read(FILE).lines().map(|line| line.parse().unwrap()).collect()
}

/// One field of every record.
fn column(lab: &Lab, field: &str) -> Value {
    records(lab).iter().map(|record| record[field].clone()).collect()
}
