//! The log, and the trace that a call belongs to.

use std::process::Stdio;

use regex::Regex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStderr, Command};

use super::web::get_item;
use crate::support::{Client, Gateway, Hello, Lab, Via, on_each_transport, patiently};

/// Each logs two lines.
const FLOOD_CALLS: usize = 200;
const TRACE: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

#[tokio::test]
async fn every_line_of_a_json_log_is_one_object() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    upstream.on("get_item", async |exchange| {
        exchange.print_to_stderr("a \"child\" speaks");
        exchange.answer_as_usual();
    });
    let mut gateway = Gateway::start(lab.command(&["--log-format", "json"]), Via::Http);
    let client = gateway.client(Hello::default()).await;
    let allowed = client.call("up__get_item", json!({})).await.ran();
    client.call("two\nlines", json!({})).await.refused("unknown tool");
    gateway.logs("speaks").await;
    gateway.signal("TERM").await;
    gateway.exit_code().await;
    lab.config["mode"] = "enforced".into();
    let failed = lab.run(&["--log-format", "json"]).await.exits(1);

    let lines = gateway.log.all().into_iter().chain(failed.stderr.lines().map(str::to_owned));
    let events: Vec<Value> = lines.map(|line| serde_json::from_str(&line).expect(&line)).collect();
    assert!(events.iter().all(|event| ["timestamp", "level", "message"].iter().all(|key| event[key].is_string())));
    let call = events.iter().find(|event| event["decision_id"] == allowed.meta("decision_id")).unwrap();
    assert_eq!([&call["tool"], &call["upstream"], &call["verdict"]], ["up__get_item", "up", "allow"]);
    assert_eq!(events.last().unwrap()["level"], "error");
}

on_each_transport!(a_traceparent_reaches_core_and_the_upstream);

async fn a_traceparent_reaches_core_and_the_upstream(back: Via) {
    let (lab, upstream) = Lab::with_upstream(back).await;
    let (mut gateway, plain) = lab.connect(Via::Http).await;
    let mut call = get_item();
    call["_meta"] = json!({"traceparent": TRACE});
    plain.request("tools/call", call).await.ran();
    let traced = gateway.client(Hello { headers: vec![("traceparent", TRACE.into())], ..Hello::default() }).await;
    traced.request("tools/call", get_item()).await.ran();
    plain.request("tools/call", get_item()).await.ran();

    let expected = [json!(TRACE), json!(TRACE), Value::Null];
    let at_core: Vec<_> = lab.core.envelopes.all().iter().map(|sent| sent["context"]["traceparent"].clone()).collect();
    let at_upstream: Vec<_> = upstream.calls().iter().map(|call| call["_meta"]["traceparent"].clone()).collect();
    assert_eq!([at_core, at_upstream], [expected.clone(), expected]);
    let as_header =
        upstream.http_requests.matching(|head| head.headers.get("traceparent").is_some_and(|id| id == TRACE));
    assert_eq!(as_header.len(), if back == Via::Http { 2 } else { 0 });
}

/// Fills the log's pipe and its backlog, and goes on calling.
async fn overflow_the_log(lab: &Lab) -> (Child, Lines<BufReader<ChildStderr>>) {
    let mut command = lab.command(&["--transport", "streamable-http", "--port", "0"]);
    let mut gateway = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(gateway.stderr.take().unwrap()).lines();
    let listening = next_line_with("listening on ", &mut log).await;
    let client = Client::over_http(listening.split_once("listening on ").unwrap().1.to_owned(), Hello::default());
    client.shake_hands().await;
    // With no audit file, this obligation logs the arguments: 30 KB a call.
    lab.core.decides("allow", &["audit:full"]);
    for _ in 0..FLOOD_CALLS {
        client.call("up__get_item", json!({"text": "x ".repeat(15_000)})).await.ran();
    }
    (gateway, log)
}

async fn next_line_with(text: &str, log: &mut Lines<BufReader<ChildStderr>>) -> String {
    loop {
        let line = patiently(log.next_line()).await.unwrap().unwrap();
        if line.contains(text) {
            return line;
        }
    }
}

#[tokio::test]
async fn a_log_that_nobody_reads_stops_no_call_and_counts_what_it_drops() {
    let (lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let (_gateway, mut log) = overflow_the_log(&lab).await;
    let report = Regex::new(r"WARN: (\d+) log line\(s\) were dropped, because stderr was not being read").unwrap();
    let mut kept = 0;
    let dropped: usize = loop {
        let line = next_line_with("", &mut log).await;
        match report.captures(&line) {
            Some(found) => break found[1].parse().unwrap(),
            None => kept += usize::from(line.contains("'up__get_item'")),
        }
    };
    assert_eq!(kept + dropped, 2 * FLOOD_CALLS);
}

#[tokio::test]
async fn a_log_that_nobody_reads_does_not_hold_up_the_exit() {
    let (lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let (gateway, _unread) = overflow_the_log(&lab).await;
    let order = format!("kill -TERM {}", gateway.id().unwrap());
    assert!(Command::new("sh").args(["-c", &order]).status().await.unwrap().success());
    let ended = patiently(gateway.wait_with_output()).await.unwrap();
    assert_eq!((ended.status.code(), ended.stdout), (Some(0), Vec::new()));
}
