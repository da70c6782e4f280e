//! Holds through the gateway: what an approval covers, what it outlives, and how it is found.

mod exactness;
mod finding;
mod history;
mod replicas;
mod retries;

use serde_json::{Value, json};

use crate::support::{Answer, Client, Lab, Upstream, Via};

pub const HELD: &str = "reeflex-mcp: held for approval -- ";
const STILL_HELD: &str = "reeflex-mcp: still held for approval";

/// One upstream on the bundled core, whose database all of the lab's processes share.
async fn on_bundled_core() -> (Lab, Upstream) {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.config["core"] = "local".into();
    (lab, upstream)
}

/// Enough items to make a delete broad, which the base policy holds.
fn many() -> Value {
    json!({"ids": (0..25).collect::<Value>()})
}

pub async fn bulk_delete(client: &Client) -> Answer {
    client.call("up__delete_items", many()).await
}

/// A call that only a budget would hold.
async fn create(client: &Client) -> Answer {
    client.call("up__create_item", json!({"name": "a"})).await
}

pub async fn approve(lab: &Lab, held: &Answer) {
    lab.run(&["holds", "approve", held.meta("hold_id"), "--as", "ada"]).await.exits(0);
}

async fn reject(lab: &Lab, held: &Answer) {
    lab.run(&["holds", "reject", held.meta("hold_id"), "--as", "ada", "--reason", "archive first"]).await.exits(0);
}

async fn all_holds(lab: &Lab) -> Vec<Value> {
    lab.run(&["holds", "list", "--all", "--json"]).await.exits(0).json().as_array().unwrap().clone()
}

/// Lets each session make one call. Returns a client that has made it.
async fn with_budget_spent(lab: &mut Lab, front: Via) -> (crate::support::Gateway, Client) {
    lab.config["local_core"] = json!({"budgets": {"objects_touched": 1}});
    let (gateway, client) = lab.connect(front).await;
    client.call("up__get_item", json!({"id": 0})).await.ran();
    (gateway, client)
}
