//! Warnings about a starter that does not do its job, and `wrap`'s choice of one.

use super::*;

#[tokio::test]
async fn a_starter_for_another_server_is_warned_of_with_the_one_that_fits() {
    let (mut lab, upstream) = lab_with(&["kubectl_get", "kubectl_apply", "kubectl_delete"]).await;
    lab.entry()["target"]["system"] = "kubernetes".into();
    let warning = "the kubernetes starter fits 'up' badly: it maps 0 of its 3 tool(s)";
    let advice = "set `target.system` to kubernetes-flux159";
    for required in [true, false] {
        lab.entry()["required"] = required.into();
        assert!(lab.start(Via::Stdio).logs(warning).await.contains(advice));
    }
    lab.run(&["tools"]).await.exits(0).says(warning).says(advice);
    lab.run(&["doctor", "--connect"]).await.exits(0).says("warn starter").says(warning).says(advice);

    lab.entry()["target"]["system"] = "kubernetes-flux159".into();
    assert_eq!(lab.run(&["tools", "--json"]).await.exits(0).json()["warnings"], json!([]));
    let (gateway, client) = lab.connect(Via::Stdio).await;
    client.call("up__kubectl_delete", json!({"resourceType": "namespace", "name": "shop"})).await.refused("denied");
    assert!(upstream.calls().is_empty() && !gateway.log.all().concat().contains("starter"));
}

#[tokio::test]
async fn sql_that_is_declared_but_not_inspected_is_warned_of() {
    let (mut lab, _upstream) = lab_with(&["execute_sql"]).await;
    lab.entry()["target"]["system"] = "postgres".into();
    for inspects in [false, true] {
        lab.entry()["inspect_sql"] = inspects.into();
        for command in [&["tools"][..], &["doctor"], &["doctor", "--connect"]] {
            let run = lab.run(command).await.exits(0);
            assert_eq!((run.stdout + &run.stderr).contains("'up' lacks `inspect_sql: true`"), !inspects, "{command:?}");
        }
    }
}

#[cfg(unix)]
#[tokio::test]
async fn wrap_knows_a_server_by_its_program_and_not_by_a_starters_name() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.env.insert("REEFLEX_CORE_URL", lab.core.url.clone());
    *upstream.tools.lock() = vec![tool("fetch")];
    let [stand_in, address] = upstream.command();
    for (name, ability) in [("mcp-server-fetch", "fetch/fetch"), ("fetch", "custom-fetch/fetch")] {
        let program = lab.scratch.project.join(name);
        std::os::unix::fs::symlink(&stand_in, &program).unwrap();
        let wrap = lab.command(&["wrap", "--mode", "enforce", "--", program.to_str().unwrap(), &address]);
        let mut gateway = Gateway::start(wrap, Via::Stdio);
        gateway.client(Hello::default()).await.call("fetch", json!({})).await.ran();
        assert_eq!(lab.last_envelope()["action"]["ability"], ability);
    }
}
