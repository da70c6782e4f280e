//! Upstreams that write down each call, and then may hang, break off or answer nonsense.

use serde_json::json;

use super::Dice;
use super::checker::{Call, Event, Journal, STEADY};
use crate::support::{Upstream, Via, text_result};

pub async fn start(name: &'static str, via: Via, journal: Journal, dice: Dice) -> Upstream {
    let upstream = Upstream::start(via).await;
    upstream.on("tools/call", move |exchange| {
        let (id, params) = (&exchange.request["id"], &exchange.request["params"]);
        let call = Call::new(name, &params["name"], &params["arguments"]);
        let result = text_result(&call.arguments);
        journal.note(Event::Ran(call));
        let roll = if name == STEADY { u64::MAX } else { dice.below(300) };
        match roll {
            0..=2 => {}
            3 => exchange.break_off(1),
            4..=5 => exchange.send_raw(format!(r#"{{"jsonrpc": "2.0", "id": {id}, "result": {{"content": ["#)),
            6..=7 => exchange.send_raw(json!({"jsonrpc": "2.0", "id": id, "result": 7}).to_string()),
            8..=9 => exchange.send_raw(json!({"jsonrpc": "2.0", "id": "nobody's", "result": result}).to_string()),
            10..=11 => exchange.fail(json!({"code": -32000, "message": "scripted"})),
            12..=13 => (0..2).for_each(|_| exchange.reply(result.clone())),
            _ => exchange.reply(result),
        }
        match roll {
            0..=2 => journal.note(Event::Fault("upstream: hang")),
            3 => journal.note(Event::Fault("upstream: reset")),
            4..=13 => journal.note(Event::Fault("upstream: nonsense")),
            _ => {}
        }
        std::future::ready(())
    });
    upstream
}
