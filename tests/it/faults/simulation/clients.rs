//! An agent that calls tools, cancels some calls, and races itself to retry a held call, whatever became of its hold.

use std::collections::HashMap;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Dice;
use super::checker::{Call, EXEMPT_TOOL, Event, Journal, STEADY};
use super::core::{Core, HELD_TOOL};
use crate::support::{Answer, Client};

/// Far longer than any time-out of the gateway's.
const ANSWER_PATIENCE: Duration = Duration::from_secs(50);

pub struct Agent {
    name: u64,
    client: Client,
    mode: &'static str,
    dice: Dice,
    /// Each request's call, and whether it was cancelled. Its place here is part of its id.
    requests: Mutex<Vec<(Call, bool)>>,
}

impl Agent {
    pub fn new(name: u64, client: Client, mode: &'static str, seed: u64) -> Self {
        Self { name, client, mode, dice: Dice::new(seed, name), requests: Mutex::default() }
    }

    pub async fn act(&self, number: u64, core: &Core) {
        let upstream = ["child", "child", "web", "web", STEADY, STEADY, "spare"][self.dice.below(7) as usize];
        let tool = match self.dice.below(10) {
            0 => HELD_TOOL,
            1 => EXEMPT_TOOL,
            2..=5 => "create_item",
            _ => "get_item",
        };
        let call = Call::new(upstream, &json!(tool), &json!({"number": number, "mode": self.mode}));
        let cancel_after = (self.dice.below(20) == 0).then(|| Duration::from_millis(self.dice.below(20)));
        let answer = self.request(&call, None, cancel_after).await;
        if let Some(hold) = answer.as_ref().and_then(|answer| answer.0["result"]["_meta"]["hold_id"].as_str()) {
            core.resolve(hold, ["approved", "approved", "rejected", "pending"][self.dice.below(4) as usize]);
            let names_it = [(); 2].map(|()| self.dice.below(3) == 0);
            join_all(names_it.map(|names_it| self.request(&call, names_it.then_some(hold), None))).await;
        }
    }

    async fn request(&self, call: &Call, named_hold: Option<&str>, cancel_after: Option<Duration>) -> Option<Answer> {
        let id = {
            let mut requests = self.requests.lock();
            requests.push((call.clone(), cancel_after.is_some()));
            self.id(requests.len() - 1)
        };
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap();
        let mut params = json!({"name": format!("{}__{}", call.upstream, call.tool), "arguments": arguments});
        if let Some(hold) = named_hold {
            params["_meta"] = json!({"hold_id": hold});
        }
        let answer = self.client.begin(id.clone(), "tools/call", params).await;
        let answer = tokio::time::timeout(cancel_after.unwrap_or(ANSWER_PATIENCE), answer).await.ok();
        if cancel_after.is_some() {
            self.client.notify("notifications/cancelled", json!({"requestId": id})).await;
        }
        answer
    }

    fn id(&self, place: usize) -> Value {
        format!("{}-{place}", self.name).into()
    }

    /// Writes down every request with its answers. A failed HTTP exchange is no answer.
    pub fn testify(&self, journal: &Journal) {
        let mut answers = HashMap::<Value, Vec<Value>>::new();
        for answer in self.client.received.matching(|message| message["jsonrpc"] == "2.0") {
            answers.entry(answer["id"].clone()).or_default().push(answer);
        }
        for (place, (call, cancelled)) in self.requests.lock().drain(..).enumerate() {
            journal.note(Event::Asked {
                call,
                cancelled,
                answers: answers.remove(&self.id(place)).unwrap_or_default(),
            });
        }
    }
}
