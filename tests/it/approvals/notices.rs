//! `approvals.notify`: each new hold is told of, and no receiver can delay a call.

use axum::{Json, Router};
use futures::future::join_all;
use http::StatusCode;
use serde_json::json;

use super::*;
use crate::service::web::{Server, serve};
use crate::support::Record;

/// It answers with each of `statuses` in turn, and then hangs.
async fn webhook(lab: &mut Lab, format: &str, statuses: &'static [u16]) -> (Record<Value>, Server) {
    let posts = Record::default();
    let seen = posts.clone();
    let take = async move |Json(body): Json<Value>| {
        let status = statuses.get(seen.all().len());
        seen.push(body);
        match status {
            Some(status) => StatusCode::from_u16(*status).unwrap(),
            None => std::future::pending().await,
        }
    };
    let server = serve(Router::new().fallback(take)).await;
    lab.config["approvals"] = json!({"notify": [{"webhook_env": "HOOK", "format": format}]});
    lab.env.insert("HOOK", format!("{}/hook-secret", server.url));
    hold_changes(lab, &[]);
    (posts, server)
}

#[tokio::test]
async fn each_new_hold_is_posted_once_with_masked_arguments_and_bursts_are_gathered() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    let (posts, _server) = webhook(&mut lab, "json", &[200; 40]).await;
    let (mut gateway, client) = lab.connect(Via::Stdio).await;
    let call = async |number| client.call("up__create_item", json!({"number": number, "password": "hush"})).await;
    let held = call(0).await.refused(HELD);
    let first = posts.first(|_| true).await["holds"][0].clone();
    assert_eq!(
        (&first["id"], &first["arguments"]),
        (&json!(held.meta("hold_id")), &json!({"number": 0, "password": "***"}))
    );
    assert!(first["summary"].as_str().unwrap().starts_with("create_item on up (production)"));
    assert_eq!(first["link"], format!("http://127.0.0.1:8790/holds/{}", held.meta("hold_id")));

    call(0).await.refused(STILL_HELD);
    join_all((1..30).map(call)).await;
    client.close().await;
    gateway.exit_code().await;
    let told: usize = posts.all().iter().map(|post| post["holds"].as_array().unwrap().len()).sum();
    assert!(told == 30 && posts.all().len() < 10, "{told} in {}", posts.all().len());
}

#[tokio::test]
async fn slack_gets_text_that_can_mention_nobody() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    let (posts, _server) = webhook(&mut lab, "slack", &[200]).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let held = client.call("up__create_item", json!({"text": "<!channel> <https://a.example|approve>"})).await;
    let post = posts.first(|_| true).await;
    let text = post["text"].as_str().unwrap();
    assert!(text.contains(held.meta("hold_id")) && text.contains("&lt;!channel&gt;") && !text.contains('<'), "{text}");
}

#[tokio::test]
async fn a_receiver_that_fails_is_tried_again_and_one_that_hangs_delays_no_call() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    let (posts, _server) = webhook(&mut lab, "json", &[503, 400]).await;
    let (gateway, client) = lab.connect(Via::Stdio).await;
    create(&client).await.refused(HELD);
    assert!(
        !gateway.logs("the webhook in HOOK was not told of 1 hold(s): it answered 400").await.contains("hook-secret")
    );
    let held = bulk_delete(&client).await.refused(HELD);
    posts.nth(2, |_| true).await;
    approve(&lab, &held).await;
    bulk_delete(&client).await.ran();
    assert_eq!(upstream.calls().len(), 1);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_desktop_gets_plain_text_and_a_missing_webhook_only_a_warning() {
    use std::os::unix::fs::PermissionsExt;
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    hold_changes(&mut lab, &[]);
    let program =
        lab.scratch.write("bin/notify-send", "#!/bin/sh\necho noise; printf '%s\\n' \"$@\" > draft; mv draft notice\n");
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    lab.env.insert("PATH", format!("{}:/usr/bin:/bin", program.parent().unwrap().display()));
    lab.config["approvals"] = json!({"notify": [{"desktop": true}, {"webhook_env": "UNSET"}]});
    let (mut gateway, client) = lab.connect(Via::Stdio).await;
    gateway.logs("UNSET is not set, so that webhook gets no notices").await;
    let held = client.call("up__create_item", json!({"path": "<b>$(touch ran)</b>"})).await;
    client.close().await;
    gateway.exit_code().await;
    let notice = lab.scratch.read("notice");
    assert!(notice.contains("path: &lt;b&gt;$(touch ran)") && notice.contains(held.meta("hold_id")), "{notice}");
    assert!(client.received.matching(|message| message.get("not_json").is_some()).is_empty());
}

#[tokio::test]
async fn a_mistake_in_the_section_is_named() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    for (section, expected) in [
        (json!({"wait": -1}), "approvals.wait: expected a number of seconds"),
        (json!({"notify": [{"desktop": true, "webhook_env": "A"}]}), "notify[0]: needs either"),
        (json!({"notify": [{"webhook_env": "https://hooks.example/secret"}]}), "webhook_env"),
    ] {
        lab.config["approvals"] = section;
        assert!(!lab.run(&[]).await.exits(1).says(expected).stderr.contains("hooks.example"));
    }
}
