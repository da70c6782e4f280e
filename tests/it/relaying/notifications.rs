//! List changes, resource updates and log messages.

use serde_json::json;

use super::{Rig, able, get_item, heard};
use crate::support::{Hello, MODERN, Via, on_each_transport, on_every_pair, text_result, tool};

on_every_pair!(every_list_change_is_passed_on, log_messages_follow_the_level, a_modern_client_listens);
on_each_transport!(a_subscription_is_shared_and_renewed);

const UPDATED: &str = "notifications/resources/updated";

async fn every_list_change_is_passed_on(front: Via, back: Via) {
    let Rig { upstream, client, .. } = &Rig::new(front, back).await;
    client.tool_names().await;
    *upstream.tools.lock() = vec![tool("get_more")];
    for list in ["tools", "prompts", "resources"] {
        let method = format!("notifications/{list}/list_changed");
        upstream.announce(&method, json!({})).await;
        client.hears(&method).await;
    }
    assert_eq!(client.tool_names().await, ["up__get_more"]);
}

async fn log_messages_follow_the_level(front: Via, back: Via) {
    let Rig { upstream, client, .. } = &Rig::new(front, back).await;
    client.request("logging/setLevel", json!({"level": "warning"})).await.result();
    assert_eq!(upstream.hears("logging/setLevel").await["params"], json!({"level": "warning"}));
    let message = |level| json!({"level": level, "logger": "db", "data": {"n": 1}});
    upstream.on("get_item", move |call| async move {
        ["info", "error"].iter().for_each(|level| call.notify("notifications/message", message(*level)));
        call.reply(text_result("done"));
    });
    client.call("up__get_item", json!({})).await.ran();
    upstream.announce("notifications/message", message("alert")).await;
    client.received.first(|received| received["params"]["level"] == "alert").await;
    assert_eq!(heard(client, "notifications/message"), [message("error"), message("alert")]);
}

async fn a_subscription_is_shared_and_renewed(back: Via) {
    let mut rig = Rig::new(Via::Http, back).await;
    let (second, bystander) = (rig.gateway.client(Hello::default()).await, rig.gateway.client(Hello::default()).await);
    let Rig { upstream, client: first, .. } = &rig;
    let resource = json!({"uri": "doc://a"});
    for client in [first, &second] {
        client.request("resources/subscribe", resource.clone()).await.result();
    }
    first.request("resources/unsubscribe", resource.clone()).await.result();
    upstream.announce(UPDATED, resource.clone()).await;
    upstream.announce("notifications/prompts/list_changed", json!({})).await;
    for (client, updates) in [(first, 0), (&second, 1), (&bystander, 0)] {
        client.hears("notifications/prompts/list_changed").await;
        assert_eq!(heard(client, UPDATED), vec![resource.clone(); updates]);
    }

    upstream.crash();
    upstream.received.nth(1, |message| message["method"] == "resources/subscribe").await;
    second.close().await;
    assert_eq!(upstream.hears("resources/unsubscribe").await["params"], resource);
}

async fn a_modern_client_listens(front: Via, back: Via) {
    for revision in ["2025-06-18", MODERN] {
        let rig = Rig::with(front, back, able(MODERN), |_, up| *up.revision.lock() = revision).await;
        let Rig { upstream, client, .. } = &rig;
        let wanted = json!({"notifications": {"toolsListChanged": true, "resourceSubscriptions": ["doc://a"]}});
        let _open = client.begin("watch".into(), "subscriptions/listen", wanted).await;
        client.hears("notifications/subscriptions/acknowledged").await;
        upstream.received.first(|message| message.to_string().contains("doc://a")).await;
        upstream.announce("notifications/prompts/list_changed", json!({})).await;
        upstream.announce(UPDATED, json!({"uri": "doc://a"})).await;
        upstream.announce("notifications/tools/list_changed", json!({})).await;
        for method in [UPDATED, "notifications/tools/list_changed"] {
            assert_eq!(
                client.hears(method).await["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
                "watch"
            );
        }
        assert!(heard(client, "notifications/prompts/list_changed").is_empty());
    }
}

#[tokio::test]
async fn a_modern_client_gets_the_log_messages_that_its_request_asks_for() {
    let Rig { upstream, client, .. } = &Rig::with(Via::Http, Via::Stdio, able(MODERN), |_, _| {}).await;
    upstream.on("get_item", async |call| {
        call.notify("notifications/message", json!({"level": "info", "data": "working"}));
        call.reply(text_result("done"));
    });
    for meta in [json!({}), json!({"io.modelcontextprotocol/logLevel": "info"})] {
        client.request("tools/call", get_item(meta)).await.ran();
    }
    assert_eq!(heard(client, "notifications/message").len(), 1);
}

#[tokio::test]
async fn an_unsubscribe_is_answered_only_after_the_upstream_has_answered_it() {
    let Rig { upstream, client, .. } = &Rig::new(Via::Stdio, Via::Stdio).await;
    let (resource, requests) = (json!({"uri": "doc://a"}), upstream.intercept("resources/unsubscribe"));
    client.request("resources/subscribe", resource.clone()).await.result();
    let answer = client.begin("leaving".into(), "resources/unsubscribe", resource).await;
    let request = requests.first(|_| true).await;
    client.request("ping", json!({})).await.result();
    assert!(client.received.matching(|message| message["id"] == "leaving").is_empty());
    request.answer_as_usual();
    answer.await.result();
}

#[tokio::test]
async fn a_session_with_no_stream_keeps_one_notice_for_each_list() {
    let mut rig = Rig::new(Via::Http, Via::Stdio).await;
    let absent = rig.gateway.silent_client(Hello::default()).await;
    absent.request("initialize", crate::service::web::opening()["params"].clone()).await.result();
    absent.notify("notifications/initialized", json!({})).await;
    let Rig { upstream, client, .. } = &rig;
    let (tools, prompts) = ("notifications/tools/list_changed", "notifications/prompts/list_changed");
    for change in 0..5 {
        upstream.tools.lock().push(tool(&format!("get_{change}")));
        upstream.announce(tools, json!({})).await;
        client.received.nth(change, |message| message["method"] == tools).await;
    }
    absent.open_stream().await;
    upstream.announce(prompts, json!({})).await;
    absent.hears(prompts).await;
    assert_eq!(heard(&absent, tools).len(), 1);
}

#[tokio::test]
async fn one_upstreams_change_does_not_repeat_the_warnings_about_another() {
    let (mut lab, steady) = crate::support::Lab::with_upstream(Via::Stdio).await;
    let restless = lab.add_upstream("restless", Via::Stdio).await;
    lab.run(&["pin"]).await.exits(0);
    steady.tools.lock().push(tool("get_unpinned"));
    let (mut gateway, client) = lab.connect(Via::Stdio).await;
    for change in 0..3 {
        restless.tools.lock().pop();
        restless.announce("notifications/tools/list_changed", json!({})).await;
        client.received.nth(change, |message| message["method"] == "notifications/tools/list_changed").await;
        assert_eq!(client.tool_names().await.len(), 7 - change);
    }
    client.close().await;
    gateway.exit_code().await;
    assert_eq!(gateway.log.matching(|line| line.contains("'up__get_unpinned' is withheld")).len(), 1);
}
