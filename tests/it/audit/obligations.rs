//! `audit:full`, `redact:pii` and `rate_limit`.

use serde_json::json;

use super::{FILE, audited, every_outcome, every_record};
use crate::support::{Gateway, Hello, Lab, Via, on_every_pair};

on_every_pair!(personal_data_is_masked_in_all_that_a_call_returns);

#[tokio::test]
async fn the_full_record_is_in_the_file_before_the_tool_runs() {
    let (lab, upstream) = audited().await;
    lab.core.decides("allow", &["audit:full"]);
    let calls = upstream.intercept("get_item");
    let (gateway, client) = lab.connect(Via::Stdio).await;
    std::fs::remove_file(lab.scratch.project.join(FILE)).unwrap();
    let params = json!({"name": "up__get_item", "arguments": {"id": 7, "password": "hush"}});
    let answer = client.begin(json!(1), "tools/call", params).await;
    let call = calls.first(|_| true).await;
    assert_eq!(every_record(&lab)[0]["arguments"], json!({"id": 7, "password": "***"}));
    call.answer_as_usual();
    answer.await.ran();
    assert_eq!(every_outcome(&lab), json!(["dispatching", "completed"]));
    gateway.logs("OBLIGATION 'audit:full' honored for 'up__get_item'").await;
    assert_eq!(lab.run(&["audit", "report", FILE, "--json"]).await.json()["calls"], 1);
}

#[tokio::test]
async fn with_no_file_the_full_record_goes_to_the_log() {
    let (lab, _upstream) = Lab::with_upstream(Via::Http).await;
    lab.core.decides("allow", &["audit:full"]);
    let (gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({"id": 7, "password": "hush"})).await.ran();
    let line = gateway.logs("OBLIGATION 'audit:full' honored for").await;
    assert!(line.contains(r#""arguments":{"id":7,"password":"***"}"#), "{line}");
}

#[tokio::test]
async fn a_file_that_takes_no_more_refuses_only_the_calls_that_must_be_recorded() {
    let (lab, upstream) = audited().await;
    lab.core.decides("allow", &["audit:full"]);
    lab.write_config();
    let mut limited = tokio::process::Command::new("/bin/sh");
    limited.args(["-c", r#"ulimit -f 0; exec "$0""#, env!("CARGO_BIN_EXE_reeflex-mcp")]);
    limited.current_dir(&lab.scratch.project).env_clear().env("HOME", &lab.scratch.home);
    let mut gateway = Gateway::start(limited, Via::Stdio);
    let client = gateway.client(Hello::default()).await;
    client.call("up__get_item", json!({})).await.refused("obligation 'audit:full' failed").refused("too large");
    assert!(upstream.calls().is_empty());
    lab.core.decides("allow", &[]);
    client.call("up__get_item", json!({})).await.ran();
    gateway.logs("ERROR: cannot write to the audit file").await;
}

async fn personal_data_is_masked_in_all_that_a_call_returns(front: Via, back: Via) {
    const PLAIN: &str = "ada@example.com, +44 20 7946 0958, 4111 1111 1111 1111, GB82WEST12345698765432, \
                         123-45-6789; order 1234567890 of 2026-01-02";
    const MASKED: &str = "[REDACTED:email], [REDACTED:phone], [REDACTED:card], [REDACTED:iban], \
                          [REDACTED:ssn]; order 1234567890 of 2026-01-02";
    let result = |text: &str| {
        let embedded = json!({"type": "resource", "resource": {"uri": "file:///a", "text": text}});
        let image = json!({"type": "image", "mimeType": "image/png", "data": "4111111111111111"});
        json!({"content": [{"type": "text", "text": text}, embedded, image], "structuredContent": {"rows": [text]}})
    };
    let (lab, upstream) = Lab::with_upstream(back).await;
    lab.core.decides("allow", &["redact:pii"]);
    upstream.on("get_item", move |call| async move {
        let token = &call.request["params"]["_meta"]["progressToken"];
        call.notify("notifications/progress", json!({"progressToken": token, "progress": 1, "message": PLAIN}));
        call.notify("notifications/message", json!({"level": "error", "data": PLAIN}));
        call.reply(result(PLAIN));
    });
    upstream.on("create_item", async |call| call.fail(json!({"code": -1, "message": PLAIN, "data": [PLAIN]})));
    let (_gateway, client) = lab.connect(front).await;

    let params = json!({"name": "up__get_item", "_meta": {"progressToken": "p"}});
    let mut returned = client.request("tools/call", params).await.ran().result();
    returned.as_object_mut().unwrap().remove("_meta");
    assert_eq!(returned, result(MASKED));
    assert_eq!(client.hears("notifications/progress").await["params"]["message"], MASKED);
    assert_eq!(client.hears("notifications/message").await["params"]["data"], MASKED);
    let error = client.call("up__create_item", json!({})).await.error();
    assert_eq!([&error["message"], &error["data"]], [&json!(MASKED), &json!([MASKED])]);

    lab.core.decides("allow", &[]);
    assert_eq!(client.call("up__create_item", json!({})).await.text(), PLAIN);
}

#[tokio::test]
async fn each_session_has_its_own_rate_and_is_told_how_long_to_wait() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.core.decides("allow", &["rate_limit"]);
    let (_unconfigured, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({})).await.refused("obligations.rate_limit.per_minute");

    lab.config["obligations"] = json!({"rate_limit": {"per_minute": 2}});
    lab.config["clients"] = json!([{"token_env": "A", "session_id": "a"}, {"token_env": "B", "session_id": "b"}]);
    lab.env.extend([("A", "token-a".into()), ("B", "token-b".into())]);
    let mut gateway = lab.start(Via::Http);
    for token in ["token-a", "token-b"] {
        let headers = vec![("authorization", format!("Bearer {token}"))];
        let client = gateway.client(Hello { headers, ..Hello::default() }).await;
        client.call("up__get_item", json!({})).await.ran();
        client.call("up__get_item", json!({})).await.ran();
        let refusal = client.call("up__get_item", json!({})).await.refused("RateLimited").refused("; wait ");
        assert!((1..=60_000).contains(&refusal.result()["_meta"]["retry_after_ms"].as_u64().unwrap()));
    }
    assert_eq!(upstream.calls().len(), 4);
}
