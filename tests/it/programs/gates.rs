//! `validate`, `--strict`, and the example for CI.

use std::path::Path;

use super::*;
use crate::support::{Finished, Scratch, tool};

const FILES: [&str; 4] = ["reeflex-mcp.yaml", "reeflex-mcp.lock", "mappings/tracker.yaml", "policy-tests.jsonl"];

/// A checkout of `examples/ci`, and a stand-in for its server.
struct Checkout {
    scratch: Scratch,
    tracker: Upstream,
}

fn example(file: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/ci").join(file)).unwrap()
}

impl Checkout {
    async fn new() -> Self {
        let (scratch, tracker) = (Scratch::new(), Upstream::start(Via::Http).await);
        FILES.iter().for_each(|file| drop(scratch.write(file, example(file))));
        let mut tools = ["get_issue", "close_issue", "delete_project", "export_all"].map(tool);
        tools[2]["inputSchema"]["properties"] = json!({"name": {}, "purge": {}});
        *tracker.tools.lock() = tools.into();
        Self { scratch, tracker }
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.scratch.read(file);
        assert!(text.contains(old));
        self.scratch.write(file, text.replace(old, new));
    }

    async fn run_with_server(&self, args: &[&str]) -> Finished {
        let mut command = tokio::process::Command::from(self.scratch.command(args));
        command.env("TRACKER_URL", self.tracker.entry("")["url"].as_str().unwrap()).env("TRACKER_TOKEN", "t");
        command.output().await.unwrap().into()
    }
}

#[tokio::test]
async fn the_examples_workflow_passes_and_only_its_last_job_needs_the_server() {
    let checkout = Checkout::new().await;
    let (workflow, mut commands): (Value, _) = (serde_yaml::from_str(&example("workflow.yml")).unwrap(), Vec::new());
    for job in workflow["jobs"].as_object().unwrap().values() {
        for line in job["steps"].as_array().unwrap().iter().filter_map(|step| step["run"].as_str()) {
            let args = Vec::from_iter(line.split(' ').skip(1));
            match job.get("env") {
                Some(_) => checkout.run_with_server(&args).await.exits(0),
                None => checkout.scratch.run(&args).exits(0),
            };
            commands.push(args[0]);
        }
    }
    assert_eq!(commands, ["validate", "replay", "pin"]);
    checkout.run_with_server(&["tools", "--strict"]).await.exits(0);
    assert!(checkout.tracker.calls().is_empty());
}

#[tokio::test]
async fn validate_needs_no_home_and_writes_nothing() {
    let Checkout { scratch, .. } = &Checkout::new().await;
    std::fs::remove_dir(&scratch.home).unwrap();
    let report = scratch.run(&["validate", "--strict", "--json"]).exits(0).json();
    assert_eq!([&report["ok"], &report["warnings"], &report["unchecked"]], [&json!(true), &json!([]), &json!([])]);
    assert!(!scratch.home.exists());
    assert_eq!(scratch.project.read_dir().unwrap().count(), FILES.len());

    std::fs::remove_file(scratch.project.join("reeflex-mcp.lock")).unwrap();
    scratch.run(&["validate", "--strict"]).exits(0).says("were not checked for tracker");
}

#[tokio::test]
async fn a_name_that_matches_nothing_fails_under_strict() {
    let client = "clients: [{token_env: T, session_id: bot, tools: {deny: [tracker__dlete_*]}}]\nrules:";
    for (file, old, new, kind) in [
        ("mappings/tracker.yaml", "delete_project", "delete_projet", "unmatched_entry"),
        ("reeflex-mcp.yaml", "export_*", "exprot_*", "unmatched_filter"),
        ("reeflex-mcp.yaml", "rules:", client, "unmatched_filter"),
        ("reeflex-mcp.yaml", "tracker__close_issue", "tracker__close_isue", "rule"),
        ("reeflex-mcp.yaml", "system: tracker", "system: traker", "unused_mapping"),
    ] {
        let checkout = Checkout::new().await;
        checkout.edit(file, old, new);
        checkout.scratch.run(&["validate"]).exits(0).says("warning:");
        let report = checkout.scratch.run(&["validate", "--strict", "--json"]).exits(1).json();
        assert_eq!((&report["ok"], &report["warnings"][0]["kind"]), (&json!(false), &json!(kind)));
        let report = checkout.run_with_server(&["tools", "--strict", "--json"]).await.exits(1).json();
        assert_eq!(report["warnings"][0]["kind"], kind);
    }
}

