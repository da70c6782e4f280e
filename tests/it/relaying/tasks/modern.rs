//! The tasks extension of 2026-07-28.

use serde_json::{Value, json};

use super::{OWN_ID, stamped, state, with};
use crate::support::{Answer, Client, Gateway, Hello, Lab, MODERN, Upstream, Via, on_every_pair, text_result};

on_every_pair!(a_task_is_followed_to_its_result);

const TASKS: &str = "io.modelcontextprotocol/tasks";

fn hello() -> Hello {
    Hello { revision: MODERN, capabilities: json!({"extensions": {TASKS: {}}}), ..Hello::default() }
}

async fn lab_with_tasks(back: Via) -> (Lab, Upstream) {
    let (lab, upstream) = Lab::with_upstream(back).await;
    *upstream.revision.lock() = MODERN;
    let capabilities = json!({"tools": {}, "extensions": {TASKS: {}}});
    let introduction = json!({"supportedVersions": [MODERN], "capabilities": capabilities});
    upstream.answers("server/discover", with(introduction, json!({"ttlMs": 0, "cacheScope": "private"})));
    upstream.answers("create_item", with(state("working"), json!({"resultType": "task", "ttlMs": null})));
    let done = json!({"ttlMs": 3_600_000_000_u64, "statusMessage": "to ada@example.com"});
    let result = with(text_result("mail ada@example.com"), json!({"_meta": {"decision_id": "forged"}}));
    upstream.answers("tasks/get", with(with(state("completed"), done), json!({"result": result})));
    ["tasks/update", "tasks/cancel"].into_iter().for_each(|method| upstream.answers(method, json!({})));
    (lab, upstream)
}

async fn connect(lab: &Lab, front: Via) -> (Gateway, Client) {
    let mut gateway = lab.start(front);
    let client = gateway.client(hello()).await;
    (gateway, client)
}

async fn begin(client: &Client) -> Value {
    client.call("up__create_item", json!({"name": "a"})).await.result()["taskId"].take()
}

async fn ask(client: &Client, method: &str, id: &Value) -> Answer {
    client.request(method, json!({"taskId": id, "inputResponses": {"a": {"action": "accept"}}})).await
}

fn about_tasks(upstream: &Upstream) -> Vec<Value> {
    upstream.received.matching(|message| message["method"].as_str().is_some_and(|it| it.starts_with("tasks/")))
}

async fn a_task_is_followed_to_its_result(front: Via, back: Via) {
    let (lab, upstream) = lab_with_tasks(back).await;
    let (_gateway, client) = connect(&lab, front).await;
    assert_eq!(client.shake_hands().await["capabilities"]["extensions"], json!({TASKS: {}}));
    let made = client.call("up__create_item", json!({})).await.result();
    let id = &made["taskId"];
    assert!(made["resultType"] == "task" && id != OWN_ID && made.get("ttlMs") == Some(&Value::Null), "{made}");
    assert!(made["_meta"]["decision_id"].is_string() && made.get("content").is_none());
    let done = ask(&client, "tasks/get", id).await.result();
    assert_eq!((&done["taskId"], &done["result"]), (id, &stamped(text_result("mail ada@example.com"))));
    for method in ["tasks/update", "tasks/cancel"] {
        assert_eq!(ask(&client, method, id).await.result()["resultType"], "complete");
    }
    let asked = about_tasks(&upstream);
    assert!(asked.len() == 3 && asked.iter().all(|request| request["params"]["taskId"] == OWN_ID));
    assert_eq!(asked[1]["params"]["inputResponses"], json!({"a": {"action": "accept"}}));
    if back == Via::Http {
        upstream.http_requests.first(|head| head.headers.get("mcp-name").is_some_and(|it| it == OWN_ID)).await;
    }
    assert_eq!(lab.core.envelopes.all().len(), 2);
}

#[tokio::test]
async fn a_refused_call_makes_no_task_and_a_refused_update_is_not_sent() {
    let (lab, upstream) = lab_with_tasks(Via::Stdio).await;
    let (_gateway, client) = connect(&lab, Via::Stdio).await;
    let id = begin(&client).await;
    lab.core.decides("deny", &[]);
    client.call("up__create_item", json!({})).await.refused("denied");
    assert!(ask(&client, "tasks/update", &id).await.error()["message"].as_str().unwrap().contains("denied"));
    assert!(about_tasks(&upstream).is_empty() && upstream.calls().len() == 1);
    let update = lab.last_envelope();
    assert_eq!((&update["action"]["verb"], &update["context"]["leg"]["round"]), (&json!("create"), &json!(2)));
    // Its owner can always look at it, and stop it.
    ask(&client, "tasks/get", &id).await.result();
    ask(&client, "tasks/cancel", &id).await.result();
}

