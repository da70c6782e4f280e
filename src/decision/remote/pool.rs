//! Keeps the connections to core that are free for the next request.
//!
//! Core has one address, so a list is enough. hyper-util's client would look its pool up by address and rewrite the
//! request each time, and a decision is a request on every call.

use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use http::Response;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::client::conn::http1::{Builder, SendRequest};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use super::connector::{BoxError, CoreConnector};
use super::requests::Request;

/// Shorter than servers' usual keep-alive, so that we do not race their close.
const IDLE_FOR: Duration = Duration::from_secs(2);

/// Dropping it closes the connection.
pub(super) type Connection = SendRequest<Full<Bytes>>;

pub(super) struct Pool {
    connector: CoreConnector,
    idle: Arc<Mutex<Idle>>,
}

#[derive(Default)]
struct Idle {
    /// With the time at which each is to be closed, the earliest first.
    connections: Vec<(Connection, Instant)>,
    is_swept: bool,
}

impl Pool {
    pub(super) fn new(connector: CoreConnector) -> Self {
        Self { connector, idle: Arc::default() }
    }

    /// A request is never sent twice. Give the connection back once the whole body has been read.
    pub(super) async fn send(&self, mut request: Request) -> Result<(Response<Incoming>, Connection), BoxError> {
        while let Some(mut connection) = self.take() {
            if connection.ready().await.is_err() {
                continue;
            }
            match connection.try_send_request(request).await {
                Ok(response) => return Ok((response, connection)),
                // hyper gives a request back only if none of it was written, as when core has just closed the connection.
                Err(mut error) => request = error.take_message().ok_or_else(|| error.into_error())?,
            }
        }
        // Boxed, since few requests come this far.
        let mut connection = Box::pin(self.connect()).await?;
        Ok((connection.send_request(request).await?, connection))
    }

    pub(super) fn give_back(&self, connection: Connection) {
        let mut idle = self.idle.lock();
        idle.connections.push((connection, Instant::now() + IDLE_FOR));
        if !std::mem::replace(&mut idle.is_swept, true) {
            tokio::spawn(sweep(Arc::downgrade(&self.idle)));
        }
    }

    fn take(&self) -> Option<Connection> {
        let (connection, _) = self.idle.lock().connections.pop().filter(|(_, due)| Instant::now() < *due)?;
        Some(connection)
    }

    async fn connect(&self) -> Result<Connection, BoxError> {
        let socket = self.connector.connect().await?;
        // An envelope is small, so joining it to its headers costs less than a vectored write.
        let (mut connection, driver) = Builder::new().writev(false).handshake(socket).await?;
        tokio::spawn(driver);
        connection.ready().await?;
        Ok(connection)
    }
}

/// Closes each idle connection when it is due. It ends with the last, so that an idle gateway sleeps.
async fn sweep(idle: Weak<Mutex<Idle>>) {
    let close_those_due = || {
        let (idle, now) = (idle.upgrade()?, Instant::now());
        let mut idle = idle.lock();
        idle.connections.retain(|(_, due)| now < *due);
        let next = idle.connections.first().map(|(_, due)| *due);
        idle.is_swept = next.is_some();
        next
    };
    while let Some(next) = close_those_due() {
        sleep_until(next).await;
    }
}
