//! A peer that stops reading is slowed down or cut off. Memory stays bounded, and every call is told the truth.

use futures::future::join_all;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::process::{Usage, start};
use crate::service::web::{get_item, message, opening};
use crate::support::{Gateway, Hello, Lab, Upstream, Via, http_client, patiently};

const RESULT_BYTES: usize = 10_000_000;
/// Their results alone would take 380 MiB.
const CALLS: usize = 40;
/// The budget for results, one message beyond it, and room for the process, its connections and its allocator.
const ALLOWED_KIB: usize = (128 + 32 + 170) << 10;

/// A lab whose upstream reads through a `cat`, which `pause_input` can stop.
async fn with_pausable_upstream() -> (Lab, Upstream) {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let ([bridge, address], pid_file) = (upstream.command(), lab.scratch.project.join("cat.pid"));
    let script = r#"sh -c 'echo $$ > "$0"; exec cat' "$2" | "$0" "$1""#;
    lab.entry()["command"] = json!(["sh", "-c", script, bridge, address, pid_file]);
    (lab, upstream)
}

async fn pause_input(lab: &Lab, is_paused: bool) {
    let order = format!("kill -{} {}", if is_paused { "STOP" } else { "CONT" }, lab.scratch.read("cat.pid"));
    assert!(tokio::process::Command::new("sh").args(["-c", &order]).status().await.unwrap().success());
}

fn answer_with_large_results(upstream: &Upstream) {
    upstream.on("get_item", async |call| {
        let result = format!(r#"{{"content":[{{"type":"text","text":"{}"}}]}}"#, "x".repeat(RESULT_BYTES));
        call.send_raw(format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, call.request["id"]));
    });
}

#[tokio::test]
async fn an_upstream_that_pings_and_reads_no_answer_is_slowed_down() {
    const PINGS: usize = 20_000;
    let (mut lab, upstream) = with_pausable_upstream().await;
    let (_other, running) = (lab.add_upstream("other", Via::Stdio).await, upstream.intercept("get_item"));
    let mut gateway = start(&lab, Via::Stdio, "");
    let client = gateway.client(Hello::default()).await;
    let answer = client.begin(json!(1), "tools/call", get_item()).await;
    let (call, before) = (running.first(|_| true).await, Usage::of(&gateway));

    pause_input(&lab, true).await;
    call.send_fragment(String::from_iter(
        (0..PINGS).map(|id| format!("{{\"jsonrpc\":\"2.0\",\"id\":\"ping-{id}\",\"method\":\"ping\"}}\n")),
    ));
    call.answer_as_usual();
    for _ in 0..100 {
        client.call("other__get_item", json!({})).await.ran();
    }
    assert!(client.received.matching(|message| message["id"] == 1).is_empty(), "all the pings were read");
    pause_input(&lab, false).await;

    answer.await.ran();
    upstream.lines.nth(PINGS - 1, |line| line.contains("ping-")).await;
    assert!(Usage::of(&gateway).peak_kib < before.peak_kib + (40 << 10), "{before:?}, {:?}", Usage::of(&gateway));
}

#[tokio::test]
async fn calls_that_never_reached_a_stuck_upstream_are_told_that_they_did_not_run() {
    let (mut lab, upstream) = with_pausable_upstream().await;
    lab.entry()["call_timeout"] = 3.into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__create_item", json!({})).await.ran();

    pause_input(&lab, true).await;
    // Each is larger than the pipe, so only the first can begin to be written.
    let answers = join_all((0..4).map(|_| client.call("up__get_item", json!({"a": "x".repeat(2_000_000)})))).await;
    let told = |text| answers.iter().filter(|answer| answer.text().contains(text)).count();
    assert_eq!((told("it may have run"), told("did not run")), (1, 3), "{answers:?}");
    pause_input(&lab, false).await;

    client.call("up__create_item", json!({})).await.ran();
    assert_eq!(upstream.calls().iter().filter(|call| call["name"] == "get_item").count(), 1);
}

