//! The library as release 0.2.0 exported it.

#[rustfmt::skip]
#[path = "0.2.0/embed.rs"]
#[expect(dead_code, reason = "its `main` reads the arguments of the process, and listens until Ctrl-C")]
mod example;

use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::process::ExitCode;

use reeflex_mcp::{Config, Error, Gateway, GatewayBuilder, ObligedCall};
use serde_json::{Value, json};

use crate::service::library::client;
use crate::service::web::serve;
use crate::support::{Lab, Record, Via};

#[tokio::test]
async fn its_example_runs_unchanged() {
    let (lab, upstream) = Lab::with_upstream(Via::Stdio).await;
    lab.core.decides("allow", &["ticket:required"]);
    lab.write_config();
    let config = Config::load(lab.scratch.project.join("reeflex-mcp.yaml")).unwrap();
    let (routes, gateway) = example::application(config).await.unwrap();
    let server = serve(routes).await;
    let client = client(format!("{}/gateway/mcp", server.url)).await;
    client.call("up__create_item", json!({})).await.refused("give a change ticket");
    assert!(upstream.calls().is_empty());
    client.call("up__create_item", json!({"ticket": "CHG-1"})).await.ran();
    gateway.shutdown().await;
    assert_eq!(upstream.calls().len(), 1);
}

/// A host can spawn such a future on a runtime with several threads.
fn sendable<T>(future: impl Future<Output = T> + Send) -> impl Future<Output = T> + Send {
    future
}

/// Compiles only while `obligation` asks no more of a handler than it did.
fn with_handler<H, F, E>(builder: GatewayBuilder, name: impl Into<String>, handler: H) -> GatewayBuilder
where
    H: Fn(ObligedCall) -> F + Send + Sync + 'static,
    F: Future<Output = Result<(), E>> + Send + 'static,
    E: Display,
{
    builder.obligation::<H, F, E>(name, handler)
}

fn load(path: impl AsRef<Path>) -> Result<Config, Error> {
    Config::load(path)
}

#[tokio::test]
async fn each_item_keeps_its_signature_and_its_meaning() {
    let _: fn() -> ExitCode = reeflex_mcp::run_cli;
    let builder: fn(Config) -> GatewayBuilder = Gateway::builder;
    let router: fn(&Gateway) -> axum::Router = Gateway::router;
    let hint: fn(&Error) -> Option<&str> = Error::hint;
    let texts: [fn(&ObligedCall) -> &str; 3] = [ObligedCall::upstream, ObligedCall::tool, ObligedCall::session_id];
    let arguments: fn(&ObligedCall) -> &Value = ObligedCall::arguments;
    let decision_id: fn(&ObligedCall) -> Option<&str> = ObligedCall::decision_id;

    let (lab, _upstream) = Lab::with_upstream(Via::Http).await;
    let path = lab.scratch.project.join("reeflex-mcp.yaml");
    let missing = load(&path).unwrap_err();
    assert!(missing.to_string().contains("no config file") && hint(&missing).is_some());

    lab.write_config();
    lab.core.decides("allow", &["look"]);
    let seen = Record::<ObligedCall>::default();
    let kept = seen.clone();
    let look = move |call| {
        kept.push(call);
        async { Ok::<_, String>(()) }
    };
    let unbuilt = with_handler(builder(load(&path).unwrap()), "look", look);
    let gateway = sendable::<Result<Gateway, Error>>(unbuilt.build()).await.unwrap();
    let server = serve(router(&gateway)).await;
    let client = client(format!("{}/mcp", server.url)).await;
    let answer = client.call("up__get_item", json!({"id": 7, "password": "hush"})).await.ran();
    sendable::<()>(gateway.shutdown()).await;

    let call = seen.first(|_| true).await;
    assert_eq!(texts.map(|text| text(&call)), ["up", "get_item", "mcp-http:anonymous"]);
    assert_eq!(arguments(&call), &json!({"id": 7, "password": "***"}));
    assert_eq!(decision_id(&call), Some(answer.meta("decision_id")));
}

/// The traits of each type, those that the compiler derives included.
const _: () = {
    const fn is_shared<T: Send + Sync + Unpin + 'static>() {}
    const fn is_data<T: Debug + Clone + Send + Sync + Unpin + 'static>() {}
    const fn is_unwind_safe<T: UnwindSafe + RefUnwindSafe>() {}
    const fn is_error<T: std::error::Error>() {}
    is_shared::<Gateway>();
    is_shared::<GatewayBuilder>();
    is_data::<Config>();
    is_data::<Error>();
    is_data::<ObligedCall>();
    is_unwind_safe::<Error>();
    is_error::<Error>();
};
