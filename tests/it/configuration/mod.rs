//! `reeflex-mcp.yaml` and the `REEFLEX_*` variables.

mod accepted;
mod refused;
mod variables;

use serde_json::json;

use crate::support::{Client, Gateway, Hello, Lab, Scratch, Upstream, Via};

/// A gateway over stdio on this text, which is not the lab's own config.
async fn connect(lab: &Lab, text: &str) -> (Gateway, Client) {
    lab.scratch.write("etc/gateway.yaml", text);
    let mut gateway = Gateway::start(lab.command(&["--config", "etc/gateway.yaml"]), Via::Stdio);
    let client = gateway.client(Hello::default()).await;
    (gateway, client)
}
