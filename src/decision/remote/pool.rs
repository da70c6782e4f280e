//! Keeps the connections to core that are free for the next request.
//!
//! Core has one address, so a list is enough. hyper-util's client would look its pool up by address and rewrite the
//! request each time, and a decision is a request on every call.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::Response;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::client::conn::http1::{Builder, SendRequest};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use super::connector::{BoxError, CoreConnector};
use super::requests::Request;
use crate::support::spawn::spawn;
use crate::support::sweeper::Sweeper;

/// Shorter than servers' usual keep-alive, so that we do not race their close.
const IDLE_FOR: Duration = Duration::from_secs(2);
/// How long a connection may take to open when no request waits for it any more.
const SPARE_PATIENCE: Duration = Duration::from_secs(2);

/// Dropping it closes the connection.
pub(super) type Connection = SendRequest<Full<Bytes>>;

pub(super) struct Pool {
    connector: CoreConnector,
    idle: Mutex<Idle>,
    given_back: Notify,
}

#[derive(Default)]
struct Idle {
    /// With the time at which each is to be closed, the earliest first.
    connections: Vec<(Connection, Instant)>,
    sweeper: Sweeper,
}

#[derive(PartialEq)]
enum Age {
    New,
    Used,
}

impl Pool {
    pub(super) fn new(connector: CoreConnector) -> Arc<Self> {
        Arc::new(Self { connector, idle: Mutex::default(), given_back: Notify::new() })
    }

    /// A request is never sent twice. Give the connection back once the whole body has been read.
    pub(super) async fn send(
        self: &Arc<Self>,
        mut request: Request,
    ) -> Result<(Response<Incoming>, Connection), BoxError> {
        loop {
            let (mut connection, age) = match self.take().await {
                Some(connection) => (connection, Age::Used),
                // Boxed, since few requests come this far.
                None => Box::pin(self.new_or_given_back()).await?,
            };
            let mut error = match connection.try_send_request(request).await {
                Ok(response) => return Ok((response, connection)),
                Err(error) => error,
            };
            // hyper gives a request back only if none of it was written, as when core has just closed an idle connection.
            request = error.take_message().filter(|_| age == Age::Used).ok_or_else(|| error.into_error())?;
        }
    }

    pub(super) fn give_back(self: &Arc<Self>, connection: Connection) {
        let mut idle = self.idle.lock();
        idle.connections.push((connection, Instant::now() + IDLE_FOR));
        idle.sweeper.start(self, Self::close_those_due);
        self.given_back.notify_one();
    }

    /// The idle connection that was used last, of those that core has not closed.
    async fn take(&self) -> Option<Connection> {
        loop {
            let (mut connection, due) = self.idle.lock().connections.pop()?;
            if Instant::now() < due && connection.ready().await.is_ok() {
                return Some(connection);
            }
        }
    }

    /// Whichever comes first, since a busy core may answer on its open connections and be slow to accept another.
    async fn new_or_given_back(self: &Arc<Self>) -> Result<(Connection, Age), BoxError> {
        let mut dialling = Box::pin(self.clone().connect());
        let given_back = async {
            loop {
                self.given_back.notified().await;
                if let Some(connection) = self.take().await {
                    return connection;
                }
            }
        };
        let used = tokio::select! {
            biased;
            new = &mut dialling => return Ok((new?, Age::New)),
            used = given_back => used,
        };
        // The pool would never grow if every handshake were given up for a connection that came free.
        let pool = self.clone();
        spawn(async move {
            if let Ok(Ok(spare)) = timeout(SPARE_PATIENCE, dialling).await {
                pool.give_back(spare);
            }
        });
        Ok((used, Age::Used))
    }

    async fn connect(self: Arc<Self>) -> Result<Connection, BoxError> {
        let socket = self.connector.connect().await?;
        // An envelope is small, so joining it to its headers costs less than a vectored write.
        let (mut connection, driver) = Builder::new().writev(false).handshake(socket).await?;
        spawn(driver);
        connection.ready().await?;
        Ok(connection)
    }

    /// Returns when the next one is due.
    fn close_those_due(&self) -> Option<Instant> {
        let (mut idle, now) = (self.idle.lock(), Instant::now());
        idle.connections.retain(|(_, due)| now < *due);
        let next = idle.connections.first().map(|(_, due)| *due);
        idle.sweeper.again_at(next)
    }
}
