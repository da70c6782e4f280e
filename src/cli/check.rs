//! `reeflex-mcp check`: proves that enforce mode fails closed.

use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;

use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;
use tokio::net::TcpSocket;

use super::shared::output::say;
use crate::rehearsal::{Answer, Stage, expect, within_time_limit};
use crate::support::error::{Context, Result};
use crate::support::spawn::spawn;
use crate::support::text::escape;

const DECOY: &str = "delete_notes";

/// Prove that enforce mode refuses a call when core is unreachable; exits 1 if it does not
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  reeflex-mcp check")]
pub(super) struct Args {}

pub(super) async fn run() -> Result<ExitCode> {
    say!("This tests the program itself, and does not read your config. `reeflex-mcp validate` checks that.");
    Ok(match within_time_limit(probe()).await {
        Ok(()) => {
            say!("PASS -- fail-closed verified");
            ExitCode::SUCCESS
        }
        Err(error) => {
            say!("FAIL -- {}", escape(&error.to_string()));
            ExitCode::FAILURE
        }
    })
}

async fn probe() -> Result<()> {
    let stage = Stage::new(&[("decoy".into(), "")])?;
    // Bound and not listening: every connection is refused, and no other program can take the port.
    let socket = TcpSocket::new_v4().context("cannot open a socket")?;
    socket.bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0))).context("cannot reserve a loopback port")?;
    let core = format!("http://{}", socket.local_addr().context("cannot reserve a loopback port")?);

    let refused = call_decoy(&stage, &core).await?;
    expect(
        stage.calls_received().is_empty() && stage.notes_left() == 1,
        "with core unreachable, the call reached the upstream",
    )?;
    let failed_closed = refused.is_error() && refused.text().contains("reeflex-core unreachable -- failing closed");
    expect(failed_closed, format!("with core unreachable, the answer was: {}", refused.text()))?;
    say!("With core unreachable, the call was refused, and the upstream received nothing.");

    // A gateway that refuses everything would have passed so far.
    let listener = socket.listen(16).context("cannot listen on the loopback port")?;
    spawn(axum::serve(listener, core_that_allows()).into_future());
    let allowed = call_decoy(&stage, &core).await?;
    expect(!allowed.is_error(), format!("with core allowing it, the answer was: {}", allowed.text()))?;
    expect(stage.calls_received() == [DECOY] && stage.notes_left() == 0, "the allowed call did not run exactly once")?;
    say!("With a core that allows it, the same call reached the upstream, once.");
    Ok(())
}

async fn call_decoy(stage: &Stage, core: &str) -> Result<Answer> {
    let agent = stage.start_gateway(core).await?;
    let answer = agent.call(DECOY, &json!({"names": ["decoy"]})).await;
    agent.leave().await.and(answer)
}

fn core_that_allows() -> Router {
    let allow = async |_: axum::body::Bytes| {
        Json(json!({"decision": "allow", "rule": "check/allow", "reason": "", "obligations": []}))
    };
    Router::new()
        .route("/v1/decide", post(allow))
        .route("/v1/holds", get(async || Json(json!({"items": [], "count": 0}))))
}
