//! A grant covers later calls of the same narrow kind, and nothing else.

use serde_json::json;

use super::reference::Reference;
use super::*;
use crate::rules::{desk, run};

async fn grant(lab: &Lab, held: &Answer, flags: &[&str]) -> crate::support::Finished {
    lab.run(&[&["holds", "approve", held.meta("hold_id")], flags].concat()).await
}

#[tokio::test]
async fn it_covers_the_same_prefix_folder_or_host_and_no_more() {
    let (lab, _upstream) =
        desk("{profile: workstation, rules: [{name: pushes, commands: [git push], then: hold}]}").await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for (granted, covers, covered, not_covered) in [
        (
            "git push origin one",
            "`git push` ",
            &["git push -u origin two", "git status && git push origin three"][..],
            &[
                "git push -f origin one",
                "git push origin main",
                "git push origin a && npm publish",
                "X=1 git push origin a",
                "cd ~/other && git push origin a",
                "./git push origin a",
            ][..],
        ),
        (
            "touch ~/notes/a.txt",
            "/notes/. It",
            &["touch ~/notes/b.txt ~/notes/old/c.txt"],
            &[
                "touch ~/notes-2/a.txt",
                "touch ~/notes/../b.txt",
                "touch ~/notes/a ~/b",
                "rm -r ~/notes/old",
                "mkdir ~/notes/x",
                "touch ~/notes/$(whoami)/../../a",
            ],
        ),
        (
            "rm -rf ~/old/a",
            "`rm` inside ",
            &["rm -rf ~/old/b"],
            &["rm -rf ~/old", "rm -rf ~/o*/b", "rm -rf ~/old/*", "rm -rf ~/old/.git"],
        ),
        (
            "kubectl delete pod a -n dev",
            "with any further arguments",
            &["kubectl -n dev delete pod b"],
            &[
                "kubectl delete pod a -n prod",
                "kubectl --context prod delete pod a -n dev",
                "kubectl delete pod --all -n dev",
            ],
        ),
        ("touch ~/top.txt", "/top.txt", &["touch -c ~/top.txt"], &["touch ~/other.txt"]),
        (
            "curl -d a=1 https://api.example/a",
            "to api.example",
            &["curl -d b=2 https://api.example/b"],
            &["curl -d a=1 https://api.example.test/a"],
        ),
        ("npm run deploy", "`npm run deploy`", &["npm run deploy --silent"], &["npm run deploy:prod", "npm publish"]),
    ] {
        let held = run(&client, granted).await.refused(HELD);
        grant(&lab, &held, &["--for", "1h"]).await.exits(0).says(covers).says("for 1h 0m");
        for line in [granted, granted].iter().chain(covered) {
            assert!(run(&client, line).await.has_run(), "{line}");
        }
        for line in not_covered {
            assert!(!run(&client, line).await.has_run(), "{line}");
        }
    }
}

#[tokio::test]
async fn it_is_bound_to_what_else_the_shell_tool_is_given_and_wakes_the_calls_that_it_covers() {
    let (lab, upstream) = desk("{profile: workstation, approvals: {wait: 600}}").await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let calls = [
        json!({"command": "npm publish"}),
        json!({"command": "npm publish --tag next", "timeout": 5}),
        json!({"command": "npm publish", "env": {"NPM_CONFIG_REGISTRY": "other"}}),
    ];
    let mut answers = Vec::new();
    for (id, arguments) in calls.into_iter().enumerate() {
        let params = json!({"name": "sh__run_command", "arguments": arguments, "_meta": {"progressToken": id}});
        answers.push(client.begin(id.into(), "tools/call", params).await);
        client.received.first(|message| message["params"]["progressToken"] == id).await;
    }
    lab.run(&["holds", "approve", all_holds(&lab).await[0]["id"].as_str().unwrap(), "--for", "1h"]).await.exits(0);
    for covered in answers.drain(..2) {
        covered.await.ran();
    }
    assert_eq!((&all_holds(&lab).await[2]["status"], upstream.calls().len()), (&json!("pending"), 2));
}

#[tokio::test]
async fn none_is_offered_for_a_shell_an_interpreter_sql_or_a_budget() {
    let (mut lab, _upstream) = desk("{rules: [{tools: ['*'], then: hold}]}").await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for line in [
        "bash deploy.sh",
        "python3 a.py",
        "lua5.4 a.lua",
        "git",
        "sudo ls",
        "eval $X",
        "psql -c 'drop table t'",
        "ssh prod ls",
        "chroot / ls",
        "systemd-run echo hi",
        "odd-wrapper bash -c ls",
        "pwsh-preview a",
        "gh api -X DELETE a",
    ] {
        grant(&lab, &run(&client, line).await.refused(HELD), &["--always"]).await.exits(1).says("only once");
    }
    let held = client.call("fs__frobnicate", json!({"sql": "drop table t"})).await;
    grant(&lab, &held, &["--always"]).await.exits(1).says("only once");

    lab.config["rules"] = json!([]);
    lab.config["local_core"] = json!({"budgets": {"objects_touched": 0}});
    lab.run(&["reload"]).await.exits(0);
    grant(&lab, &run(&client, "ls").await, &["--always"]).await.exits(1).says("lifts no budget");
    lab.run(&["grants", "list"]).await.exits(0).says("No grants");
    assert!(all_holds(&lab).await.iter().all(|hold| hold["status"] == "pending"));
    let listed = lab.run(&["holds", "list"]).await;
    listed.says("bash deploy.sh").says("python3 a.py").says("drop table t");
}

