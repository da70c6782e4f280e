//! What the upstream answers when a test has scripted nothing.

use serde_json::{Value, json};

use super::Exchange;
use crate::support::MODERN;

pub fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}})
}

pub fn text_result(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

impl Exchange {
    pub fn answer_as_usual(&self) {
        let (revision, params) = (*self.state.revision.lock(), &self.request["params"]);
        let info = json!({"name": "scripted", "version": "1"});
        let capabilities = json!({
            "tools": {"listChanged": true},
            "prompts": {"listChanged": true},
            "resources": {"listChanged": true, "subscribe": true},
            "logging": {},
            "completions": {},
        });
        self.reply(match (self.request["method"].as_str().unwrap(), revision == MODERN) {
            ("initialize", false) => {
                json!({"protocolVersion": revision, "capabilities": capabilities, "serverInfo": info})
            }
            ("server/discover", true) => json!({
                "supportedVersions": [revision],
                "capabilities": capabilities,
                "ttlMs": 0,
                "cacheScope": "private",
                "_meta": {"io.modelcontextprotocol/serverInfo": info},
            }),
            ("subscriptions/listen", true) => {
                let meta = json!({"io.modelcontextprotocol/subscriptionId": self.request["id"]});
                self.notify(
                    "notifications/subscriptions/acknowledged",
                    json!({"notifications": params["notifications"], "_meta": meta}),
                );
                return self.state.listeners.push(self.clone());
            }
            ("tools/list", _) => json!({"tools": *self.state.tools.lock()}),
            ("tools/call", _) => text_result(&params["arguments"].to_string()),
            ("prompts/list", _) => json!({"prompts": []}),
            ("resources/list", _) => json!({"resources": []}),
            ("resources/templates/list", _) => json!({"resourceTemplates": []}),
            ("ping" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe", false) => json!({}),
            _ => return self.fail(json!({"code": -32601, "message": "Method not found"})),
        });
    }
}
