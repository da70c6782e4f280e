//! Serves routes that are not the gateway's, such as a team's console, with the same TLS and the same limits on idling.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::serve::Listener;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::connections;
use crate::config::Address;
use crate::runtime::Certificate;
use crate::support::error::{Context, Result};
use crate::support::spawn::spawn;

pub(crate) struct Site {
    listener: TcpListener,
    pub address: SocketAddr,
}

impl Site {
    pub(crate) async fn bind(Address { host, port }: Address) -> Result<Self> {
        let bound = TcpListener::bind((host.trim_matches(['[', ']']), port)).await;
        let listener = bound.context(format_args!("cannot listen on {host}:{port}"));
        let listener = listener.map_err(|error| error.with_hint("choose another address with --host and --port"))?;
        Ok(Self { address: listener.local_addr().context("cannot read the bound address")?, listener })
    }

    /// Accepts connections until it is dropped. Those past the limit wait their turn.
    pub(crate) async fn serve(mut self, router: Router, certificate: Option<Arc<Certificate>>) {
        let (places, handler) = (Arc::new(Semaphore::new(connections::limit())), connections::handler_of(router));
        while let Ok(place) = places.clone().acquire_owned().await {
            let (stream, _) = Listener::accept(&mut self.listener).await;
            let _ = stream.set_nodelay(true);
            let (handler, tls) = (handler.clone(), certificate.clone());
            spawn(async move {
                connections::serve_one(stream, tls, handler, true, &CancellationToken::new()).await;
                drop(place);
            });
        }
    }
}
