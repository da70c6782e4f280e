//! Variables in `agent` and `audit.path` give each run a name, a budget and a record.

use super::*;
use crate::approvals::bulk_delete;

async fn with_named_runs() -> (Lab, Upstream) {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.config["agent"] = json!({"id": "${JOB:-nightly}", "session_id": "run-${RUN_ID}"});
    lab.config["audit"] = json!({"path": "~/records/${RUN_ID}.jsonl"});
    (lab, upstream)
}

#[tokio::test]
async fn each_run_has_its_own_budget_and_record() {
    let (mut lab, upstream) = with_named_runs().await;
    lab.config["local_core"] = json!({"budgets": {"objects_touched": 1}});
    for (run, outcome) in [("1", "completed"), ("2", "completed"), ("1", "held")] {
        lab.env.insert("RUN_ID", run.into());
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        assert_eq!(ending(&client.call("up__create_item", json!({})).await)[0], outcome);
    }
    assert_eq!(upstream.calls().len(), 2);
    let record = lab.scratch.read(lab.scratch.home.join("records/2.jsonl"));
    assert!(record.contains("run-2") && !record.contains("run-1"));
    lab.run(&["audit", "verify"]).await.exits(0);
    lab.env.remove("RUN_ID");
    lab.run(&["audit", "verify"]).await.exits(1).says("audit.path: the variable RUN_ID is not set");
}

#[tokio::test]
async fn an_approver_sees_the_runs_name_and_needs_no_variable() {
    let (mut lab, _upstream) = with_named_runs().await;
    lab.env.insert("RUN_ID", "42".into());
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let held = bulk_delete(&client).await;
    lab.env.remove("RUN_ID");
    lab.run(&["holds", "list"]).await.exits(0).says("nightly (run-42)");
    lab.run(&["holds", "show", held.meta("hold_id")]).await.exits(0).says("run-42");
    for command in ["validate", "tools", "reload"] {
        lab.run(&[command]).await.exits(0);
    }
}

#[tokio::test]
async fn a_run_with_no_name_does_not_start() {
    let (mut lab, _upstream) = with_named_runs().await;
    for value in [None, Some(" "), Some("${RUN_ID}")] {
        lab.env.extend(value.map(|value| ("RUN_ID", value.to_owned())));
        lab.run(&[]).await.exits(1).says("agent.session_id: the variable RUN_ID is not set");
    }
    assert!(!lab.scratch.home.join("records").exists());
    lab.config["agent"]["id"] = "${JOB".into();
    lab.run(&["validate"]).await.exits(1).says("agent.id: `${` has no closing `}`");
}
