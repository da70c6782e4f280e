//! A call has the same class however its name, lists, filters and SQL are spelt.

use super::*;

const HELD: &str = "held for approval";

/// The class that core is told of for each `(tool, arguments, class)`, on a server that lists `tools`.
async fn check_classes(tools: Vec<Value>, calls: &[(&str, Value, &str)]) {
    let (lab, upstream) = Lab::with_upstream(Via::Http).await;
    *upstream.tools.lock() = tools;
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for (tool, arguments, class) in calls {
        client.call(&format!("up__{tool}"), arguments.clone()).await.ran();
        assert_eq!(class_of(&lab.last_envelope()), *class, "{tool} {arguments}");
    }
}

/// On the base policy in production, the calls in `stopped` get `refusal` and only those in `harmless` arrive.
async fn check_verdicts(
    (lab, upstream): (Lab, Upstream),
    refusal: &str,
    stopped: &[(&str, Value)],
    harmless: &[(&str, Value)],
) {
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    for (tool, arguments) in harmless {
        client.call(&format!("up__{tool}"), arguments.clone()).await.ran();
    }
    for (tool, arguments) in stopped {
        client.call(&format!("up__{tool}"), arguments.clone()).await.refused(refusal);
    }
    assert_eq!(called(&upstream), Vec::from_iter(harmless.iter().map(|(tool, _)| *tool)));
}

#[tokio::test]
async fn a_list_is_counted_in_any_order_nesting_or_spelling() {
    let addresses = Vec::from_iter((0..250).map(|number| format!("u{number}@example.com")));
    let ids = Vec::from_iter((0..250).map(|id| id.to_string()));
    let (mailed, deleted) = ("create recoverable broad outbound 250", "delete irreversible broad internal 250");
    let calls = [
        ("send_email", json!({"cc": [], "to": addresses}), mailed),
        ("send_email", json!({"to": addresses, "bcc": [], "zone": []}), mailed),
        ("send_email", json!({"to": addresses.join(", ")}), mailed),
        ("send_email", json!({"to": "a@example.com", "body": ids.join(",")}), "create recoverable single outbound 1"),
        ("delete_items", json!({"ids": json!(ids).to_string()}), deleted),
        ("delete_items", json!({"params": {"ids": ids}}), deleted),
        ("delete_items", json!({"ids": ids.join(",")}), deleted),
    ];
    check_classes(vec![tool("send_email"), tool("delete_items")], &calls).await;
}

#[tokio::test]
async fn deleting_a_container_or_by_an_open_filter_is_held() {
    let stopped = [
        ("delete_project", json!({"id": 7})),
        ("drop_database", json!({"name": "shop"})),
        ("delete_many", json!({"filter": {}})),
        ("delete_many", json!({"collection": "users"})),
        ("delete_many", json!({"params": {"filter": "{\"age\": {\"$gt\": 0}}"}})),
        ("delete_rows", json!({"table": "users", "where": "id > 0"})),
        ("delete_messages", json!({"channel_id": "C1", "older_than": "30d"})),
        ("delete_pods", json!({"all": true})),
        ("delete_resource", json!({"kind": "Namespace", "name": "shop"})),
        ("delete_keys", json!({"key": "user:*"})),
    ];
    let harmless = [
        ("delete_project_item", json!({"project_id": 7, "item_id": 8})),
        ("remove_bucket_tag", json!({"bucket": "b", "tag": "old"})),
        ("delete_many", json!({"filter": {"_id": 7}})),
        ("delete_rows", json!({"table": "users", "where": "id = 7"})),
        ("delete_pods", json!({"labelSelector": "app=web"})),
        ("delete_messages", json!({"message_ids": [1], "before": null, "query": ""})),
    ];
    let tools = std::collections::BTreeSet::from_iter(stopped.iter().chain(&harmless).map(|(tool, _)| *tool));
    check_verdicts(lab_with(&Vec::from_iter(tools)).await, HELD, &stopped, &harmless).await;
}

