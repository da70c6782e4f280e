//! An approval is for what the approver saw, where it was going, and for the agent that asked.

use serde_json::json;

use super::*;
use crate::support::{Gateway, Hello};

const PRODUCTION: &str = "postgres://app:first-password@prod.example/shop";
const STAGING: &str = "postgres://app:other-password@staging.example/shop";

#[tokio::test]
async fn an_approval_is_for_one_destination_and_a_rejection_for_all() {
    for is_remote in [false, true] {
        let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
        lab.config["core"] = "local".into();
        let _core = is_remote.then(|| on_served_core(&mut lab));
        lab.entry()["env"] = json!({"DATABASE_URI": "${URI}"});
        lab.env.insert("URI", STAGING.into());
        let (_staging, staging) = lab.connect(Via::Stdio).await;
        lab.env.extend([("URI", PRODUCTION.into()), ("UNRELATED", "1".into())]);
        let (_production, production) = lab.connect(Via::Stdio).await;
        let decide = async |word, held: &Answer| {
            lab.run(&["holds", word, held.meta("hold_id"), "--as", "approver"]).await.exits(0)
        };

        let first = bulk_delete(&staging).await.refused(HELD);
        decide("approve", &first).await;
        let other = bulk_delete(&production).await.refused(HELD).refused("is for another destination");
        let named =
            json!({"name": "up__delete_items", "arguments": many(), "_meta": {"hold_id": first.meta("hold_id")}});
        production.request("tools/call", named).await.refused("envelope_mismatch");
        assert!(upstream.calls().is_empty());

        let mut places = Vec::new();
        for held in [&first, &other] {
            let shown = lab.run(&["holds", "show", held.meta("hold_id")]).await.says("with DATABASE_URI, from ").stdout;
            places.push(shown.lines().find(|line| line.starts_with("Goes to")).unwrap().to_owned());
        }
        assert_ne!(places[0], places[1]);
        let stored = json!(all_holds(&lab).await).to_string();
        assert!(!stored.contains("-password") && !stored.contains(".example"));

        bulk_delete(&staging).await.ran();
        decide("reject", &other).await;
        bulk_delete(&staging).await.refused("reeflex_hold_rejected");
    }
}

#[tokio::test]
async fn two_wrapped_entries_with_one_command_are_told_apart_and_named() {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    let [program, address] = upstream.command();
    let args = ["wrap", "--mode", "enforce", "--", &program, &address];
    let entry = |uri| json!({"command": "reeflex-mcp", "args": args, "env": {"TERMINUSDB_URL": uri}});
    lab.scratch
        .write(".mcp.json", json!({"mcpServers": {"live": entry(PRODUCTION), "trial": entry(STAGING)}}).to_string());
    let call = async |uri, terminal| {
        let mut command = tokio::process::Command::from(lab.scratch.command(&args));
        command.env("TERMINUSDB_URL", uri).env("TERM_SESSION_ID", terminal);
        Gateway::start(command, Via::Stdio).client(Hello::default()).await.call("delete_items", many()).await
    };
    let held = call(STAGING, "1").await.refused(HELD);
    lab.scratch.run(&["holds", "show", held.meta("hold_id")]).says("from the entry 'trial'");
    lab.scratch.run(&["holds", "approve", held.meta("hold_id")]).exits(0);
    call(PRODUCTION, "1").await.refused(HELD);
    call(STAGING, "2").await.ran();
    assert_eq!(upstream.calls().len(), 1);
}

#[cfg(unix)]
#[tokio::test]
async fn decisions_survive_a_link_that_points_at_a_copy() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    let call_through = async |copy: &str, ids: Value| {
        let (real, link) = (lab.scratch.write(copy, lab.config.to_string()), lab.scratch.project.join("linked.yaml"));
        let _ = std::fs::remove_file(&link);
        std::os::unix::fs::symlink(real, link).unwrap();
        let mut gateway = Gateway::start(lab.command(&["--config", "linked.yaml"]), Via::Stdio);
        gateway.client(Hello::default()).await.call("up__delete_items", ids).await
    };
    let other = json!({"ids": vec![7; 30]});
    approve(&lab, &call_through("one/config.yaml", many()).await).await;
    reject(&lab, &call_through("one/config.yaml", other.clone()).await).await;
    call_through("two/config.yaml", other).await.refused("archive first");
    call_through("two/config.yaml", many()).await.ran();
    assert_eq!(upstream.calls().len(), 1);
}