#[tokio::test]
async fn a_mapping_that_is_not_read_or_reads_no_real_argument_is_found() {
    let checkout = Checkout::new().await;
    checkout.edit("mappings/tracker.yaml", "arg: purge", "arg: prge");
    checkout.run_with_server(&["tools", "--strict"]).await.exits(1).says("delete_project(prge)");
    checkout.scratch.run(&["replay", "policy-tests.jsonl"]).exits(1);

    let mappings = checkout.scratch.project.join("mappings");
    std::fs::rename(mappings.join("tracker.yaml"), mappings.join("tracker.yaml.txt")).unwrap();
    checkout.scratch.run(&["validate", "--strict"]).exits(1).says("tracker.yaml.txt");
}

#[tokio::test]
async fn strict_counts_a_warning_that_is_only_logged() {
    let checkout = Checkout::new().await;
    checkout.tracker.tools.lock()[0]["description"] = "Reworded.".into();
    checkout.run_with_server(&["tools"]).await.exits(0);
    checkout.run_with_server(&["tools", "--strict"]).await.exits(1).says("changed since it was pinned");
}

#[tokio::test]
async fn validate_reports_a_fault_in_each_kind_of_file_at_once() {
    let checkout = Checkout::new().await;
    checkout.edit("mappings/tracker.yaml", "verb: read", "verb: reed");
    checkout.edit("reeflex-mcp.lock", "version: 1", "<<<<<<< HEAD\nversion: 1");
    checkout.edit("reeflex-mcp.yaml", "rules:", "local_core: {policy_dir: absent}\nrules:");
    let report = checkout.scratch.run(&["validate", "--json"]).exits(1).json();
    for (index, file) in ["tracker.yaml", "reeflex-mcp.lock", "absent"].into_iter().enumerate() {
        assert!(report["errors"][index]["message"].as_str().unwrap().contains(file), "{report}");
    }
    assert_eq!(checkout.scratch.run(&["validate", "--json", "--config", "nope.yaml"]).exits(1).json()["ok"], false);
}

#[tokio::test]
async fn a_diff_of_tools_shows_a_changed_mode_or_condition() {
    let checkout = Checkout::new().await;
    checkout.edit("reeflex-mcp.yaml", "mode: enforce", "mode: observe");
    checkout.edit("mappings/tracker.yaml", "equals: true", "equals: false");
    let report = checkout.run_with_server(&["tools", "--json"]).await.exits(0).json();
    assert_eq!(report["mode"], "observe");
    assert_eq!(report["tools"][2]["entry"]["when"][0]["equals"], false);
}

#[tokio::test]
async fn an_added_or_renamed_upstream_fails_until_it_is_pinned() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    lab.run(&["pin"]).await.exits(0);
    let _added = lab.add_upstream("added", Via::Http).await;
    lab.run(&["pin", "--check"]).await.exits(0);
    lab.run(&["pin", "--check", "--strict"]).await.exits(1).says("added: not pinned");
    lab.run(&["pin"]).await.exits(0);

    lab.entry()["name"] = "renamed".into();
    lab.run(&["pin", "renamed"]).await.exits(0);
    lab.run(&["pin", "--check", "--strict"]).await.exits(1).says("up: no longer in the config");
    lab.run(&["validate", "--strict"]).await.exits(1).says("not in the config: up");
    lab.run(&["pin"]).await.exits(0).says("its pins were dropped");
    lab.run(&["pin", "--check", "--strict"]).await.exits(0);
    lab.run(&["pin", "--strict"]).await.exits(2);
}
