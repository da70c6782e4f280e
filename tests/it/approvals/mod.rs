//! Holds through the gateway: what an approval covers, what it outlives, and how it is found.

mod binding;
mod chat;
mod clocks;
mod exactness;
mod finding;
mod grants;
mod history;
mod legs;
mod notices;
mod obligations;
pub mod reference;
mod rejections;
mod replicas;
mod retries;
mod waiting;

use serde_json::{Value, json};

use crate::bundled_core::served::{APPROVER_TOKEN, GATEWAY_TOKEN, Served};
use crate::support::{Answer, Client, Lab, Upstream, Via};

pub const HELD: &str = "reeflex-mcp: held for approval -- ";
const STILL_HELD: &str = "reeflex-mcp: still held for approval";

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

/// Points the lab at a served core, with a database of its own and both of its tokens.
fn on_served_core(lab: &mut Lab) -> Served {
    let core = Served::core(&lab.scratch, &[("REEFLEX_MCP_STATE_DIR", "served")]);
    lab.config["core"] = core.url.as_str().into();
    lab.env.extend([("REEFLEX_CORE_TOKEN", GATEWAY_TOKEN.into()), ("REEFLEX_APPROVER_TOKEN", APPROVER_TOKEN.into())]);
    core
}

/// A policy that holds every change, with these obligations.
fn hold_changes(lab: &mut Lab, obligations: &[&str]) {
    let hold = json!({"decision": "require_approval", "rule": "team/ask", "reason": "", "obligations": obligations});
    let policy = format!(r#"decision := {hold} if {{ input.action.verb != "read" }} else := {{"decision": "allow"}}"#);
    lab.scratch.write("policy/ask.rego", format!("package reeflex.policy\n{policy}\n"));
    lab.config["local_core"] = json!({"policy_dir": "policy"});
}

/// The lab's own database.
pub fn database(lab: &Lab) -> crate::support::Database {
    let folder = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    lab.scratch.database(lab.scratch.home.join(folder).join("reeflex-mcp"))
}