#[tokio::test]
async fn it_lifts_no_deny_freeze_budget_or_rejection_and_each_use_is_recorded() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    lab.config["audit"] = json!({"path": "audit.jsonl"});
    lab.config["local_core"] = json!({"budgets": {"deletions": 200, "objects_touched": 900}});
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let delete = async |number, count| client.call("up__delete_items", json!({"ids": vec![number; count]})).await;
    let (held, rejected) = (delete(0, 25).await, delete(1, 25).await);
    delete(2, 25).await.refused(HELD);
    reject(&lab, &rejected).await;
    grant(&lab, &held, &["--always"]).await.exits(0).says("on up to 25 objects a call");

    delete(2, 25).await.ran();
    delete(1, 25).await.refused("archive first");
    delete(3, 26).await.refused(HELD);
    lab.run(&["freeze", "on"]).await.exits(0);
    delete(4, 25).await.refused("frozen");
    lab.run(&["freeze", "off"]).await.exits(0);
    lab.config["agent"] = json!({"id": "another"});
    let (_other, other) = lab.connect(Via::Stdio).await;
    bulk_delete(&other).await.refused(HELD);
    delete(4, 25).await.ran();
    delete(5, 25).await.ran();
    delete(6, 25).await.refused("deletions budget");

    let listed = lab.run(&["grants", "list", "--json"]).await.exits(0).json();
    assert_eq!((&listed[0]["uses"], upstream.calls().len()), (&json!(3), 3));
    assert_eq!(crate::audit::records(&lab).iter().filter(|it| it["grant_id"] == held.meta("hold_id")).count(), 3);
    lab.run(&["status"]).await.says("grants list");
}

#[tokio::test]
async fn it_ends_when_it_is_revoked_withdrawn_or_out_of_time() {
    for ending in ["revoke", "withdraw", "time"] {
        let (mut lab, upstream) = Lab::on_bundled_core().await;
        hold_changes(&mut lab, &[]);
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        let call = async |name| client.call("up__create_item", json!({"name": name})).await;
        let held = call("a").await;
        grant(&lab, &held, &["--for", "2 days"]).await.exits(0).says("for 48h");
        call("b").await.ran();
        match ending {
            "revoke" => drop(lab.run(&["grants", "revoke", &held.meta("hold_id")[..6]]).await.exits(0)),
            "withdraw" => drop(lab.run(&["holds", "withdraw", held.meta("hold_id")]).await.exits(0)),
            _ => database(&lab).execute("UPDATE grants SET expires = unixepoch()"),
        }
        call("c").await.refused(HELD);
        assert_eq!(upstream.calls().len(), 1);
    }
}

#[tokio::test]
async fn a_served_core_has_them_and_reeflex_core_is_said_not_to() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.config["rules"] = json!([{"tools": ["up__create_item"], "then": "hold"}]);
    let core = on_served_core(&mut lab);
    let (gateway, client) = lab.connect(Via::Stdio).await;
    let held = create(&client).await;
    for bad in ["0s", "soon", "-1h", "5"] {
        grant(&lab, &held, &[&format!("--for={bad}"), "--as", "approver"]).await.exits(2);
    }
    grant(&lab, &held, &["--always", "--as", "approver"]).await.exits(0);
    client.call("up__create_item", json!({"name": "b"})).await.ran();
    let path = format!("/v1/grants/{}/revoke", held.meta("hold_id"));
    assert_eq!(core.post(&path, GATEWAY_TOKEN, &json!({})).await.0, 403);
    lab.run(&["grants", "revoke", held.meta("hold_id")]).await.exits(0);
    drop(gateway);

    let (_core, _server) = Reference::serve(&mut lab).await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let held = create(&client).await;
    grant(&lab, &held, &["--always", "--as", "approver"]).await.exits(1).says("this core has no grants");
    lab.run(&["grants", "list"]).await.exits(1).says("this core has no grants");
    lab.run(&["holds", "withdraw", held.meta("hold_id"), "--as", "approver"]).await.exits(1).says("cannot withdraw");
    assert_eq!(upstream.calls().len(), 1);
}