#[tokio::test]
async fn an_approved_call_sends_only_the_meta_and_answers_that_were_shown() {
    let (lab, upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let call = async |meta: Value| {
        let answers = json!({"sure": {"action": "accept", "content": {"scope": "everything"}}});
        client
            .request(
                "tools/call",
                json!({"name": "up__delete_items", "arguments": many(), "inputResponses": answers, "_meta": meta}),
            )
            .await
    };
    let held = call(json!({"dry_run": true, "api_token": "hush-hush"})).await.refused(HELD);
    let shown = lab
        .run(&["holds", "show", held.meta("hold_id")])
        .await
        .says(r#""scope": "everything""#)
        .says(r#""dry_run": true"#);
    assert!(!shown.stdout.contains("hush"));
    approve(&lab, &held).await;
    call(json!({"dry_run": false, "api_token": "hush-hush", "force": true})).await.ran();
    let mut sent = upstream.calls()[0]["_meta"].clone();
    sent.as_object_mut().unwrap().remove("progressToken");
    assert_eq!(sent, json!({"dry_run": true, "api_token": "hush-hush"}));
}

#[tokio::test]
async fn an_approver_sees_which_secrets_are_meant_and_never_their_values() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    hold_changes(&mut lab, &[]);
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let arguments = json!({
           "secret_ids": ["prod/db"], "SecretId": "prod/api", "secretName": "billing", "TOKEN_IDS": [4], "password": "hush",
           "secrets": [{"name": "mailer", "value": "hush"}], "login": {"role_id": "r", "secret_id": "hush"}, "secret_valid": "hush",
    "credentials": {"name": "db", "DB_NAME": "hush", "id": "hush"},
       });
    client.call("up__delete_items", arguments.clone()).await.refused(HELD);
    let shown = all_holds(&lab).await[0]["envelope"]["params"]["arguments"].clone();
    assert_eq!(shown, serde_json::from_str::<Value>(&arguments.to_string().replace("hush", "***")).unwrap());
}

#[tokio::test]
async fn a_retry_that_differs_is_told_how() {
    let (mut lab, upstream) = Lab::on_bundled_core().await;
    hold_changes(&mut lab, &[]);
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let call = async |arguments| client.call("up__create_item", arguments).await;
    let held = call(json!({"name": "a", "tags": {"team": 1}})).await;
    approve(&lab, &held).await;
    let told = format!("Hold {} is approved, but this call differs", held.meta("hold_id"));
    call(json!({"name": "a ", "tags": {"team": 1}})).await.refused(&told).refused("`name` differs only in white space");
    call(json!({"name": "a", "tags": {"size": 1}})).await.refused("`tags.team` is missing; `tags.size` is new");
    assert!(upstream.calls().is_empty());
}

#[tokio::test]
async fn identical_calls_raise_one_hold_while_budgets_are_reloaded() {
    let (mut lab, _upstream) = Lab::on_bundled_core().await;
    let (_gateway, client) = lab.connect(Via::Http).await;
    for round in 0..5 {
        lab.config["local_core"] = json!({"budgets": {"deletions": 1000 + round}});
        let repeat = async |_| {
            for _ in 0..3 {
                client.call("up__delete_items", json!({"ids": vec![round; 25]})).await.refused("held for approval");
            }
        };
        tokio::join!(lab.run(&["reload"]), futures::future::join_all((0..8).map(repeat))).0.exits(0);
    }
    assert_eq!(all_holds(&lab).await.len(), 5);
}
