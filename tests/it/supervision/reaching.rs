//! Credentials, redirects and proxies on the way to an HTTP upstream.

use axum::response::{IntoResponse, Redirect};
use serde_json::json;

use super::plain_server::{PlainServer, usual};
use crate::support::{Lab, Via};

async fn lab_with_credentials(server: &PlainServer) -> Lab {
    let mut lab = server.lab().await;
    lab.env.extend([("UP_TOKEN", "t0ken".into()), ("UP_KEY", "k3y".into())]);
    lab.entry()["auth"] = json!({"token_env": "UP_TOKEN"});
    lab.entry()["headers_env"] = json!({"X-Api-Key": "UP_KEY"});
    lab
}

#[tokio::test]
async fn redirects_within_the_origin_are_followed_with_the_credentials() {
    let server = PlainServer::start(|head, message| match head.uri.path() {
        "/mcp" => Redirect::temporary("/mcp/").into_response(),
        "/mcp/" => Redirect::permanent("/v2").into_response(),
        _ => usual(message),
    });
    let server = server.await;
    let mut lab = lab_with_credentials(&server).await;
    lab.env.insert("UP_ORIGIN", server.origin.clone());
    lab.entry()["url"] = "${UP_ORIGIN}/mcp".into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__create_item", json!({})).await.ran();
    let (head, _) = server.requests.all().pop().unwrap();
    assert_eq!([&head.headers["authorization"], &head.headers["x-api-key"]], ["Bearer t0ken", "k3y"]);
}

#[tokio::test]
async fn a_redirect_to_another_origin_or_in_a_loop_is_not_followed() {
    let elsewhere = PlainServer::start(|_, message| usual(message)).await;
    for location in [elsewhere.origin.clone(), "/mcp".into()] {
        let server = PlainServer::start(move |_, _| Redirect::temporary(&location).into_response()).await;
        lab_with_credentials(&server).await.run(&[]).await.exits(1).says("HTTP 307");
    }
    assert!(elsewhere.requests.all().is_empty());
}

#[tokio::test]
async fn a_refused_token_is_named_as_such() {
    let server = PlainServer::start(|_, _| http::StatusCode::UNAUTHORIZED.into_response()).await;
    let refusal = lab_with_credentials(&server).await.run(&[]).await.exits(1).says("HTTP 401");
    assert!(!refusal.stderr.contains("t0ken"));
}

#[tokio::test]
async fn only_what_is_not_on_loopback_goes_through_the_proxy() {
    let proxy = PlainServer::start(|_, message| usual(message)).await;
    let mut lab = proxy.lab().await;
    lab.entry()["url"] = "http://far.invalid/mcp".into();
    let _near = lab.add_upstream("near", Via::Http).await;
    lab.env.extend(["HTTP_PROXY", "ALL_PROXY"].map(|name| (name, proxy.origin.clone())));
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__create_item", json!({})).await.ran();
    client.call("near__get_item", json!({})).await.ran();
    assert!(proxy.requests.all().iter().all(|(head, _)| head.uri == "http://far.invalid/mcp"));
}
