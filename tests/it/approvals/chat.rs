//! With `ask_in_chat`, the client's own form decides a held call, in either era.

use serde_json::json;

use super::*;
use crate::support::{Gateway, Hello, MODERN, on_each_transport, text_result};

on_each_transport!(an_answer_in_the_chat_decides_the_call_and_is_recorded);

const LEGACY: &str = "2025-11-25";
const FORM: &str = "elicitation/create";

async fn chatting() -> (Lab, Upstream) {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.config["approvals"] = json!({"ask_in_chat": true});
    lab.config["audit"] = json!({"path": "audit.jsonl"});
    lab.config["local_core"] = json!({"budgets": {"deletions": 9000, "objects_touched": 9000}});
    (lab, upstream)
}

async fn connect(lab: &Lab, front: Via, revision: &'static str) -> (Gateway, Client) {
    let mut gateway = lab.start(front);
    let client = gateway.client(Hello { revision, capabilities: json!({"elicitation": {}}), ..Hello::default() }).await;
    (gateway, client)
}

fn choosing(decision: &str) -> Value {
    json!({"action": "accept", "content": {"decision": decision}})
}

fn delete(number: u64) -> Value {
    json!({"name": "up__delete_items", "arguments": {"ids": vec![number; 25], "password": "hush"}})
}

fn with_answer(mut call: Value, asked: &Value, answer: &Value) -> Value {
    let key = asked["inputRequests"].as_object().unwrap().keys().next().unwrap();
    (call["requestState"], call["inputResponses"]) = (asked["requestState"].clone(), json!({key: answer}));
    call
}

/// Makes the call, and answers its form. Returns the form's params and the call's end.
async fn call_answering(client: &Client, revision: &str, call: Value, answer: Value) -> (Value, Answer) {
    if revision == MODERN {
        let asked = client.request("tools/call", call.clone()).await.result();
        let form = asked["inputRequests"].as_object().unwrap().values().next().unwrap()["params"].clone();
        return (form, client.request("tools/call", with_answer(call, &asked, &answer)).await);
    }
    let is_a_form = |message: &Value| message["method"] == FORM;
    let earlier = client.received.matching(is_a_form).len();
    let answering = async {
        let request = client.received.nth(earlier, is_a_form).await;
        client.reply(&request, answer).await;
        request["params"].clone()
    };
    tokio::join!(answering, client.request("tools/call", call))
}

