//! `doctor --connect` fails for whatever would fail a boot or the first decision, and names it.

use super::*;

const CONNECT: [&str; 2] = ["doctor", "--connect"];

#[tokio::test]
async fn it_runs_the_checks_of_a_boot() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    lab.config["audit"] = json!({"path": "records/audit.jsonl"});
    lab.run(&CONNECT).await.exits(0).says("policy: it answers 4 trial call(s)");
    assert!(!lab.scratch.project.join("records").exists());

    lab.scratch.write("records", "a file, where a folder is needed");
    lab.config["agent"] = json!({"id": "${JOB}"});
    lab.config["clients"] = json!([{"token_env": "BOT_TOKEN", "session_id": "bot"}]);
    lab.entry()["auth"] = json!({"token_env": "UP_TOKEN"});
    let found = lab.run(&CONNECT).await.exits(1).says("FAIL audit file").says("JOB is not set").says("BOT_TOKEN");
    assert!(!found.says("UP_TOKEN").stdout.contains("unreachable"));
}

#[tokio::test]
async fn a_policy_that_cannot_answer_is_named_and_never_called_unreachable() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    for (decision, cause) in [
        (json!({"decision": "hold"}), "unknown decision value 'hold'"),
        (json!({"decision": "allow", "obligations": ["rate_limit"]}), "obligations.rate_limit.per_minute"),
    ] {
        answer_all(&mut lab, &decision);
        lab.run(&CONNECT).await.exits(1).says("FAIL policy").says(cause);
        lab.run(&["validate"]).await.exits(1).says(cause);
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        assert!(!client.call("up__get_item", json!({})).await.refused(cause).text().contains("unreachable"));
    }
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn a_remote_core_gets_one_observed_read() {
    let (lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.core.decides("hold", &[]);
    lab.run(&CONNECT).await.exits(1).says("FAIL policy").says("unknown decision value 'hold'");
    let [trial] = &lab.core.envelopes.all()[..] else { panic!("not one decision") };
    assert_eq!([&trial["action"]["verb"], &trial["context"]["mode"]], ["read", "observe"]);
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn a_missing_config_is_a_finding_even_with_no_home_folder() {
    let mut lab = Lab::new().await;
    lab.env.insert("HOME", lab.scratch.home.join("absent").display().to_string());
    let report = lab.run(&["doctor", "--json", "--config", "nope.yaml"]).await.exits(1).json();
    assert!(report["findings"].to_string().contains("there is no config file"));
}
