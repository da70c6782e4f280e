//! Static tokens, and what belongs to the client that bears one.

use reqwest::Method;
use serde_json::json;

use super::web::{add_clients, answer, bearing, get, message, opening, post, post_call, reload, status};
use crate::support::{Hello, Lab, MODERN, Via, http_client, on_each_transport, patiently};

#[tokio::test]
async fn only_a_known_token_gets_in() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    add_clients(&mut lab);
    lab.config["service"] = json!({"stateless": true, "allow_anonymous": true});
    let gateway = lab.start(Via::Http);
    for presented in [None, Some("Bearer"), Some("Bearer alice-toke"), Some("Basic alice-token"), Some("alice-token")] {
        let request =
            presented.iter().fold(post_call(&gateway).await, |call, text| call.header("authorization", *text));
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), 401, "{presented:?}");
        assert!(response.headers()["www-authenticate"].to_str().unwrap().starts_with("Bearer "));
    }
    assert_eq!(status(get(&gateway, "/mcp?access_token=alice-token").await).await, 401);
    assert!(upstream.calls().is_empty() && lab.core.envelopes.all().is_empty());
    assert_eq!(status(post_call(&gateway).await.header("authorization", "bearer alice-token")).await, 200);
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn an_unset_or_shared_token_stops_the_boot() {
    for (token, cause) in [(" ", "the variable BOB"), ("alice-token", "have the same token")] {
        let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
        add_clients(&mut lab);
        lab.env.insert("BOB", token.into());
        let refused = lab.run(&["--transport", "streamable-http", "--port", "0"]).await.exits(1).says(cause);
        assert!(!refused.stderr.contains("alice-token"));
    }
}

#[tokio::test]
async fn an_identity_is_the_same_across_sessions_eras_and_replicas() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let mut anonymous = [lab.start(Via::Http), lab.start(Via::Http)];
    for gateway in &mut anonymous {
        gateway.client(bearing("anything")).await.call("up__get_item", json!({})).await.ran();
    }
    add_clients(&mut lab);
    lab.config["clients"][0]["on_behalf_of"] = "team:web".into();
    for mut replica in [lab.start(Via::Http), lab.start(Via::Http)] {
        for hello in [bearing("alice-token"), Hello { revision: MODERN, ..bearing("alice-token") }] {
            replica.client(hello).await.call("up__get_item", json!({})).await.ran();
        }
    }
    let agents: Vec<_> = lab.core.envelopes.all().into_iter().map(|envelope| envelope["agent"].clone()).collect();
    assert_eq!(agents[0], agents[1]);
    let alice = json!({"id": "agent:alice", "on_behalf_of": "team:web", "session_id": "agent:alice"});
    assert_eq!(agents[2..], vec![alice; 4]);
}

#[tokio::test]
async fn a_session_belongs_to_the_client_that_opened_it() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    add_clients(&mut lab);
    let mut gateway = lab.start(Via::Http);
    let alice = gateway.client(bearing("alice-token")).await;
    let call = message("tools/call", super::web::get_item());
    for method in [Method::POST, Method::GET, Method::DELETE] {
        let request = http_client().request(method, gateway.url("/mcp").await).json(&call);
        let request = request.header("mcp-session-id", alice.session_id().unwrap());
        assert_eq!(status(request.try_clone().unwrap()).await, 401);
        assert_eq!(status(request.bearer_auth("bob-token")).await, 404);
    }
    assert!(upstream.calls().is_empty());
    alice.call("up__get_item", json!({})).await.ran();
}

#[tokio::test]
async fn a_client_sees_and_calls_only_its_own_tools() {
    for mode in ["enforce", "observe"] {
        let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
        add_clients(&mut lab);
        lab.config["mode"] = mode.into();
        lab.config["clients"][0]["tools"] = json!({"allow": ["up__*_item"], "deny": ["up__create_*"]});
        let mut gateway = lab.start(Via::Http);
        let alice = gateway.client(bearing("alice-token")).await;
        assert_eq!(alice.tool_names().await, ["up__get_item"]);
        for hidden in ["up__create_item", "up__delete_items"] {
            alice.call(hidden, json!({})).await.refused("unknown tool");
        }
        assert!(upstream.calls().is_empty() && lab.core.envelopes.all().is_empty());
        assert_eq!(gateway.client(bearing("bob-token")).await.tool_names().await.len(), 4);
    }
}

on_each_transport!(a_clients_token_goes_no_further);

async fn a_clients_token_goes_no_further(back: Via) {
    let (mut lab, upstream) = Lab::with_upstream(back).await;
    add_clients(&mut lab);
    lab.config["audit"] = json!({"path": "audit.jsonl"});
    let mut gateway = lab.start(Via::Http);
    gateway.client(bearing("alice-token")).await.call("up__get_item", json!({})).await.ran();
    assert_eq!(status(post(&gateway, opening()).await.bearer_auth("alice-token-mistyped")).await, 401);
    gateway.signal("TERM").await;
    gateway.exit_code().await;
    let heads = [lab.core.requests.all(), upstream.http_requests.all()].concat();
    assert!(heads.iter().all(|head| !head.headers.contains_key("authorization")));
    let messages = [lab.core.envelopes.all(), upstream.received.all(), upstream.processes.all()];
    let everything = format!("{heads:?}{messages:?}{:?}{}", gateway.log.all(), lab.scratch.read("audit.jsonl"));
    assert!(!everything.contains("alice-token"), "{everything}");
}

#[tokio::test]
async fn removing_a_client_ends_its_open_streams_and_no_others() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    add_clients(&mut lab);
    let mut gateway = lab.start(Via::Http);
    let (alice, bob) = (gateway.client(bearing("alice-token")).await, gateway.client(bearing("bob-token")).await);
    let meta =
        json!({"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}});
    let listen = message("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}, "_meta": meta}));
    let mut streams = Vec::new();
    for request in [
        get(&gateway, "/mcp").await.header("mcp-session-id", alice.session_id().unwrap()),
        post(&gateway, listen)
            .await
            .header("mcp-protocol-version", MODERN)
            .header("mcp-method", "subscriptions/listen"),
    ] {
        let response = request.bearer_auth("alice-token").header("accept", "text/event-stream").send().await.unwrap();
        streams.push(response.error_for_status().unwrap());
    }

    lab.config["clients"].as_array_mut().unwrap().remove(0);
    assert_eq!(reload(&lab, &gateway).await.0, 200);
    for stream in streams {
        assert!(!patiently(stream.text()).await.unwrap().contains("list_changed"));
    }
    assert_eq!(answer(post_call(&gateway).await.bearer_auth("alice-token")).await.0, 401);
    assert!(upstream.calls().is_empty());
    bob.hears("notifications/tools/list_changed").await;
}
