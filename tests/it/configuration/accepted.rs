//! Files as the guide writes them, and as people save them.

use super::*;

#[tokio::test]
async fn a_file_with_only_the_python_gateways_keys_works() {
    let (mut lab, child) = Lab::with_upstream(Via::Stdio).await;
    let remote = Upstream::start(Via::Http).await;
    let text = format!(
        "mode: observe
upstreams:
  - name: fs
    command: {}
    target:
      system: filesystem
      environment: staging
    required: true
    trust_annotations: false
  - name: gh
    url: http://{}/mcp
    auth:
      token_env: GH_TOKEN
    target:
      system: github
      environment: production
clients:
  - token_env: ALICE_TOKEN
    session_id: agent:alice
",
        json!(child.command()),
        remote.address
    );
    lab.env.extend([("REEFLEX_CORE_URL", lab.core.url.clone()), ("GH_TOKEN", "for-gh".into())]);
    let (gateway, client) = connect(&lab, &text).await;
    gateway.logs("mode=observe transport=stdio upstreams=['fs', 'gh']").await;
    client.call("gh__get_item", json!({})).await.ran();
    assert_eq!(remote.http_requests.all()[0].headers["authorization"], "Bearer for-gh");
    assert_eq!(lab.core.envelopes.first(|_| true).await["action"]["ability"], "github/get_item");
}

#[tokio::test]
async fn a_bom_crlf_capitals_and_bare_numbers_are_read_as_meant() {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let [program, address] = upstream.command();
    let text = format!(
        "\u{feff}mode: Enforce
core: local
audit: {{path: ~/audit.jsonl}}
upstreams:
  - name: up
    command: [{program:?}, {address:?}, 8080, 1.10, 007, true]
    env: {{PORT: 5432, VERSION: 1.10, DEBUG: no}}
    target: {{system: up, environment: Production}}
"
    );
    let (_gateway, client) = connect(&lab, &text.replace('\n', "\r\n")).await;
    client.call("up__frobnicate", json!({})).await.refused("denied");
    let process = upstream.processes.first(|_| true).await;
    assert_eq!(process["args"], json!([address, "8080", "1.10", "007", "true"]));
    assert_eq!(["PORT", "VERSION", "DEBUG"].map(|name| &process["env"][name]), ["5432", "1.10", "no"]);
    assert!(lab.scratch.home.join("audit.jsonl").exists());
}

#[tokio::test]
async fn anchors_and_merge_keys_share_settings() {
    let (lab, upstream) = Lab::with_upstream(Via::Http).await;
    let text = format!("core: local\nupstreams:\n  - &one {}\n  - {{<<: *one, name: b}}\n", upstream.entry("a"));
    let (_gateway, client) = connect(&lab, &text).await;
    client.call("b__get_item", json!({})).await.ran();
}

#[tokio::test]
async fn variables_are_expanded_once_and_paths_start_at_the_file() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let [program, address] = upstream.command();
    lab.entry()["command"] = json!([program, "${ADDRESS}", "${UNSET:-plain}", "$${ADDRESS}", "${OWN}", "$HOME"]);
    lab.entry()["env"] = json!({"OWN": "<${NESTED}>"});
    lab.entry()["cwd"] = "${UNSET:-work}".into();
    lab.scratch.write("etc/work/file", "");
    lab.env.extend([("ADDRESS", address.clone()), ("NESTED", "${ADDRESS}".into())]);
    let _running = connect(&lab, &lab.config.to_string()).await;
    let process = upstream.processes.first(|_| true).await;
    assert_eq!(process["args"], json!([address, "plain", "${ADDRESS}", "${OWN}", "$HOME"]));
    assert_eq!(process["env"]["OWN"], "<${ADDRESS}>");
    assert_eq!(process["cwd"], json!(lab.scratch.project.join("etc/work")));
}

#[cfg(unix)]
#[tokio::test]
async fn the_example_runs() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let [program, address] = upstream.command();
    // The scripted server stands in for npx, and takes its address in place of `-y`.
    std::fs::create_dir(lab.scratch.project.join("bin")).unwrap();
    std::os::unix::fs::symlink(program, lab.scratch.project.join("bin/npx")).unwrap();
    lab.env.insert("PATH", lab.scratch.project.join("bin").display().to_string());
    let example = include_str!("../../../reeflex-mcp.yaml.example");
    let (gateway, client) = connect(&lab, &example.replace("[npx, -y,", &format!("[npx, {address:?},"))).await;
    client.call("fs__get_item", json!({})).await.ran();
    gateway.logs("would-allow").await;
}
