//! A core on loopback is reached directly, and any other through the usual proxy. Both get the same requests.

use std::convert::Infallible;
use std::future::ready;

use axum::body::{Body, Bytes};
use http::StatusCode;
use serde_json::json;

use crate::support::{Lab, Upstream, Via};

/// The stand-in is also the proxy, so it answers for any host.
async fn labs() -> Vec<(Lab, Upstream, bool)> {
    let mut labs = Vec::new();
    for (host, is_proxied) in [("127.0.0.1", false), ("localhost", false), ("far.invalid", true)] {
        let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
        lab.config["core"] = lab.core.url.replace("127.0.0.1", &format!("user:hush@{host}")).into();
        lab.env.insert("HTTP_PROXY", lab.core.url.clone());
        labs.push((lab, upstream, is_proxied));
    }
    labs
}

#[tokio::test]
async fn a_request_has_the_same_headers_either_way() {
    for (lab, _upstream, is_proxied) in labs().await {
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        client.call("up__get_item", json!({})).await.ran();
        let request = lab.core.requests.first(|request| request.uri.path() == "/v1/decide").await;
        let header = |name: &str| request.headers[name].to_str().unwrap();
        assert_eq!(request.uri.host().is_some(), is_proxied);
        assert!(lab.config["core"].as_str().unwrap().ends_with(&format!("@{}", header("host"))));
        assert_eq!([header("authorization"), header("content-type")], ["Basic dXNlcjpodXNo", "application/json"]);
        assert_eq!(header("accept"), "*/*");
        assert!(header("user-agent").starts_with("reeflex-mcp/"));
        // reeflex-core reads no chunked body.
        assert!(request.headers.contains_key("content-length"));
    }
}

#[tokio::test]
async fn a_redirect_or_an_endless_answer_blocks_either_way() {
    for (lab, upstream, _) in labs().await {
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        lab.core.answers(async |_| (StatusCode::TEMPORARY_REDIRECT, [("location", "/v1/decide")]));
        client.call("up__get_item", json!({})).await.refused("HTTP 307");

        let spaces = || futures::stream::repeat(Ok::<_, Infallible>(Bytes::from(vec![b' '; 1 << 20])));
        lab.core.answers(move |_| ready(Body::from_stream(spaces())));
        client.call("up__get_item", json!({})).await.refused("over the limit of 32 MiB");

        let silence = futures::stream::pending::<Result<Bytes, Infallible>>;
        lab.core.answers(move |_| ready(([("content-length", "40000000")], Body::from_stream(silence()))));
        client.call("up__get_item", json!({})).await.refused("over the limit of 32 MiB");
        assert_eq!((lab.core.envelopes.all().len(), upstream.calls().len()), (3, 0));
    }
}

#[tokio::test]
async fn only_a_proxy_gets_its_credentials() {
    for (mut lab, _upstream, is_proxied) in labs().await {
        lab.env.insert("HTTP_PROXY", lab.core.url.replace("//", "//proxy:hush@"));
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        client.call("up__get_item", json!({})).await.ran();
        for request in lab.core.requests.all() {
            let credentials = request.headers.get("proxy-authorization").map(|value| value.to_str().unwrap());
            assert_eq!(credentials, is_proxied.then_some("Basic cHJveHk6aHVzaA=="));
        }
    }
}

#[tokio::test]
async fn a_token_that_no_header_can_carry_blocks_calls_and_is_not_quoted() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    lab.env.insert("REEFLEX_CORE_TOKEN", "hush\nhush".into());
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let refusal = client.call("up__get_item", json!({})).await.refused("failing closed").refused("URL and token");
    assert!(!refusal.text().contains("hush") && lab.core.requests.all().is_empty());
}