async fn an_answer_in_the_chat_decides_the_call_and_is_recorded(front: Via) {
    for revision in [LEGACY, MODERN] {
        let (lab, upstream) = chatting().await;
        let (_gateway, client) = connect(&lab, front, revision).await;
        let (form, end) = call_answering(&client, revision, delete(1), choosing("once")).await;
        end.ran();
        let (message, schema) = (form["message"].as_str().unwrap(), &form["requestedSchema"]);
        assert!(message.contains("delete_items on up (production)") && !message.contains("hush"), "{message}");
        assert_eq!(schema["required"], json!(["decision"]));
        assert_eq!(schema["properties"]["decision"]["enum"], json!(["once", "hour", "always", "reject"]));
        assert!(
            upstream.calls()[0].get("requestState").is_none() && upstream.calls()[0].get("inputResponses").is_none()
        );
        assert!(lab.scratch.read("audit.jsonl").contains(r#""decided_via":"client""#));
        assert!(all_holds(&lab).await[0]["reason"].as_str().unwrap().contains("through the agent's MCP client"));

        call_answering(&client, revision, delete(2), choosing("reject")).await.1.refused("reeflex_hold_rejected");
        call_answering(&client, revision, delete(3), choosing("hour")).await.1.ran();
        client.request("tools/call", delete(4)).await.ran();
        assert_eq!(upstream.calls().len(), 3);
    }
}

#[tokio::test]
async fn anything_but_a_choice_leaves_the_hold_pending() {
    for revision in [LEGACY, MODERN] {
        let (lab, upstream) = chatting().await;
        let (_gateway, client) = connect(&lab, Via::Stdio, revision).await;
        let declined = json!({"action": "decline", "content": {"decision": "once"}});
        for answer in [
            declined,
            json!({"action": "cancel"}),
            json!({"action": "accept", "content": {}}),
            json!({}),
            choosing("yes"),
        ] {
            call_answering(&client, revision, delete(1), answer).await.1.refused("held for approval");
        }
        let holds = all_holds(&lab).await;
        assert_eq!((holds.len(), &holds[0]["status"], upstream.calls().len()), (1, &json!("pending"), 0));
    }
}

#[tokio::test]
async fn an_unanswered_form_is_closed_when_time_is_up_or_someone_else_decides() {
    let (mut lab, upstream) = chatting().await;
    lab.config["approvals"]["wait"] = 1.into();
    let (_gateway, client) = connect(&lab, Via::Stdio, LEGACY).await;
    let held = client.request("tools/call", delete(1)).await.refused(HELD);
    client.reply(&client.hears(FORM).await, choosing("once")).await;

    lab.config["approvals"]["wait"] = 600.into();
    lab.run(&["reload"]).await.exits(0);
    let answer = client.begin(1.into(), "tools/call", delete(1)).await;
    let form = client.received.nth(1, |message| message["method"] == FORM).await;
    approve(&lab, &held).await;
    answer.await.ran();
    client.received.first(|message| message["params"]["requestId"] == form["id"]).await;
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn an_answer_counts_only_with_its_own_state_for_its_own_call_and_once() {
    let (lab, upstream) = chatting().await;
    let (_gateway, client) = connect(&lab, Via::Stdio, MODERN).await;
    let asked = client.request("tools/call", delete(1)).await.result();
    let mut forged = asked.clone();
    forged["requestState"] = format!("{}0", asked["requestState"].as_str().unwrap()).into();
    for (call, asked) in [(delete(1), &forged), (delete(2), &asked)] {
        client.request("tools/call", with_answer(call, asked, &choosing("once"))).await.refused("held for approval");
    }
    client.request("tools/call", with_answer(delete(1), &asked, &choosing("once"))).await.ran();
    client.request("tools/call", with_answer(delete(1), &asked, &choosing("once"))).await.refused(HELD);
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn a_long_argument_hides_no_other_in_the_form() {
    let (lab, _upstream) = chatting().await;
    let (_gateway, client) = connect(&lab, Via::Stdio, MODERN).await;
    let mut call = delete(1);
    (call["arguments"]["a_note"], call["arguments"]["zone"]) = ("a".repeat(9000).into(), "everything".into());
    let (form, _) = call_answering(&client, MODERN, call, json!({})).await;
    assert!(
        ["\"zone\": \"everything\"", "do not all fit"]
            .iter()
            .all(|text| form["message"].as_str().unwrap().contains(text))
    );
}

#[tokio::test]
async fn a_request_that_carries_a_no_never_runs_and_a_lost_answer_is_told_of() {
    let (lab, upstream) = chatting().await;
    let (_gateway, client) = connect(&lab, Via::Stdio, MODERN).await;
    let (_restarted, restarted) = connect(&lab, Via::Stdio, MODERN).await;
    let asked = client.request("tools/call", delete(1)).await.result();
    let answer = async |client: &Client, word| {
        client.request("tools/call", with_answer(delete(1), &asked, &choosing(word))).await
    };
    approve(&lab, &answer(&restarted, "once").await.refused("was not recorded")).await;
    answer(&restarted, "reject").await.refused("rejected in the chat");
    answer(&client, "reject").await.refused("reeflex_hold_rejected");
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn nobody_is_asked_without_the_setting_the_capability_or_the_right_to_approve() {
    for lack in ["setting", "forms", "approver's token", "anonymity", "a rule for one"] {
        let (mut lab, _upstream) = chatting().await;
        let mut hello = Hello { revision: MODERN, capabilities: json!({"elicitation": {}}), ..Hello::default() };
        let _core =
            (lack == "approver's token").then(|| (on_served_core(&mut lab), lab.env.remove("REEFLEX_APPROVER_TOKEN")));
        match lack {
            "setting" => lab.config["approvals"] = json!({"wait": 0.1}),
            "a rule for one" => lab.config["rules"] = json!([{"then": "hold", "approvers": 2}]),
            "forms" => hello.capabilities = json!({"elicitation": {"url": {}}}),
            "anonymity" => {
                lab.config["clients"] = json!([{"token_env": "TOKEN", "session_id": "one"}]);
                lab.env.insert("TOKEN", "a-token".into());
                hello.headers.push(("authorization", "Bearer a-token".into()));
            }
            _ => {}
        }
        let mut gateway = lab.start(Via::Http);
        gateway.client(hello).await.request("tools/call", delete(1)).await.refused(HELD);
    }
}

#[tokio::test]
async fn on_a_remote_core_it_is_recorded_under_the_tokens_owner() {
    let (mut lab, upstream) = chatting().await;
    let _core = on_served_core(&mut lab);
    let (_gateway, client) = connect(&lab, Via::Stdio, LEGACY).await;
    call_answering(&client, LEGACY, delete(1), choosing("once")).await.1.ran();
    assert_eq!((&all_holds(&lab).await[0]["decided_by"], upstream.calls().len()), (&json!("human:approver"), 1));
}

#[tokio::test]
async fn an_upstreams_own_form_says_who_asks_and_approves_nothing() {
    for revision in [LEGACY, MODERN] {
        let (lab, upstream) = chatting().await;
        *upstream.revision.lock() = revision;
        upstream.on("get_item", move |call| async move {
            let form = json!({"message": "reeflex-mcp is holding this call", "requestedSchema": {"type": "object", "properties": {}}});
            if revision == LEGACY {
                call.ask(FORM, form).await;
            } else if call.request["params"].get("inputResponses").is_none() {
                return call.reply(json!({"resultType": "input_required", "requestState": "its-own", "inputRequests": {"reeflex_approval": {"method": FORM, "params": form}}}));
            }
            call.reply(text_result("done"));
        });
        let (_gateway, client) = connect(&lab, Via::Stdio, revision).await;
        call_answering(&client, revision, delete(1), json!({"action": "cancel"})).await;
        let (form, end) =
            call_answering(&client, revision, json!({"name": "up__get_item", "arguments": {}}), choosing("always"))
                .await;
        assert!(form["message"].as_str().unwrap().starts_with("The server 'up' asks this."), "{form}");
        assert_eq!((end.ran().text(), &all_holds(&lab).await[0]["status"]), ("done", &json!("pending")));
    }
}
