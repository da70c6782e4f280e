//! A reload takes what changed, waits for a save to finish, and names each protection that it removes.

use std::time::Duration;

use serde_json::{Value, json};

use super::web::{add_clients, answer, post_call, reload, status};
use crate::support::{Lab, Upstream, Via, http_client};

const MAPPING: &str =
    "tools: {get_item: {verb: read}, create_item: {verb: create, confirm: sure}, frobnicate: {verb: delete}}";

async fn protected() -> (Lab, Upstream) {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    add_clients(&mut lab);
    lab.map("up", MAPPING);
    lab.config["core"] = "local".into();
    lab.config["audit"] = json!({"path": "audit.jsonl"});
    lab.config["local_core"] = json!({"budgets": {"deletions": 5}});
    lab.config["rules"] = json!([
        {"name": "no-mail", "verbs": ["emit"], "then": "deny"},
        {"name": "payouts", "verbs": ["transact"], "then": "hold", "approvers": 2},
    ]);
    lab.entry()["tools"] = json!({"deny": ["delete_*"]});
    lab.run(&["pin"]).await.exits(0);
    (lab, upstream)
}

#[track_caller]
fn names_exactly(report: &Value, phrases: &[&str]) {
    let named = Vec::from_iter(report["weakened"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()));
    let has_each = phrases.iter().all(|phrase| named.iter().any(|line| line.contains(phrase)));
    assert!(has_each && named.len() == phrases.len(), "{named:#?}");
}

#[tokio::test]
async fn each_protection_that_goes_is_named_and_a_reload_that_only_tightens_names_none() {
    let (mut lab, _upstream) = protected().await;
    let (gateway, strict) = (lab.start(Via::Http), lab.config.clone());
    gateway.url("").await;
    names_exactly(&reload(&lab, &gateway).await.1, &[]);

    lab.config["mode"] = "observe".into();
    for key in ["clients", "audit", "local_core"] {
        lab.config.as_object_mut().unwrap().remove(key);
    }
    lab.config["rules"] = json!([
        {"name": "anything", "tools": ["up__*"], "then": "allow"},
        {"name": "no-mail", "verbs": ["emit"], "then": "deny"},
        {"name": "payouts", "verbs": ["transact"], "then": "hold"},
    ]);
    lab.entry()["tools"] = json!({"deny": []});
    lab.entry()["target"]["environment"] = "dev".into();
    lab.map("up", "tools: {get_item: {verb: read, mode: observe}, create_item: {verb: create}}");
    let lock = lab.scratch.read("reeflex-mcp.lock");
    std::fs::remove_file(lab.scratch.project.join("reeflex-mcp.lock")).unwrap();
    names_exactly(
        &reload(&lab, &gateway).await.1,
        &[
            "no longer enforced",
            "no longer authenticated",
            "no longer recorded",
            "deletions budget rises from 5 to 20",
            "allow rule 'anything' is new",
            "'anything' now comes before the deny rule 'no-mail'",
            "hold rule 'payouts' is gone or has changed",
            "upstream 'up': its `tools` filter hides less",
            "environment is dev",
            "no longer has: frobnicate",
            "may allow more, for: get_item, create_item",
            "exempts from enforcement: get_item",
            "no longer pinned",
        ],
    );
    gateway.logs("this reload weakens the gateway: callers are no longer authenticated").await;

    lab.config = strict;
    lab.scratch.write("reeflex-mcp.lock", lock);
    names_exactly(&reload(&lab, &gateway).await.1, &[]);
}

#[tokio::test]
async fn the_command_names_a_mapping_that_was_renamed_away() {
    let (lab, _upstream) = protected().await;
    let (_gateway, _client) = lab.connect(Via::Stdio).await;
    let mapping = lab.scratch.project.join("mappings/up.yaml");
    std::fs::rename(&mapping, mapping.with_extension("yaml~")).unwrap();
    lab.run(&["reload"]).await.exits(0).says("its mapping no longer has: get_item, create_item, frobnicate");
}

#[tokio::test]
async fn a_reload_in_the_middle_of_a_save_applies_the_finished_files() {
    let (lab, upstream) = protected().await;
    let gateway = lab.start(Via::Http);
    let route = gateway.url("/admin/reload").await;
    let (whole, paths) =
        (lab.config.to_string(), ["mappings/up.yaml", "reeflex-mcp.lock"].map(|name| lab.scratch.project.join(name)));
    let cut_short = json!({"core": "local", "upstreams": lab.config["upstreams"]}).to_string();
    lab.scratch.write("reeflex-mcp.yaml", &cut_short);
    paths.iter().for_each(|path| std::fs::rename(path, path.with_extension("old")).unwrap());
    // A slow editor, each of whose steps leaves a config that loads.
    let save = async {
        for padding in 0..20 {
            let draft = lab.scratch.write("draft", format!("{cut_short}{}", " ".repeat(padding)));
            std::fs::rename(draft, lab.scratch.project.join("reeflex-mcp.yaml")).unwrap();
            tokio::time::sleep(Duration::from_millis(75)).await;
        }
        lab.scratch.write("reeflex-mcp.yaml", &whole);
        paths.iter().for_each(|path| std::fs::rename(path.with_extension("old"), path).unwrap());
    };
    let ((code, report), ()) = tokio::join!(answer(http_client().post(route)), save);
    assert_eq!(code, 200, "{report}");
    names_exactly(&report, &[]);
    assert_eq!(status(post_call(&gateway).await).await, 401);
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn an_edit_of_the_policy_that_a_variable_names_is_taken_and_named() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.env.insert("REEFLEX_POLICY_DIR", "policy".into());
    let decide = |verdict| {
        let policy = format!("package reeflex.policy\ndecision := {}", json!({"decision": verdict, "rule": "team"}));
        lab.scratch.write("policy/team.rego", policy);
    };
    decide("allow");
    let (gateway, client) = lab.connect(Via::Http).await;
    client.call("up__get_item", json!({})).await.ran();
    decide("deny");
    names_exactly(&reload(&lab, &gateway).await.1, &["the policy file team.rego has changed"]);
    client.call("up__get_item", json!({})).await.refused("denied");
    assert_eq!(upstream.calls().len(), 1);
}
