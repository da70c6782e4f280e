//! The library, through the example that shows it.

#[path = "../../../examples/embed.rs"]
#[expect(dead_code, reason = "its `main` only listens")]
mod example;

use reeflex_mcp::{Config, Gateway};
use serde_json::json;

use super::web::{answer, opening, serve, status};
use crate::support::{Client, Hello, Lab, Via, http_client};

fn config(lab: &Lab) -> Config {
    lab.write_config();
    Config::load(lab.scratch.project.join("reeflex-mcp.yaml")).unwrap()
}

async fn client(url: String) -> Client {
    let client = Client::over_http(url, Hello::default());
    client.shake_hands().await;
    client
}

#[tokio::test]
async fn the_example_mounts_a_gateway_that_honours_its_obligation() {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.core.decides("allow", &["ticket:required"]);
    let (routes, gateway) = example::application(config(&lab)).await.unwrap();
    let server = serve(routes).await;
    assert_eq!(status(http_client().get(&server.url)).await, 200);
    assert_eq!(status(http_client().post(format!("{}/gateway/admin/reload", server.url))).await, 401);

    let client = client(format!("{}/gateway/mcp", server.url)).await;
    client.call("up__create_item", json!({})).await.refused("give a change ticket");
    client.call("up__create_item", json!({"ticket": "CHG-1"})).await.ran();
    gateway.shutdown().await;
    assert!(client.call("up__create_item", json!({"ticket": "CHG-2"})).await.text().contains("shutting down"));
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn under_a_mount_path_the_challenge_still_leads_to_the_issuer() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let issuer = serve(axum::Router::new()).await;
    lab.config["service"] = json!({"jwt": {"issuer": issuer.url, "audience": "http-tools", "jwks_url": issuer.url}});
    let server = serve(example::application(config(&lab)).await.unwrap().0).await;
    let url = format!("{}/gateway/mcp", server.url);
    let refused = http_client().post(&url).json(&opening()).send().await.unwrap();
    let (_, rest) = refused.headers()["www-authenticate"].to_str().unwrap().split_once("resource_metadata=").unwrap();
    let (_, metadata) = answer(http_client().get(rest.trim_matches('"'))).await;
    assert_eq!((&metadata["resource"], &metadata["authorization_servers"]), (&json!(url), &json!([issuer.url])));
}

#[tokio::test]
async fn a_handler_that_panics_refuses_its_call_and_none_can_replace_a_built_in_one() {
    let (lab, upstream) = Lab::with_upstream(Via::Http).await;
    let build = |name| Gateway::builder(config(&lab)).obligation(name, async |_| -> Result<(), String> { panic!() });
    assert!(build("redact:pii").build().await.is_err_and(|error| error.to_string().contains("already has a handler")));
    let server = serve(build("fragile").build().await.unwrap().router()).await;
    lab.core.decides("allow", &["fragile"]);
    client(format!("{}/mcp", server.url)).await.call("up__get_item", json!({})).await.refused("panicked");
    assert!(upstream.calls().is_empty());
}
