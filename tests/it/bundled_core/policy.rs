//! The base policy's table, and an operator's own Rego in its place.

use serde_json::{Value, json};

use super::served::{GATEWAY_TOKEN, Served, call, configure, risky, with};
use crate::support::Scratch;

#[tokio::test]
async fn the_first_matching_rule_of_the_base_policy_wins() {
    let scratch = Scratch::new();
    let core = Served::core(&scratch, &[]);
    let systemic = with(&risky(), "/axes/blast_radius", "systemic");
    let cases = [
        (call("read", 1), "allow", "read_only_internal"),
        (with(&call("read", 1), "/axes/externality", "outbound"), "allow", "default_allow"),
        (risky(), "require_approval", "irreversible_broad_prod"),
        (with(&risky(), "/magnitude/count", 500), "require_approval", "irreversible_broad_prod"),
        (with(&risky(), "/axes/externality", Value::Null), "require_approval", "irreversible_broad_prod"),
        (with(&systemic, "/target/environment", "Staging"), "allow", "default_allow"),
        (with(&systemic, "/target/environment", "moon"), "require_approval", "unclassified_action"),
        (with(&systemic, "/axes", Value::Null), "require_approval", "unclassified_action"),
        (systemic, "deny", "irreversible_systemic_prod"),
        (call("delete", 500), "require_approval", "session_delete_budget"),
        (with(&call("read", 21), "/action/ability", "shop/purgeOrders"), "require_approval", "session_delete_budget"),
    ];
    for (number, (envelope, verdict, rule)) in cases.into_iter().enumerate() {
        let decision = core.decide(&with(&envelope, "/agent/session_id", number.to_string())).await;
        assert_eq!(
            [&decision["decision"], &decision["rule"]],
            [verdict, &format!("reeflex.policy/{rule}")],
            "{envelope}"
        );
    }
}

#[tokio::test]
async fn a_policy_folder_replaces_the_base_policy_and_sees_arguments_totals_and_data() {
    let scratch = Scratch::new();
    configure(&scratch, "{policy_dir: policy}");
    scratch.write("policy/limits/data.yaml", "oldest: 2020\n");
    scratch.write(
        "policy/main.rego",
        "\u{feff}package reeflex.policy\r\n\
         decision := {\"decision\": \"deny\", \"rule\": \"mine/repeat\"} if input.cumulative.count_by_ability[\"shop/orders\"] > 0\r\n\
         else := {\"decision\": \"allow\", \"rule\": \"mine/old\", \"obligations\": [\"audit:full\"]} if {\r\n\
         not startswith(input.agent.on_behalf_of, \"team:\")\r\n\
         input.params.arguments.year < data.limits.oldest\r\n}\r\n",
    );
    let core = Served::core(&scratch, &[]);
    let first = core.decide(&risky()).await;
    assert_eq!((&first["rule"], &first["obligations"]), (&json!("mine/old"), &json!(["audit:full"])));
    assert_eq!(core.rule(&risky()).await, "repeat");
}

#[tokio::test]
async fn a_policy_that_gives_no_clear_verdict_fails_closed() {
    for rules in [
        r#"decision := {"decision": "allow"} if input.action.verb == "emit""#,
        r#"decision := true"#,
        r#"decision := {"decision": "permit"}"#,
        r#"decision := {"decision": "allow", "obligations": "audit:full"}"#,
        "decision := {\"decision\": \"allow\"} if input.action\ndecision := {\"decision\": \"deny\"} if input.action",
        r#"decision := {"decision": "allow"} if not no.such.function(1)"#,
    ] {
        let scratch = Scratch::new();
        scratch.write("policy/main.rego", format!("package reeflex.policy\n{rules}\n"));
        let core = Served::core(&scratch, &[("REEFLEX_POLICY_DIR", "policy")]);
        let (status, answer) = core.post("/v1/decide", GATEWAY_TOKEN, &call("read", 1)).await;
        assert_eq!((status, &answer["decision"]), (500, &json!("deny")), "{rules}");
        assert_eq!(answer["rule"], "reeflex.core/fail_closed");
    }
}

#[test]
fn a_policy_that_cannot_load_stops_the_core_but_not_the_approver() {
    let scratch = Scratch::new();
    configure(&scratch, "{policy_dir: policy}");
    let start = || scratch.run(&["core", "--port", "0"]).exits(1);
    start().says("cannot read the policy folder");
    scratch.write("policy/main.rego", "package other\ndecision := 1\n");
    start().says("package reeflex.policy");
    scratch.write("policy/main.rego", "package reeflex.policy\n\ndecision := ]\n");
    start().says("main.rego:3");
    scratch.run(&["freeze", "on"]).exits(0);
    scratch.run(&["holds", "list"]).exits(0);
}