#[tokio::test]
async fn one_approval_covers_its_updates_and_a_freeze_stops_them() {
    let (mut lab, upstream) = lab_with_tasks(Via::Stdio).await;
    lab.config["core"] = "local".into();
    lab.config["rules"] = json!([{"name": "ask", "tools": ["up__create_item"], "then": "hold"}]);
    let (_gateway, client) = connect(&lab, Via::Stdio).await;
    let held = client.call("up__create_item", json!({"name": "a"})).await.refused("held");
    lab.run(&["holds", "approve", held.meta("hold_id")]).await.exits(0);
    let id = begin(&client).await;
    ask(&client, "tasks/update", &id).await.result();
    lab.run(&["freeze", "on"]).await.exits(0);
    assert!(ask(&client, "tasks/update", &id).await.text().contains("frozen"));
    assert_eq!(about_tasks(&upstream).len(), 1);
}

#[tokio::test]
async fn its_obligations_apply_to_its_result_after_a_restart_too() {
    let (lab, _upstream) = lab_with_tasks(Via::Http).await;
    lab.core.decides("allow", &["redact:pii"]);
    let id = begin(&connect(&lab, Via::Stdio).await.1).await;
    lab.core.decides("allow", &[]);
    let (_gateway, client) = connect(&lab, Via::Stdio).await;
    let done = ask(&client, "tasks/get", &id).await.result();
    let rest = json!({"taskId": id, "ttlMs": 3_600_000_000_u64, "statusMessage": "to [REDACTED:email]"});
    let result = json!({"resultType": "complete", "result": stamped(text_result("mail [REDACTED:email]"))});
    assert_eq!(done, with(with(state("completed"), rest), result));
}

#[tokio::test]
async fn only_the_gateway_says_how_a_task_ended() {
    let (lab, upstream) = lab_with_tasks(Via::Http).await;
    let (_gateway, client) = connect(&lab, Via::Stdio).await;
    let (id, forged) = (begin(&client).await, json!({"reeflex": {"ran": "no"}}));
    let result = json!({"content": [], "isError": true, "_meta": forged});
    upstream.answers("tasks/get", with(state("completed"), json!({"result": result, "_meta": forged})));
    let done = ask(&client, "tasks/get", &id).await.result();
    assert_eq!(
        done["result"]["_meta"]["reeflex"],
        json!({"outcome": "tool_error", "rule": "test/allow", "ran": "yes"})
    );
    assert_eq!(done["_meta"].get("reeflex"), None);

    upstream
        .answers("tasks/get", with(state("failed"), json!({"error": {"code": 7, "message": "no", "data": forged}})));
    let failed = ask(&client, "tasks/get", &id).await.result();
    assert_eq!(failed["error"]["data"]["reeflex"]["ran"], "unknown");
}

#[tokio::test]
async fn only_its_owner_reaches_it_and_only_by_the_id_that_was_given() {
    let (mut lab, upstream) = lab_with_tasks(Via::Stdio).await;
    let client = |name: &str| json!({"token_env": name.to_uppercase(), "session_id": name});
    lab.config["clients"] = json!([client("ada"), client("bob")]);
    lab.env.extend([("ADA", "token-of-ada".into()), ("BOB", "token-of-bob".into())]);
    let mut gateway = lab.start(Via::Http);
    let as_caller = |name| Hello { headers: vec![("authorization", format!("Bearer token-of-{name}"))], ..hello() };
    let (ada, bob) = (gateway.client(as_caller("ada")).await, gateway.client(as_caller("bob")).await);
    let id = begin(&ada).await;
    let altered = json!(id.as_str().unwrap().replacen("eyJ", "eyK", 1));
    for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
        for (client, id) in [(&bob, &id), (&ada, &altered), (&ada, &json!(OWN_ID))] {
            assert_eq!(ask(client, method, id).await.error()["code"], -32602);
        }
    }
    assert_eq!(ada.request("tasks/list", json!({})).await.error()["code"], -32601);
    assert!(about_tasks(&upstream).is_empty());
}

#[tokio::test]
async fn a_client_that_did_not_declare_tasks_gets_none() {
    let (lab, upstream) = lab_with_tasks(Via::Stdio).await;
    let mut gateway = lab.start(Via::Http);
    let modern = gateway.client(Hello { revision: MODERN, ..Hello::default() }).await;
    assert_eq!(ask(&modern, "tasks/get", &json!("any")).await.error()["code"], -32021);
    let legacy = gateway.client(Hello { revision: "2025-11-25", ..hello() }).await;
    for client in [modern, legacy] {
        client.call("up__create_item", json!({})).await.refused("not a valid tool result");
    }
    assert!(upstream.calls().iter().all(|call| !call.to_string().contains(TASKS)));
}
