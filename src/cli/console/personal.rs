//! `reeflex-mcp console` for one person: on loopback, behind a link with a token in it.

use std::net::Ipv4Addr;
use std::process::ExitCode;

use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use super::scout::CoreScout;
use crate::approver::console::{self, Look, Scout};
use crate::cli::shared::config_flag::ConfigFlag;
use crate::cli::shared::output::say;
use crate::cli::shared::signals::Signals;
use crate::registry::{Record, Registration, Role};
use crate::support::error::{Context, Result};
use crate::support::neighbours::CONSOLE_PORT;
use crate::support::secret::{Secret, random_hex};

/// Serves until a signal. Nothing needs finishing then: what was answered is already stored.
pub(super) async fn serve(flag: ConfigFlag, approver: Option<String>, port: Option<u16>) -> Result<ExitCode> {
    let state_dir = flag.state_dir();
    let mut scout = CoreScout::start(flag, approver)?;
    let scene = scout.look(Look::Quick);
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let socket = match bind(port.unwrap_or(CONSOLE_PORT)).await {
        Err(_) if port.is_none() => bind(0).await,
        bound => bound,
    };
    let attempt = "cannot listen for the console";
    let socket = socket.context(attempt).map_err(|error| error.with_hint("choose another port with --port"))?;
    let token = Secret::new(random_hex());
    let address = socket.local_addr().context(attempt)?;
    say!("Console listening on http://{address}/?token={}", token.expose());
    say!("Whoever has this link can approve as {} on {}. Ctrl-C ends it.", scene.owner(), scene.core_names());
    let router = console::router(scout, scene, token);

    // As process 1 of a container, a program that does not handle SIGTERM ignores it.
    let mut signals = Signals::new()?;
    let _registration = Registration::begin(state_dir, Record::of_listener(Role::Console, address.port()));
    let socket = socket.tap_io(|stream| _ = stream.set_nodelay(true));
    tokio::select! {
        served = axum::serve(socket, router).into_future() => served.context("cannot serve")?,
        _ = signals.next() => {}
    }
    Ok(ExitCode::SUCCESS)
}
