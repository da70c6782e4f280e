//! The sockets of `core` and `console`.

use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use crate::error::{Context, Result};

/// Serves until Ctrl-C or SIGTERM. Nothing needs finishing: what was answered is already stored.
pub(super) async fn serve(listener: TcpListener, router: Router) -> Result<()> {
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    tokio::select! {
        served = axum::serve(listener, router).into_future() => served.context("cannot serve"),
        interrupted = tokio::signal::ctrl_c() => interrupted.context("cannot watch for Ctrl-C"),
        terminated = terminated() => terminated.context("cannot watch for SIGTERM"),
    }
}

/// As process 1 of a container, a program that does not handle SIGTERM ignores it.
async fn terminated() -> std::io::Result<()> {
    #[cfg(unix)]
    tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?.recv().await;
    #[cfg(not(unix))]
    std::future::pending::<()>().await;
    Ok(())
}