#[tokio::test]
async fn a_stdio_client_that_pauses_gets_every_answer() {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    answer_with_large_results(&upstream);
    let mut gateway = start(&lab, Via::Stdio, "");
    let (mut input, output) = gateway.take_streams();
    let call = |id| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": get_item()});
    let requests = [opening()].into_iter().chain((100..100 + CALLS).map(call));
    input.write_all(String::from_iter(requests.map(|request| format!("{request}\n"))).as_bytes()).await.unwrap();
    // The gateway logs a call when its result is there. Thirteen results fill the budget.
    gateway.log.nth(12, |line| line.contains("get_item")).await;

    let (mut lines, mut answered) = (BufReader::with_capacity(1 << 20, output).split(b'\n'), 0);
    while answered < CALLS {
        answered += usize::from(patiently(lines.next_segment()).await.unwrap().unwrap().len() > RESULT_BYTES);
    }
    assert_eq!(upstream.calls().len(), CALLS);
    assert!(Usage::of(&gateway).peak_kib < ALLOWED_KIB, "{:?}", Usage::of(&gateway));
}

/// Makes more calls than there is memory for, reads no result, and then has one more call served.
async fn leave_results_unread(lab: &Lab, upstream: &Upstream, calls: usize) -> (Gateway, Vec<reqwest::Response>) {
    answer_with_large_results(upstream);
    let mut gateway = start(lab, Via::Http, "");
    let (client, url, http) = (gateway.client(Hello::default()).await, gateway.url("/mcp").await, http_client());
    let call = async |id: usize| {
        let mut call = message("tools/call", get_item());
        call["id"] = id.into();
        http.post(&url).header("mcp-session-id", client.session_id().unwrap()).json(&call).send().await.unwrap()
    };
    let unread = patiently(join_all((0..calls).map(call))).await;
    assert_eq!(client.call("up__get_item", json!({})).await.ran().text().len(), RESULT_BYTES);
    assert!(Usage::of(&gateway).peak_kib < ALLOWED_KIB, "{:?}", Usage::of(&gateway));
    (gateway, unread)
}

#[tokio::test]
async fn slow_http_clients_hold_up_nobody_and_lose_nothing() {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    // Only just more than fit, since a client that reads nothing for 30 seconds is cut off in any case.
    let (_gateway, unread) = leave_results_unread(&lab, &upstream, 15).await;
    let text = vec![b'x'; RESULT_BYTES];
    for body in join_all(unread.into_iter().map(reqwest::Response::bytes)).await {
        let body = body.unwrap();
        let start = body.windows(4).position(|bytes| bytes == b"xxxx").unwrap();
        assert!(body[start..].starts_with(&[&text[..], b"\"}]"].concat()));
    }
}

#[tokio::test]
async fn with_no_temporary_folder_http_clients_that_never_read_are_cut_off() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.env.insert("TMPDIR", lab.scratch.project.join("missing").display().to_string());
    let (gateway, _unread) = leave_results_unread(&lab, &upstream, CALLS).await;
    gateway.logs("its client has stopped reading").await;
}

#[tokio::test]
async fn upstreams_that_stall_in_a_large_reply_give_up_its_memory() {
    let (mut lab, mut upstreams) = (Lab::new().await, Vec::new());
    for index in 0..6 {
        let upstream = lab.add_upstream(&format!("up{index}"), Via::Stdio).await;
        upstream.on("get_item", async |call| {
            let start = format!(r#"{{"jsonrpc":"2.0","id":{},"result":{{"a":""#, call.request["id"]);
            call.send_fragment(start + &"x".repeat(3 * RESULT_BYTES));
            std::future::pending().await
        });
        upstreams.push(upstream);
    }
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for index in 0..upstreams.len() {
        drop(client.begin(index.into(), "tools/call", json!({"name": format!("up{index}__get_item")})).await);
    }
    client.received.first(|message| message.to_string().contains("stopped coming halfway")).await;
}
