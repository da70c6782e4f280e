//! Sends an upstream what needs no decision: relayed requests, the log level and changes of roots.

use std::sync::Arc;
use std::time::Duration;

use super::Upstream;
use crate::back::Method;
use crate::back::connection::Connection;
use crate::model::{Client, Failure, LogLevel};
use crate::wire::{Fields, Key};

impl Upstream {
    /// Sends a request that is not a tool call.
    pub(crate) async fn relay(
        &self,
        method: Method,
        params: Fields,
        client: Option<&Arc<Client>>,
        limit: Duration,
    ) -> Result<Fields, Failure> {
        let params = &params;
        self.in_session(|connection| async move { connection.request(method, params.clone(), client, limit).await })
            .await
    }

    /// Makes a request that is safe to repeat, and once more on a new session if the old one is forgotten.
    pub(in crate::back) async fn in_session<T, F: Future<Output = Result<T, Failure>>>(
        &self,
        request: impl Fn(Arc<Connection>) -> F,
    ) -> Result<T, Failure> {
        let connection = self.connection().await.map_err(Failure::Unavailable)?;
        match request(connection.clone()).await {
            Err(Failure::SessionExpired) => {
                request(self.connection_after(&connection).await.map_err(Failure::Unavailable)?).await
            }
            answer => answer,
        }
    }

    /// Asks for log messages from `level` up, now and after each reconnection.
    pub(crate) async fn set_log_level(&self, level: LogLevel) {
        *self.log_level.lock() = Some(level);
        if let Ok(connection) = self.current() {
            self.send_log_level(&connection).await;
        }
    }

    /// A modern upstream is told with each request instead.
    pub(in crate::back) async fn send_log_level(&self, connection: &Connection) {
        let level = *self.log_level.lock();
        if let Some(level) = level.filter(|_| connection.info.capabilities.logging.is_some() && !connection.is_modern())
        {
            let params = Fields::new().with(Key::Level, level.as_str());
            let _ = connection.request(Method::SetLogLevel, params, None, self.config.connect_timeout).await;
        }
    }

    pub(crate) async fn tell_roots_changed(&self) {
        if let Ok(connection) = self.current() {
            connection.tell_roots_changed().await;
        }
    }
}
