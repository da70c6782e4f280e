//! How a server leaves a load balancer without failing a request.
//!
//! A balancer tries another server only for a POST that it has not sent, so the one safe refusal is that of a new
//! connection. Every request that does arrive is therefore answered, with `Connection: close`, and the listener is
//! closed early. An idle connection is left to the balancer, which might be sending on it just as we closed it.

use std::time::Duration;

use axum::response::Response;
use http::HeaderValue;
use http::header::CONNECTION;
use tokio::net::TcpListener;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::runtime::Runtime;
use crate::support::platform;

/// How long the listener stays open, so that a balancer which polls `/readyz` can see it fail.
const NOTICE: Duration = Duration::from_secs(2);
/// How long handshakes that have begun get to finish. Closing the listener would reset them, with their requests.
const LAST_HANDSHAKES: Duration = Duration::from_millis(100);
/// A balancer must drop its idle connections sooner than this.
const QUIET: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(100);

/// Once `draining` has fired, each response ends its connection.
pub(super) fn without_keep_alive(mut response: Response, draining: &CancellationToken) -> Response {
    if draining.is_cancelled() {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// Returns when the listener should close. Go on accepting until then.
pub(super) fn listener_is_due<'a>(listener: &TcpListener, runtime: &'a Runtime) -> impl Future<Output = ()> + use<'a> {
    let stop_handshakes = platform::handshake_stopper(listener);
    async move {
        runtime.draining.cancelled().await;
        let snapshot = runtime.snapshot();
        // A stop must be able to reach what is still running. A stateless service has other replicas to take it.
        if snapshot.upstreams.has_stops() && !snapshot.config.service.stateless {
            return std::future::pending().await;
        }
        sleep(NOTICE).await;
        stop_handshakes();
        sleep(LAST_HANDSHAKES).await;
    }
}

/// Returns once no connection can still be in a balancer's pool.
///
/// A response that began before the drain did not say `close`, so the wait starts again while any call is running.
pub(super) async fn until_quiet(is_busy: impl Fn() -> bool) {
    let mut quiet_since = Instant::now();
    while quiet_since.elapsed() < QUIET {
        let was_busy = is_busy();
        sleep(POLL).await;
        if was_busy {
            quiet_since = Instant::now();
        }
    }
}
