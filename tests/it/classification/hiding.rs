//! `tools: {allow, deny}`.

use super::*;

#[tokio::test]
async fn a_hidden_tool_is_not_listed_called_or_decided_in_either_mode() {
    let (mut lab, upstream) = Lab::with_upstream(Via::Http).await;
    lab.entry()["tools"] = json!({"allow": ["*_item"], "deny": ["create_*"]});
    for mode in ["enforce", "observe"] {
        lab.config["mode"] = mode.into();
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        assert_eq!(client.tool_names().await, ["up__get_item"]);
        for hidden in ["up__create_item", "up__frobnicate", "create_item"] {
            client.call(hidden, json!({})).await.refused("unknown tool");
        }
    }
    assert!(upstream.calls().is_empty() && lab.core.envelopes.all().is_empty());
}

#[tokio::test]
async fn an_allow_list_with_nothing_left_in_it_hides_every_tool() {
    let (mut lab, _upstream) = lab_with(&["get_item"]).await;
    for nothing in [json!([]), json!(null)] {
        lab.entry()["tools"] = json!({"allow": nothing});
        let (_gateway, client) = lab.connect(Via::Stdio).await;
        assert_eq!(client.tool_names().await, [""; 0]);
    }
}
