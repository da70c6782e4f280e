//! `holds` on a core that is reached over HTTP.

use std::collections::HashMap;

use axum::extract::Query;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::bundled_core::served::{APPROVER_TOKEN, GATEWAY_TOKEN, Served, risky};
use crate::support::{Finished, Scratch};

#[tokio::test]
async fn resolving_needs_a_name_and_that_persons_token() {
    let (server, laptop) = (Scratch::new(), Scratch::new());
    let core = Served::core(&server, &[]);
    let id = core.hold(&risky()).await;
    laptop.write("reeflex-mcp.yaml", format!("core: {}\n", core.url));
    laptop.run(&["holds", "list"]).exits(1).says("REEFLEX_CORE_TOKEN");

    let run = |args: &[&str], token| {
        laptop.run_with(args, &[("REEFLEX_CORE_TOKEN", GATEWAY_TOKEN), ("REEFLEX_APPROVER_TOKEN", token)])
    };
    let approve_as = |name| ["holds", "approve", &id[..8], "--as", name];
    run(&["holds", "show", &id[..8]], "").exits(0).says("--as NAME");
    run(&["holds", "approve", &id], APPROVER_TOKEN).exits(2).says("--as NAME");
    run(&approve_as("approver"), "").exits(1).says("REEFLEX_APPROVER_TOKEN");
    run(&approve_as("approver"), GATEWAY_TOKEN).exits(1).says("principal_not_verified");
    run(&approve_as("other"), APPROVER_TOKEN).exits(1).says("principal_mismatch");
    assert_eq!(core.retry(&risky(), &id).await, "reeflex_hold_not_approved");
    run(&approve_as("approver"), APPROVER_TOKEN).exits(0);
    assert_eq!(core.retry(&risky(), &id).await, "allow");
}

/// Runs a command against a core that answers each cursor with these ids and this next cursor.
async fn on_pages(args: &'static [&str], page: fn(&str) -> (&'static [&'static str], Option<String>)) -> Finished {
    let list = move |Query(query): Query<HashMap<String, String>>| async move {
        let (ids, next_cursor) = page(query.get("cursor").map_or("", String::as_str));
        let (created_ts, expires_ts) = ("2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z");
        let hold = |id| json!({ "id": id, "status": "pending", "envelope": {}, "created_ts": created_ts, "expires_ts": expires_ts });
        Json(json!({ "items": ids.iter().map(hold).collect::<Value>(), "next_cursor": next_cursor }))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/v1/holds", get(list))).into_future());
    tokio::task::spawn_blocking(move || Scratch::new().run_with(args, &[("REEFLEX_CORE_URL", &url)])).await.unwrap()
}

#[tokio::test]
async fn a_listing_that_starts_again_shows_each_hold_once() {
    let listed = on_pages(&["holds", "list", "--json"], |cursor| match cursor {
        "" => (&["aaaa1", "aaaa2"], Some("aaaa2".into())),
        _ => (&["aaaa1", "bbbb1"], None),
    });
    let listed = listed.await.exits(0).json();
    assert_eq!(
        listed.as_array().unwrap().iter().map(|hold| &hold["id"]).collect::<Vec<_>>(),
        ["aaaa1", "aaaa2", "bbbb1"]
    );
}

#[tokio::test]
async fn a_listing_that_never_ends_is_cut_off_and_proves_no_short_id() {
    on_pages(&["holds", "list"], |_| (&["aaaa1"], Some("same".into()))).await.exits(1).says("incomplete");
    let endless = on_pages(&["holds", "show", "aaaa"], |cursor| (&["aaaa1"], Some(format!("{cursor}x"))));
    endless.await.exits(1).says("give the whole id");
}

#[tokio::test]
async fn an_ambiguous_id_names_its_candidates() {
    let shown = on_pages(&["holds", "show", "aaaa"], |_| (&["aaaa1", "aaaa2", "bbbb1"], None));
    shown.await.exits(1).says("ambiguous").says("aaaa1, aaaa2");
}
