//! Serves MCP over streamable HTTP, with the routes that operate the service.

mod admin;
mod admitted;
mod body;
mod connections;
mod cors;
mod draining;
mod endpoint;
mod headers;
mod host_checks;
mod identity;
mod oauth_metadata;
mod probes;
mod rejection;
mod response;
mod sessions;
mod site;
mod spool;
mod tls;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::routing::{any, get, post};
use futures::FutureExt;
use http::StatusCode;
use tokio_util::sync::CancellationToken;

use self::connections::Handler;
use self::endpoint::Endpoint;
use crate::config::Address;
use crate::runtime::{Front, Runtime};
use crate::support::boxed::boxed;
use crate::support::error::{Context, Result};

pub(crate) use self::site::Site;

const MCP_PATHS: [&str; 2] = ["/mcp", "/mcp/"];
/// How long the last answers get to leave, once the calls have ended.
const FLUSH_PATIENCE: Duration = Duration::from_secs(5);

/// For a program that does the listening, whose own limit on connections we cannot know.
pub(crate) fn router(runtime: &Arc<Runtime>) -> Router {
    let mcp = any(endpoint::handle).with_state(Endpoint::new(runtime.clone(), connections::WANTED_CONNECTIONS));
    MCP_PATHS.into_iter().fold(routes_beside_mcp(runtime), |router, path| router.route(path, mcp.clone()))
}

fn routes_beside_mcp(runtime: &Arc<Runtime>) -> Router {
    let metadata = get(oauth_metadata::resource_metadata).options(oauth_metadata::resource_metadata);
    Router::new()
        .route("/.well-known/oauth-protected-resource", metadata.clone())
        .route("/.well-known/oauth-protected-resource/{*path}", metadata)
        .route("/admin/reload", post(admin::reload))
        .route("/healthz", get(probes::health))
        .route("/readyz", get(probes::readiness).with_state(probes::Readiness::new(runtime.clone())))
        .route("/metrics", get(probes::metrics))
        .with_state(runtime.clone())
}

/// For a service that does its own listening.
fn handler(runtime: &Arc<Runtime>) -> Handler {
    let endpoint = Endpoint::new(runtime.clone(), connections::limit());
    let routes = routes_beside_mcp(runtime).fallback(async |unwanted: axum::body::Body| {
        body::discard(unwanted);
        StatusCode::NOT_FOUND
    });
    let (routed, draining) = (connections::handler_of(routes), runtime.draining.clone());
    Arc::new(move |request| {
        let (endpoint, routed, draining) = (endpoint.clone(), routed.clone(), draining.clone());
        boxed(|| async move {
            // Every call comes this way, and is spared the router's layers.
            let response = if MCP_PATHS.contains(&request.uri().path()) {
                endpoint::handle(State(endpoint), request).await
            } else {
                routed(request).await
            };
            draining::without_keep_alive(response, &draining)
        })
    })
}

/// Where to listen. It is resolved before the boot, which must know whether that is loopback.
pub(crate) struct Bind {
    host: String,
    addresses: Vec<SocketAddr>,
}

impl Bind {
    pub(crate) async fn resolve(Address { host, port }: Address) -> Result<Self> {
        let addresses = tokio::net::lookup_host((host.trim_matches(['[', ']']), port))
            .await
            .context(format_args!("cannot resolve the host {host}"))?
            .collect();
        Ok(Self { host, addresses })
    }

    pub(crate) fn front(&self) -> Front {
        Front::Http {
            host: self.host.clone(),
            is_loopback: self.addresses.iter().all(|address| address.ip().to_canonical().is_loopback()),
        }
    }
}

/// Serves until `stop` fires and the calls in flight have been answered.
pub(crate) async fn serve(runtime: &Arc<Runtime>, bind: Bind, stop: &CancellationToken) -> Result<()> {
    let Some(()) = stop.run_until_cancelled(runtime.ready()).await.transpose()? else { return Ok(()) };
    let port = bind.addresses.first().map_or(0, SocketAddr::port);
    let listener = connections::listen(&bind.addresses).context(format_args!("cannot listen on {}:{port}", bind.host));
    let listener = listener.map_err(|error| error.with_hint("choose another address with --host and --port"))?;
    let address = listener.local_addr().context("cannot read the bound address")?;
    if address.ip().is_unspecified() && runtime.snapshot().config.service.allowed_hosts.is_empty() {
        tracing::warn!(
            "only requests with a loopback Host are accepted; list this service's names in service.allowed_hosts"
        );
    }
    runtime.set_port(address.port());
    let scheme = if runtime.snapshot().certificate.is_some() { "https" } else { "http" };
    tracing::info!("listening on {scheme}://{address}/mcp");
    let stopping = async {
        stop.cancelled().await;
        let drain = async {
            runtime.draining.cancel();
            // Any other gateway has sessions, which end with it whatever it does.
            if runtime.snapshot().config.service.stateless {
                draining::until_quiet(|| runtime.has_calls()).await;
            }
            runtime.drain().await;
        };
        let _ = tokio::time::timeout(runtime.drain_patience(), drain).await;
        runtime.closing.cancel();
        tokio::time::sleep(FLUSH_PATIENCE).await;
    };
    tokio::select! {
        // A session's call goes on without its connection.
        () = connections::serve(listener, handler(runtime), runtime, &runtime.closing).then(|()| runtime.drain()) => {}
        () = stopping => {}
    }
    Ok(())
}
