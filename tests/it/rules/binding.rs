//! How rules bind calls that are served, on each kind of core.

use super::*;
use crate::approvals::approve;
use crate::audit::every_record;

const RULES: &str = "rules:
  - {name: keep-out, paths: ['~/private/**'], then: deny, message: Ask me for it.}
  - {name: pushes, commands: [git push], then: hold, message: Pushes need a look.}
  - {name: releases, commands: [npm publish], then: allow}";
const PUSH: &str = "git push origin topic";

#[tokio::test]
async fn a_rule_is_named_to_the_agent_the_approver_and_the_record() {
    let (mut lab, upstream) = desk(RULES).await;
    set(&mut lab, "audit: {path: audit.jsonl}");
    lab.entry()["target"]["environment"] = "dev".into();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    run(&client, "cat ~/private/a").await.refused("denied -- Ask me for it. [rule=keep-out]");
    let held = run(&client, PUSH).await.refused("held for approval -- Pushes need a look. [rule=pushes]");
    run(&client, PUSH).await.refused("still held").refused("[rule=pushes]");
    let shown =
        lab.run(&["holds", "show", held.meta("hold_id")]).await.exits(0).says("pushes").says("Pushes need a look.");
    assert!(!shown.says("dev").says("recoverable").stdout.contains("systemic") && upstream.calls().is_empty());

    // Another process knows the hold only as core has stored it.
    approve(&lab, &held).await;
    let (_other, client) = lab.connect(Via::Stdio).await;
    run(&client, PUSH).await.ran();
    run(&client, PUSH).await.refused(HELD);
    assert_eq!(upstream.calls().len(), 1);
    let records = every_record(&lab);
    assert_eq!((&records[0]["ruling"]["rule"], &records[0]["outcome"]), (&json!("keep-out"), &json!("denied")));
    assert_eq!((&records[1]["ruling"]["then"], &records[1]["environment"]), (&json!("hold"), &json!("dev")));
    assert_eq!(records[1]["axes"]["reversibility"], "recoverable");
    assert!(!lab.scratch.read("audit.jsonl").contains("topic"));
}

#[tokio::test]
async fn a_hold_leaves_its_risk_undeclared_and_is_refused_if_core_allows_it() {
    let (mut lab, upstream) = desk(RULES).await;
    (lab.config["core"], lab.entry()["target"]["environment"]) = (lab.core.url.clone().into(), "dev".into());
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    run(&client, "cat ~/private/a").await.refused("[rule=keep-out]");
    run(&client, PUSH).await.refused("core allowed it without asking");
    assert!(upstream.calls().is_empty());
    let [envelope] = lab.core.envelopes.all().try_into().unwrap();
    assert_eq!(
        (&envelope["axes"], &envelope["target"]["environment"]),
        (&json!({"externality": "outbound"}), &json!("production"))
    );
    let ruling = &envelope["context"]["ruling"];
    assert_eq!(
        (&ruling["rule"], &ruling["environment"], &ruling["axes"]["blast_radius"]),
        (&json!("pushes"), &json!("dev"), &json!("scoped"))
    );
    for command in ["doctor", "status", "rules"] {
        lab.run(&[command]).await.says("only `deny` and `hold` rules bind");
    }
    lab.run(&["explain", "sh__run_command"]).await.exits(0).says("may differ");
}

#[tokio::test]
async fn a_rule_takes_effect_on_reload_and_not_before() {
    let (mut lab, upstream) = desk("profile: workstation").await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    set(&mut lab, RULES);
    lab.write_config();
    run(&client, PUSH).await.ran();
    lab.run(&["reload"]).await.exits(0);
    run(&client, PUSH).await.refused("[rule=pushes]");
    let status = lab.run(&["status", "--json"]).await.exits(0).json()["gateways"][0].clone();
    assert_eq!((&status["profile"], &status["own_rules"]), (&json!("workstation"), &json!(3)));
    assert_eq!(
        (&status["workspace"], &status["core"]["budgets"][1]["limit"]),
        (&json!([lab.scratch.project]), &json!(100))
    );
    run(&client, &format!("kill -HUP {}", status["pid"])).await.refused("[rule=protect-gateway]");
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn rules_only_report_in_observe_mode() {
    let (mut lab, upstream) = desk(RULES).await;
    set(&mut lab, "{mode: observe, audit: {path: audit.jsonl}}");
    let (gateway, client) = lab.connect(Via::Stdio).await;
    run(&client, "cat ~/private/a").await.ran();
    run(&client, PUSH).await.ran();
    gateway.logs("rule=pushes").await;
    assert_eq!(upstream.calls().len(), 2);
    lab.run(&["audit", "report"]).await.exits(0).says("Enforce would stop 2 of 2").says("keep-out").says("pushes");
}

#[tokio::test]
async fn an_allow_lifts_no_freeze_and_no_custom_policy_and_a_hold_follows_any_policy() {
    let (mut lab, upstream) = desk(RULES).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    lab.run(&["freeze", "on"]).await.exits(0);
    run(&client, "npm publish").await.refused("frozen");
    lab.run(&["freeze", "off"]).await.exits(0);
    run(&client, "npm publish").await.ran();

    let policy = r#"package reeflex.policy
        decision := {"decision": "deny", "rule": "ours"} if input.axes.blast_radius in {"broad", "systemic"}
        else := {"decision": "allow", "rule": "ours"}"#;
    lab.scratch.write("policy/ours.rego", policy);
    set(&mut lab, "local_core: {policy_dir: policy}");
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    run(&client, "npm publish").await.refused("[rule=ours]");
    run(&client, PUSH).await.refused("[rule=pushes]");
    assert_eq!(upstream.calls().len(), 1);
    let explained =
        lab.run(&["explain", "sh__run_command", "--args", r#"{"command": "npm publish"}"#, "--json"]).await.json();
    assert_eq!((&explained["verdict"], &explained["rule"]), (&json!("deny"), &json!("ours")));
}

#[tokio::test]
async fn a_new_rule_frees_a_pending_hold_and_loses_no_decision() {
    let (mut lab, upstream) = desk("{}").await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let [_pending, approved, rejected] =
        [run(&client, "npm publish").await, run(&client, "git push -f").await, run(&client, "npm publish a").await]
            .map(|answer| answer.refused(HELD));
    approve(&lab, &approved).await;
    lab.run(&["holds", "reject", rejected.meta("hold_id")]).await.exits(0);

    set(&mut lab, RULES);
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    run(&client, "npm publish").await.ran();
    run(&client, "git push -f").await.ran();
    run(&client, "npm publish a").await.refused("was rejected");
    assert_eq!(upstream.calls().len(), 2);
}

#[tokio::test]
async fn a_path_rule_covers_a_file_resource() {
    let (mut lab, upstream) = desk(RULES).await;
    set(&mut lab, "profile: workstation");
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for (path, rule) in [("x/../priv%61te/a", "keep-out"), (".ssh/id_rsa", "credential-stores")] {
        let uri = format!("FILE://{}/{path}", lab.scratch.home.display());
        let error = client.request("resources/read", json!({"uri": uri})).await.error();
        assert!(error["message"].as_str().unwrap().contains(rule), "{error}");
    }
    assert!(upstream.received.matching(|message| message["method"] == "resources/read").is_empty());
}
