//! The library, through the example that shows it.

#[path = "../../../examples/embed.rs"]
#[expect(dead_code, reason = "its `main` only listens")]
mod example;

use reeflex_mcp::{Config, Gateway, ObligedCall};
use serde_json::json;

use super::web::{answer, opening, serve, status};
use crate::support::{Client, Hello, Lab, Record, Via, http_client};

fn config(lab: &Lab) -> Config {
    lab.write_config();
    Config::load(lab.scratch.project.join("reeflex-mcp.yaml")).unwrap()
}

pub(crate) async fn client(url: String) -> Client {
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

#[tokio::test]
async fn a_config_from_text_finds_its_files_and_can_be_reloaded_or_replaced() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.map("up", "tools: {get_item: {verb: read}}");
    lab.scratch.write("reeflex-mcp.yaml", "another: gateway's");
    let from_text = |lab: &Lab| Config::from_yaml(&lab.config.to_string(), &lab.scratch.project).unwrap();
    let gateway = Gateway::builder(from_text(&lab)).build().await.unwrap();
    let server = serve(gateway.router()).await;
    let client = client(format!("{}/mcp", server.url)).await;

    lab.map("up", "tools: {get_item: {verb: read, confirm: sure}}");
    gateway.reload().await.unwrap();
    client.call("up__get_item", json!({})).await.refused("sure");
    lab.map("up", "tools: [");
    assert!(gateway.reload().await.is_err());
    client.call("up__get_item", json!({})).await.refused("sure");
    assert!(upstream.calls().is_empty());

    lab.map("up", "tools: {get_item: {verb: read, confirm: sure}}");
    lab.config["mode"] = "observe".into();
    let _added = lab.add_upstream("added", Via::Http).await;
    let reloaded = gateway.reload_with(from_text(&lab)).await.unwrap();
    assert!(reloaded.added == ["added"] && reloaded.weakened[0].contains("no longer enforced"), "{reloaded:?}");
    client.call("up__get_item", json!({})).await.ran();
    gateway.shutdown().await;
    assert!(gateway.reload().await.is_err_and(|error| error.to_string().contains("shutting down")));
    assert!(Config::from_yaml("mdoe: enforce", ".").is_err_and(|error| error.to_string().contains("(config text)")));
}

#[tokio::test]
async fn a_handler_sees_the_verb_amount_and_caller_and_whether_the_arguments_are_whole() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    lab.map(
        "up",
        "tools: {create_item: {verb: transact, amount: {from_arg: cents, currency: EUR, minor_units: true}}}",
    );
    lab.core.decides("allow", &["look"]);
    let seen = Record::<ObligedCall>::default();
    let kept = seen.clone();
    let look = move |call| {
        kept.push(call);
        async { Ok::<_, String>(()) }
    };
    let server = serve(Gateway::builder(config(&lab)).obligation("look", look).build().await.unwrap().router()).await;
    let client = client(format!("{}/mcp", server.url)).await;
    client.call("up__create_item", json!({"cents": 1999})).await.ran();
    client.call("up__get_item", json!({"text": "word ".repeat(10_000)})).await.ran();

    let describe = |call: &ObligedCall| {
        json!([call.verb(), call.count(), call.amount(), call.currency(), call.agent_id(), call.arguments_shortened()])
    };
    let (seen, caller) = (seen.all(), "agent:mcp-client/mcp-http:anonymous");
    assert_eq!(describe(&seen[0]), json!(["transact", 1, 19.99, "EUR", caller, false]));
    assert_eq!(describe(&seen[1]), json!(["read", 1, null, null, caller, true]));
    let made = ObligedCall::new("up", "create_item", json!({})).with_verb("transact").with_amount(19.99, "EUR");
    let made = made.with_caller(caller, Some("ada"), &["ops"]);
    assert_eq!(describe(&made), describe(&seen[0]));
    assert!(made.on_behalf_of() == Some("ada") && made.groups() == ["ops"]);
}

#[test]
fn the_manual_names_each_feature_of_serde_json_that_a_host_inherits() {
    let manifest: toml_edit::DocumentMut = include_str!("../../../Cargo.toml").parse().unwrap();
    for feature in manifest["dependencies"]["serde_json"]["features"].as_array().unwrap() {
        assert!(
            include_str!("../../../docs/reference/library.md")
                .contains(&format!("| `{}` |", feature.as_str().unwrap()))
        );
    }
}
