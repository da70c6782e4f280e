//! A gateway inside a program of your own, with an obligation that your policy can name.
//!
//! Run it with `cargo run --example embed -- reeflex-mcp.yaml`.

use std::error::Error;

use axum::Router;
use axum::routing::get;
use reeflex_mcp::{Config, Gateway, ObligedCall};

/// Runs before each call that core allows with the obligation `ticket:required`. An error refuses the call.
async fn require_ticket(call: ObligedCall) -> Result<(), String> {
    let ticket = call.arguments()["ticket"].as_str().ok_or("give a change ticket in the argument `ticket`")?;
    println!("{:?} runs {:?} under ticket {ticket:?}", call.session_id(), call.tool());
    Ok(())
}

/// The program's own routes, with the gateway's under `/gateway`.
pub async fn application(config: Config) -> Result<(Router, Gateway), reeflex_mcp::Error> {
    let gateway = Gateway::builder(config).obligation("ticket:required", require_ticket).build().await?;
    let routes = Router::new().route("/", get(async || "MCP is at /gateway/mcp")).nest("/gateway", gateway.router());
    Ok((routes, gateway))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let config = Config::load(std::env::args().nth(1).ok_or("name a config file")?)?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let (routes, gateway) = application(config).await?;
    println!("listening on http://{}/gateway/mcp", listener.local_addr()?);
    let stopped = async move {
        let _ = tokio::signal::ctrl_c().await;
        gateway.shutdown().await;
    };
    Ok(axum::serve(listener, routes).with_graceful_shutdown(stopped).await?)
}
