//! Where the gateway will listen, and which names and web pages may reach it.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::web::{add_clients, opening, post_call, reload, status};
use crate::support::{Gateway, Lab, Via, http_client};

#[tokio::test]
async fn a_foreign_host_or_origin_is_refused() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    let (hosts, origins) = (["gateway.example", "inner.example:8443"], ["https://app.example"]);
    lab.config["service"] = json!({"stateless": true, "allowed_hosts": hosts, "allowed_origins": origins});
    let gateway = lab.start(Via::Http);
    let mut served = 0;
    for (header, value, expected) in [
        ("host", "localhost:1", 200),
        ("host", "[::1]:1", 200),
        ("host", "Gateway.Example:443", 200),
        ("host", "inner.example:8443", 200),
        ("host", "inner.example:1", 421),
        ("host", "other.example", 421),
        ("host", "localhost.other.example", 421),
        ("host", "other.example@localhost", 421),
        ("origin", "http://localhost:3000", 200),
        ("origin", "https://app.example", 200),
        ("origin", "http://app.example", 403),
        ("origin", "https://app.example:8443", 403),
        ("origin", "https://app.example.other.example", 403),
        ("origin", "null", 403),
    ] {
        assert_eq!(status(post_call(&gateway).await.header(header, value)).await, expected, "{header}: {value}");
        served += usize::from(expected == 200);
        assert_eq!(upstream.calls().len(), served);
    }
    gateway.logs("its Host 'other.example' is not in service.allowed_hosts").await;
}

/// As every HTTP/2 request does.
#[tokio::test]
async fn a_request_may_name_its_host_in_its_target() {
    let (lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let gateway = lab.start(Via::Http);
    let (address, body) = (gateway.url("").await.replace("http://", ""), opening().to_string());
    for (target, expected) in [("http://localhost/mcp", "200"), ("http://other.example/mcp", "421"), ("/mcp", "421")] {
        let mut socket = tokio::net::TcpStream::connect(&address).await.unwrap();
        let head = format!("content-type: application/json\r\ncontent-length: {}", body.len());
        socket.write_all(format!("POST {target} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes()).await.unwrap();
        let mut start = [0; 12];
        socket.read_exact(&mut start).await.unwrap();
        assert_eq!(String::from_utf8_lossy(&start), format!("HTTP/1.1 {expected}"), "{target}");
    }
}

#[tokio::test]
async fn beyond_loopback_it_needs_authentication_or_leave_to_go_without() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let everywhere = ["--transport", "streamable-http", "--host", "0.0.0.0", "--port", "0"];
    lab.run(&everywhere).await.exits(1).says("service.allow_anonymous");
    assert!(upstream.processes.all().is_empty());

    lab.config["service"] = json!({"allow_anonymous": true});
    let gateway = Gateway::start(lab.command(&everywhere), Via::Http);
    let admin = gateway.url("/admin/reload").await.replace("0.0.0.0", "127.0.0.1");
    assert_eq!(status(http_client().post(admin)).await, 401);
}

#[tokio::test]
async fn beyond_loopback_a_reload_cannot_take_authentication_away() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    add_clients(&mut lab);
    let gateway = Gateway::start(lab.command(&["--host", "0.0.0.0"]), Via::Http);
    let url = gateway.url("/mcp").await.replace("0.0.0.0", "127.0.0.1");
    lab.config["clients"] = json!([]);
    lab.write_config();
    gateway.signal("HUP").await;
    assert!(gateway.logs("reload failed").await.contains("no authentication"));
    assert_eq!(status(http_client().post(url)).await, 401);
}

#[tokio::test]
async fn the_admin_route_checks_its_token_host_and_origin() {
    let (mut lab, _upstream) = Lab::with_upstream(Via::Http).await;
    add_clients(&mut lab);
    lab.env.insert("REEFLEX_MCP_ADMIN_TOKEN", "admin-token".into());
    let gateway = lab.start(Via::Http);
    let url = gateway.url("/admin/reload").await;
    assert_eq!(reload(&lab, &gateway).await, (401, json!({"error": "unauthorized"})));
    let request = |token| http_client().post(&url).bearer_auth(token);
    assert_eq!(status(request("alice-token")).await, 401);
    assert_eq!(status(request("admin-token").header("origin", "https://other.example")).await, 403);
    assert_eq!(status(request("admin-token").header("host", "other.example")).await, 421);
    assert_eq!(status(http_client().get(&url).bearer_auth("admin-token")).await, 405);
    assert_eq!(status(post_call(&gateway).await.bearer_auth("admin-token")).await, 401);
    assert!(gateway.log.matching(|line| line.contains("reloaded")).is_empty());
    assert_eq!(status(request("admin-token").body("ignored")).await, 200);
}
