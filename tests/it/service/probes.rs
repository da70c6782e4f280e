//! `/healthz`, `/readyz` and `/metrics`.

use std::collections::HashMap;

use axum::Router;
use regex::Regex;
use serde_json::json;

use super::web::{add_clients, answer, get, get_item, reload, serve, status};
use crate::support::{Gateway, Lab, Via, patiently};

async fn becomes(gateway: &Gateway, expected: u16) {
    patiently(async { while status(get(gateway, "/readyz").await).await != expected {} }).await;
}

#[tokio::test]
async fn probes_need_no_token_and_take_any_host() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    add_clients(&mut lab);
    lab.config["mode"] = "observe".into();
    let gateway = lab.start(Via::Http);
    for path in ["/healthz", "/readyz", "/metrics"] {
        assert_eq!(status(get(&gateway, path).await.header("host", "pod.example")).await, 200);
    }
}

#[tokio::test]
async fn readiness_needs_core_only_in_enforce() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let gateway = lab.start(Via::Http);
    becomes(&gateway, 200).await;
    let broken = serve(Router::new().fallback(async || http::StatusCode::BAD_GATEWAY)).await;
    lab.config["core"] = broken.url.clone().into();
    for (mode, expected) in [("enforce", 503), ("observe", 200)] {
        lab.config["mode"] = mode.into();
        reload(&lab, &gateway).await;
        assert_eq!(status(get(&gateway, "/readyz").await).await, expected);
        assert_eq!(status(get(&gateway, "/healthz").await).await, 200);
    }
}

#[tokio::test]
async fn readiness_follows_required_upstreams_only() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let optional = lab.add_upstream("optional", Via::Stdio).await;
    optional.on("initialize", async |exchange| exchange.break_off(1));
    lab.config["upstreams"][1]["required"] = false.into();
    let gateway = lab.start(Via::Http);
    becomes(&gateway, 200).await;
    let restarts = upstream.intercept("initialize");
    upstream.crash();
    let restart = restarts.first(|_| true).await;
    let (code, report) = answer(get(&gateway, "/readyz").await).await;
    assert_eq!((code, &report["problems"][0]), (503, &json!("required upstream 'up' is down")));
    assert_eq!(scrape(&gateway).await[r#"reeflex_mcp_upstream_up{upstream="up"}"#], 0.0);
    restart.answer_as_usual();
    becomes(&gateway, 200).await;
}

/// Reads version 0.0.4 of the text format strictly: each sample must be of the type declared before it.
async fn scrape(gateway: &Gateway) -> HashMap<String, f64> {
    let response = get(gateway, "/metrics").await.send().await.unwrap();
    assert!(response.headers()["content-type"].to_str().unwrap().starts_with("text/plain; version=0.0.4"));
    let sample = Regex::new(r#"^(([a-z_]+)(?:\{(?:[a-z]+="(?:[^"\\]|\\["\\n])*",?)+\})?) (\S+)$"#).unwrap();
    let (mut samples, mut names) = (HashMap::new(), Vec::new());
    for line in response.text().await.unwrap().lines().filter(|line| !line.starts_with("# HELP ")) {
        match line.strip_prefix("# TYPE ").and_then(|rest| rest.split_once(' ')) {
            Some((name, "histogram")) => names = ["bucket", "sum", "count"].map(|end| format!("{name}_{end}")).into(),
            Some((name, "counter" | "gauge")) => names = vec![name.to_owned()],
            _ => {
                let parts = sample.captures(line).unwrap_or_else(|| panic!("{line}"));
                assert!(names.contains(&parts[2].to_owned()), "{line}");
                assert_eq!(samples.insert(parts[1].to_owned(), parts[3].parse().unwrap()), None);
            }
        }
    }
    samples
}

#[tokio::test]
async fn metrics_count_calls_under_labels_that_no_caller_chose() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    let _quoted = lab.add_upstream(r#"a"b\c"#, Via::Http).await;
    let (gateway, client) = lab.connect(Via::Http).await;
    let running = upstream.intercept("get_item");
    let call = client.begin(json!(1), "tools/call", get_item()).await;
    let exchange = running.first(|_| true).await;
    assert_eq!(scrape(&gateway).await["reeflex_mcp_calls_in_flight"], 1.0);
    exchange.answer_as_usual();
    call.await.ran();
    lab.core.decides("deny", &[]);
    for tool in ["up__get_item", "up__create_item", "up__invented", "invented__tool"] {
        assert!(!client.call(tool, json!({})).await.has_run());
    }
    let samples = scrape(&gateway).await;
    for (series, expected) in [
        (r#"calls_total{upstream="up",verdict="allow"}"#, 1.0),
        (r#"calls_total{upstream="up",verdict="deny"}"#, 2.0),
        (r#"calls_total{upstream="up",verdict="require_approval"}"#, 0.0),
        (r#"calls_total{upstream="",verdict="refused"}"#, 2.0),
        ("core_duration_seconds_count", 3.0),
        (r#"upstream_duration_seconds_count{upstream="up"}"#, 1.0),
        ("calls_in_flight", 0.0),
        (r#"upstream_up{upstream="a\"b\\c"}"#, 1.0),
    ] {
        assert_eq!(samples.get(&format!("reeflex_mcp_{series}")), Some(&expected), "{series}");
    }
    assert!(samples.keys().all(|series| !series.contains("invented")));
}
