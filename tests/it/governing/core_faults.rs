//! A core that is wrong, slow or gone: enforce blocks and says why, and observe forwards.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use futures::future::join_all;
use http::StatusCode;
use serde_json::json;
use tokio::net::TcpSocket;

use crate::support::{Lab, Via, decision};

const ALLOW: &str = r#"{"decision": "allow"}"#;
const BAD_ANSWERS: [(u16, &str, &str); 15] = [
    (500, ALLOW, "HTTP 500"),
    (500, r#"{"decision": "deny", "reason": "policy evaluation unavailable"}"#, "policy evaluation unavailable"),
    (401, ALLOW, "REEFLEX_CORE_TOKEN"),
    (302, ALLOW, "HTTP 302"),
    (201, ALLOW, "HTTP 201"),
    (200, "<html>allow</html>", "not a JSON object"),
    (200, r#"["allow"]"#, "not a JSON object"),
    (200, "", "empty"),
    (200, r#"{"decision": {"allow": null}}"#, "not a valid decision"),
    (200, r#"{"decision": "Allow"}"#, "reeflex-mcp: unknown decision value 'Allow'"),
    (200, r#"{"decision": "deny", "decision": "allow"}"#, "duplicate field"),
    (200, r#"{"decision": "allow"} {}"#, "trailing"),
    (200, r#"{"decision": "allow", "obligations": "audit:full"}"#, "list of strings"),
    (200, r#"{"decision": "allow", "obligations": [1]}"#, "list of strings"),
    (200, r#"{"decision": "allow", "obligations": null}"#, "list of strings"),
];

#[tokio::test]
async fn only_a_well_formed_200_can_allow() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    let (_enforcing, enforced) = lab.connect(Via::Stdio).await;
    lab.env.insert("REEFLEX_MODE", "observe".into());
    let (observing, observed) = lab.connect(Via::Stdio).await;
    for (number, (status, body, cause)) in BAD_ANSWERS.into_iter().enumerate() {
        let status = StatusCode::from_u16(status).unwrap();
        lab.core.answers(move |_| std::future::ready((status, [("location", "/healthz")], body)));
        let refusal = enforced.call("up__get_item", json!({})).await.refused(cause).refused("failing closed");
        assert!(!refusal.text().contains("unreachable"), "{}", refusal.text());
        assert!(refusal.text().contains(refusal.meta("gateway_correlation_id")));
        assert_eq!(upstream.calls().len(), number);

        observed.call("up__get_item", json!({})).await.ran();
        observing.log.nth(number, |line| line.contains("WARN: observe mode -- reeflex-core unreachable/error")).await;
    }
}

#[tokio::test]
async fn a_token_that_core_quotes_reaches_neither_the_agent_nor_the_log() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    lab.env.insert("REEFLEX_CORE_TOKEN", "hush-core".into());
    lab.core.answers(async |_| (StatusCode::UNAUTHORIZED, r#"{"error": "unknown bearer hush-core"}"#));
    let (gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__get_item", json!({})).await.refused("unknown bearer ***");
    gateway.logs("unknown bearer ***").await;
}

#[tokio::test]
async fn a_core_that_is_down_blocks_every_kind_of_call() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    let never_listens = TcpSocket::new_v4().unwrap();
    never_listens.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    lab.config["core"] = format!("http://{}", never_listens.local_addr().unwrap()).into();
    let (_gateway, client) = lab.connect(Via::Http).await;
    for tool in client.tool_names().await {
        let call = client.call(&tool, json!({"ids": vec![0; 30]}));
        call.await.refused("reeflex-mcp: reeflex-core unreachable -- failing closed:");
    }
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn the_time_out_covers_a_core_that_hangs_or_drips() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.env.insert("REEFLEX_MCP_TIMEOUT", "0.3".into());
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    lab.core.answers(|_| std::future::pending::<()>());
    client.call("up__get_item", json!({})).await.refused("failing closed: timed out after 0.3s (REEFLEX_MCP_TIMEOUT)");
    lab.core.answers(async |_| {
        Body::from_stream(futures::stream::unfold(ALLOW, async |chunk| {
            tokio::time::sleep(Duration::from_millis(20)).await;
            Some((Ok::<_, Infallible>(chunk), " "))
        }))
    });
    client.call("up__get_item", json!({})).await.refused("timed out after 0.3s");
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn at_most_four_requests_are_open_to_core_and_the_rest_queue() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.env.insert("REEFLEX_MCP_TIMEOUT", "60".into());
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let (open, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let (seen, counter) = (lab.core.envelopes.clone(), most.clone());
    lab.core.answers(move |envelope| {
        let (open, seen) = (open.clone(), seen.clone());
        counter.fetch_max(open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        async move {
            seen.nth(3, |_| true).await;
            // Leaves time for a fifth request to arrive, if one could.
            tokio::time::sleep(Duration::from_millis(30)).await;
            open.fetch_sub(1, Ordering::SeqCst);
            Json(decision(&envelope, "allow", &[]))
        }
    });
    join_all((0..24).map(|_| client.call("up__get_item", json!({})))).await;
    assert_eq!((most.load(Ordering::SeqCst), upstream.calls().len(), lab.core.envelopes.all().len()), (4, 24, 24));
}
