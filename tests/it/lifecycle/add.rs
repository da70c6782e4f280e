//! `add`: what it writes, what it refuses, and how it asks for a reload.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use super::*;

fn add(scratch: &Scratch, line: &str) -> Finished {
    scratch.run(&["add", "--no-reload"].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

#[test]
fn takes_a_command_as_typed_and_our_flags_on_either_side() {
    let scratch = Scratch::new();
    add(&scratch, "a --command npx -y server --config server.json --port 1").exits(0);
    add(&scratch, "b --command run -v --environment=dev --system git --optional").exits(0);
    add(&scratch, "c -- run --url https://a.test --optional").exits(0);
    add(&scratch, "123 --url https://a.test/mcp --token-env TOKEN").exits(0);
    let added = upstreams(&scratch, "reeflex-mcp.yaml");
    assert_eq!(added["a"]["command"], json!(["npx", "-y", "server", "--config", "server.json", "--port", "1"]));
    assert_eq!((&added["a"]["required"], &added["a"]["target"]["system"]), (&json!(true), &json!("a")));
    let target = json!({"system": "git", "environment": "dev"});
    assert_eq!(added["b"], json!({"name": "b", "command": ["run", "-v"], "target": target, "required": false}));
    assert_eq!(added["c"]["command"], json!(["run", "--url", "https://a.test", "--optional"]));
    assert_eq!(added["123"]["auth"]["token_env"], "TOKEN");
}

#[test]
fn keeps_the_yaml_and_refuses_bad_input_before_writing() {
    let scratch = Scratch::new();
    let start = "mode: enforce\r\nupstreams:\r\n    -   name: a  # first\r\n        command: run\r\n        target: {system: a, environment: dev}\r\n";
    let end = "\r\n# the end\r\ncore: local";
    scratch.write("reeflex-mcp.yaml", format!("{start}{end}"));
    let before = snapshot(&scratch);
    for (line, cause) in [
        ("a --command run", "already exists"),
        ("x__y --command run", "`__`"),
        ("b --url nonsense", "URL"),
        ("b --command run ${", "closing"),
        ("b", "either"),
        ("b --command run --url https://a.test", "not both"),
    ] {
        add(&scratch, line).exits(1).says(cause);
    }
    assert_eq!(snapshot(&scratch), before);
    add(&scratch, "b --command run").exits(0);
    let after = scratch.read("reeflex-mcp.yaml");
    assert!(after.strip_prefix(start).unwrap().strip_suffix(end).unwrap().starts_with("    - name: b\r\n"));
}

#[test]
fn sends_the_admin_token_and_succeeds_even_if_the_reload_does_not() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let gateway = std::thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let head: Vec<_> = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        stream.read_exact(&mut [0; 2]).unwrap();
        stream.get_mut().write_all(b"HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\n\r\n").unwrap();
        head
    });
    let scratch = Scratch::new();
    let args = ["add", "a", "--gateway-url", &url, "--command", "run"];
    scratch
        .run_with(&args, &[("REEFLEX_MCP_ADMIN_TOKEN", "open")])
        .exits(0)
        .says("HTTP 401")
        .says("REEFLEX_MCP_ADMIN_TOKEN");
    let head = gateway.join().unwrap();
    assert!(head[0].starts_with("POST /admin/reload ") && head.contains(&"authorization: Bearer open".to_owned()));
    assert_eq!(keys(&upstreams(&scratch, "reeflex-mcp.yaml")), ["a"]);
}

#[test]
fn says_what_a_required_server_that_is_down_will_do_to_the_others() {
    let scratch = Scratch::new();
    add(&scratch, "a --url https://a.test/mcp").exits(0).says("the gateway will not start").says("--optional");
    assert!(!add(&scratch, "b --url https://b.test/mcp --optional").exits(0).stdout.contains("It is required"));
}

#[test]
fn warns_of_a_gateway_that_does_not_answer_only_if_its_url_was_given() {
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = closed.local_addr().unwrap();
    let scratch = Scratch::new();
    let port = address.port().to_string();
    let guessed = scratch.run_with(&["add", "a", "--command", "run"], &[("REEFLEX_MCP_PORT", &port)]);
    assert_eq!(guessed.exits(0).says("the change applies when one starts").stderr, "");

    let named = ["add", "b", "--gateway-url", &format!("http://{address}"), "--command", "run"];
    scratch.run(&named).exits(0).says("WARNING: not reloaded");
}

#[test]
fn names_the_core_of_a_new_file_and_the_next_step() {
    let scratch = Scratch::new();
    add(&scratch, "a --command run").exits(0).says("set `core: local`").says("reeflex-mcp tools a");
    assert!(!add(&scratch, "b --command run").exits(0).stdout.contains("core: local"));
}
