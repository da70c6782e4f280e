//! The gateway as a library: build it from a config, add obligations, and mount its routes.

use std::fmt::Display;
use std::sync::Arc;

use futures::{FutureExt, TryFutureExt};

use crate::hook::{Handler, Obligations, ObligedCall};
use crate::runtime::{Front, Runtime};
use crate::support::error::Context;
use crate::support::spawn::spawn;
use crate::{Config, Error, Reloaded, front};

/// A running gateway, connected to its upstreams.
pub struct Gateway {
    runtime: Arc<Runtime>,
    router: axum::Router,
}

/// Sets up a [`Gateway`].
#[must_use]
pub struct GatewayBuilder {
    config: Config,
    handlers: Vec<(String, Handler)>,
}

impl Gateway {
    /// Starts to set up a gateway that serves `config`.
    pub fn builder(config: Config) -> GatewayBuilder {
        GatewayBuilder { config, handlers: Vec::new() }
    }

    /// `/mcp` and the service routes. `/admin/reload` always needs `REEFLEX_MCP_ADMIN_TOKEN` here.
    ///
    /// The gateway cannot know where you listen: beyond loopback, configure `clients` or
    /// `service.jwt`, and `service.allowed_hosts`.
    pub fn router(&self) -> axum::Router {
        self.router.clone()
    }

    /// Applies the config file, the mappings, the pins and the policy as they now are. After an error nothing has changed.
    ///
    /// A config from [`Config::from_yaml`] stays as it is, and the files that it names are read again.
    pub async fn reload(&self) -> Result<Reloaded, Error> {
        self.reload_to(None).await
    }

    /// As [`Gateway::reload`], with `config` in the place of the running one. The handlers stay.
    pub async fn reload_with(&self, config: Config) -> Result<Reloaded, Error> {
        self.reload_to(Some(config)).await
    }

    /// In a task of its own, so that dropping the future cannot leave it half done.
    async fn reload_to(&self, given: Option<Config>) -> Result<Reloaded, Error> {
        let runtime = self.runtime.clone();
        spawn(async move { runtime.reload_to(given).await }).await.context("the reload was interrupted")?
    }

    /// Finishes the calls in flight, ends open streams, stops the upstreams and flushes the audit file.
    pub async fn shutdown(&self) {
        self.runtime.drain().await;
        self.runtime.shut_down().await;
    }
}

impl GatewayBuilder {
    /// Runs `handler` before each allowed call whose decision names this obligation, in enforce mode.
    ///
    /// If it fails, panics or takes over 30 seconds, the call is refused.
    pub fn obligation<H, F, E>(mut self, name: impl Into<String>, handler: H) -> Self
    where
        H: Fn(ObligedCall) -> F + Send + Sync + 'static,
        F: Future<Output = Result<(), E>> + Send + 'static,
        E: Display,
    {
        self.handlers
            .push((name.into(), Arc::new(move |call| handler(call).map_err(|error| error.to_string()).boxed())));
        self
    }

    /// Connects to the upstreams. Fails if a required one is down, or an obligation has two handlers.
    pub async fn build(self) -> Result<Gateway, Error> {
        let runtime = Runtime::start(self.config, Front::Embedded, Obligations::with_handlers(self.handlers)?).await?;
        if let Err(error) = runtime.ready().await {
            runtime.shut_down().await;
            return Err(error);
        }
        Ok(Gateway { router: front::http::router(&runtime), runtime })
    }
}