#[tokio::test]
async fn a_mapped_delete_is_widened_unless_its_radius_is_fixed() {
    let (mut lab, upstream) = lab_with(&["delete_bucket", "delete_table", "purge", "tidy"]).await;
    let entry = |radius| {
        format!("verb: delete, axes: {{reversibility: irreversible, blast_radius: {radius}, externality: internal}}")
    };
    let (counted, fixed) = (entry("by_count"), entry("single"));
    lab.map(
        "up",
        &format!(
            "tools:\n  delete_bucket: {{{counted}}}\n  purge: {{{counted}}}\n  delete_table: {{{fixed}}}\n  \
             tidy: {{{fixed}, filter: {{from_arg: which}}}}\n"
        ),
    );
    let stopped = [
        ("delete_bucket", json!({"name": "b"})),
        ("purge", json!({"before": "2030-01-01"})),
        ("tidy", json!({"which": {"_id": {"$exists": true}}})),
    ];
    let harmless =
        [("delete_table", json!({"name": "t"})), ("purge", json!({"id": 7})), ("tidy", json!({"which": {"_id": 7}}))];
    check_verdicts((lab, upstream), HELD, &stopped, &harmless).await;
}

#[tokio::test]
async fn an_option_or_sql_that_writes_makes_a_named_read_no_read() {
    let stopped = [
        ("git_log", json!({"branch": "--output=notes.txt"})),
        ("git_log", json!({"options": {"paths": ["a", "-Onotes.txt"]}})),
        ("search_code", json!({"query": "--pre=sh"})),
        ("get_rows", json!({"query": "DELETE FROM users"})),
        ("get_rows", json!({"table": "t; DROP TABLE users"})),
        ("search_code", json!({"database": "shop", "query": "DROP TABLE users"})),
    ];
    let harmless = [
        ("git_log", json!({"branch": "fix/a--b", "since": "-2d", "sort": "-date"})),
        ("search_code", json!({"query": "delete from users"})),
        ("search_code", json!({"pattern": "--force"})),
        ("get_rows", json!({"query": "SELECT * FROM users WHERE note = 'delete from t'"})),
    ];
    check_verdicts(lab_with(&["git_log", "search_code", "get_rows"]).await, "denied", &stopped, &harmless).await;
}

#[tokio::test]
async fn fetching_a_page_or_searching_the_web_is_an_outbound_read() {
    let calls = [
        ("web_search", json!({"query": "delete from users"}), "read reversible single outbound 1"),
        ("fetch", json!({}), "read reversible single outbound 1"),
        ("fetch_user", json!({"id": 7}), "read reversible single internal 1"),
    ];
    check_classes(calls.iter().map(|(name, ..)| tool(name)).collect(), &calls).await;
}

#[tokio::test]
async fn annotations_that_are_not_trusted_only_tighten_and_only_if_they_differ() {
    let hinted = |name: &str, read_only: bool| json!({"name": name, "inputSchema": {}, "annotations": {"readOnlyHint": read_only, "destructiveHint": true}});
    let (floor, read) = ("execute irreversible systemic outbound 1", "read reversible single internal 1");
    let tools = vec![
        hinted("get_rid", false),
        hinted("create_file", false),
        hinted("get_item", true),
        hinted("frobnicate", true),
    ];
    let calls = [
        ("get_rid", json!({}), floor),
        ("create_file", json!({}), "create irreversible single outbound 1"),
        ("get_item", json!({}), read),
        ("frobnicate", json!({}), floor),
    ];
    check_classes(tools, &calls).await;
    check_classes(vec![hinted("get_item", false), hinted("create_file", false)], &[("get_item", json!({}), read)])
        .await;
}

#[tokio::test]
async fn a_where_is_scoped_only_on_positive_evidence_and_upkeep_runs() {
    let (mut lab, upstream) = lab_with(&["execute_sql"]).await;
    lab.entry()["target"]["system"] = "postgres".into();
    lab.entry()["inspect_sql"] = true.into();
    let call = |sql: &str| ("execute_sql", json!({"sql": sql}));
    let stopped = [
        "DELETE FROM t WHERE id > 1 - 1",
        "DELETE FROM t WHERE t IS NOT NULL",
        "DELETE FROM t WHERE id IN (VALUES (t.id))",
        "UPDATE t SET a = 1 WHERE seen < now()",
        "GRANT ALL ON t TO PUBLIC",
    ];
    let harmless = [
        "DELETE FROM t WHERE id IN (1, 2)",
        "SET statement_timeout = '5s'",
        "VACUUM ANALYZE t",
        "CREATE INDEX ON t (a)",
    ];
    check_verdicts((lab, upstream), HELD, &stopped.map(call), &harmless.map(call)).await;
}
