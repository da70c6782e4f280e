//! The merged list of tools, and their names.

use serde_json::{Value, json};

use super::Rig;
use crate::support::{Hello, Lab, Upstream, Via, on_each_transport, tool};

on_each_transport!(every_page_is_read);

async fn listing(back: Via, page: fn(&Value) -> Value) -> Rig {
    let prepare = |_: &mut Lab, up: &Upstream| {
        up.on("tools/list", move |list| async move { list.reply(page(&list.request["params"]["cursor"])) })
    };
    Rig::with(Via::Stdio, back, Hello::default(), prepare).await
}

async fn every_page_is_read(back: Via) {
    let rig = listing(back, |cursor| match cursor.as_str() {
        None => json!({"tools": [tool("a")], "nextCursor": "2"}),
        Some("2") => json!({"tools": [], "nextCursor": "3"}),
        _ => json!({"tools": [tool("b")], "nextCursor": null}),
    });
    assert_eq!(rig.await.client.tool_names().await, ["up__a", "up__b"]);
}

#[tokio::test]
async fn paging_without_end_is_bounded() {
    let same = listing(Via::Stdio, |_| json!({"tools": [tool("a")], "nextCursor": "again"})).await;
    assert_eq!(same.client.tool_names().await, ["up__a"]);
    let fresh = listing(
        Via::Stdio,
        |cursor| json!({"tools": [tool("a")], "nextCursor": format!("{}+", cursor.as_str().unwrap_or_default())}),
    );
    assert_eq!(fresh.await.client.tool_names().await, ["up__a"]);
}

#[tokio::test]
async fn a_tool_with_no_usable_schema_leaves_the_others_listed() {
    let rig = listing(Via::Stdio, |_| {
        let odd = json!({"name": "odd", "inputSchema": "object"});
        json!({"tools": [{"name": "bare", "description": null}, odd, 7, {"inputSchema": {}}, tool("good")]})
    });
    let listed = rig.await.client.request("tools/list", json!({})).await.result();
    assert_eq!(listed["tools"], json!([tool("up__bare"), tool("up__good")]));
}

#[tokio::test]
async fn awkward_names_are_shortened_stably_and_classified_as_they_were() {
    let own_names = [format!("delete_{}", "x".repeat(70)), "get.item".into(), "get/item".into(), "get_item".into()];
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    *upstream.tools.lock() = own_names.iter().map(|name| tool(name)).collect();
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    let names = client.tool_names().await;
    assert_eq!((names.len(), &*names[3]), (4, "up__get_item"));
    for (name, own_name) in names.iter().zip(&own_names) {
        assert!(name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)), "{name}");
        for name in [name, &format!("up__{own_name}")] {
            client.call(name, json!({})).await.ran();
            assert_eq!(upstream.calls().pop().unwrap()["name"], **own_name);
            assert_eq!(lab.last_envelope()["action"]["ability"], format!("up/{own_name}"));
        }
    }
    assert_eq!(lab.core.envelopes.all()[0]["action"]["verb"], "delete");
    assert_eq!(lab.connect(Via::Stdio).await.1.tool_names().await, names);
}

#[tokio::test]
async fn max_tool_name_sets_the_length() {
    let rig = Rig::with(Via::Stdio, Via::Stdio, Hello::default(), |lab, up| {
        lab.config["max_tool_name"] = 32.into();
        *up.tools.lock() = vec![tool(&"x".repeat(29))];
    });
    assert_eq!(rig.await.client.tool_names().await[0].len(), 32);
}

#[tokio::test]
async fn names_are_routed_by_table_with_or_without_a_prefix() {
    let (mut lab, bare) = Lab::with_upstream(Via::Stdio).await;
    let nested = lab.add_upstream("outer", Via::Http).await;
    lab.entry()["prefix"] = false.into();
    *bare.tools.lock() = vec![tool("outer__get.it")];
    *nested.tools.lock() = vec![tool("inner__search")];
    let (_gateway, client) = lab.connect(Via::Stdio).await;
    assert_eq!(client.tool_names().await, ["outer__get.it", "outer__inner__search"]);
    client.call("outer__get.it", json!({})).await.ran();
    client.call("outer__inner__search", json!({})).await.ran();
    assert_eq!(bare.calls(), [json!({"name": "outer__get.it", "arguments": {}})]);
    assert_eq!(nested.calls(), [json!({"name": "inner__search", "arguments": {}})]);
}

#[tokio::test]
async fn a_collision_of_tools_refuses_the_boot() {
    let (mut lab, _first) = Lab::with_upstream(Via::Stdio).await;
    let _second = lab.add_upstream("other", Via::Http).await;
    (0..2).for_each(|index| lab.config["upstreams"][index]["prefix"] = false.into());
    lab.run(&[]).await.exits(1).says("'get_item' is offered by upstreams 'up' and 'other'");
}
