//! `/mcp`, the streamable HTTP transport: lets a request in or turns it away, before its body is read.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::Method;
use http::request::Parts;
use http_body_util::BodyExt;

use super::admitted::{Admitted, Room};
use super::body;
use super::cors::WebPage;
use super::host_checks::{check_host, check_origin};
use super::identity::identify;
use super::rejection::{Rejection, over_its_share};
use super::sessions::Sessions;
use crate::model::{ArrivalNumber, Caller};
use crate::runtime::{Runtime, Snapshot};
use crate::support::limits;
use crate::support::shares::{Share, Shares};

pub(super) struct Endpoint {
    runtime: Arc<Runtime>,
    sessions: Arc<Sessions>,
    /// Each request takes a connection until its response has ended, which for a stream may be never.
    connections: Shares,
    /// For a caller that has its share of those. Only a request's body shows whether it is a stop.
    possible_stops: Shares,
}

impl Endpoint {
    pub(super) fn new(runtime: Arc<Runtime>, most_connections: usize) -> Arc<Self> {
        let (connections, possible_stops) = (Shares::new(most_connections), Shares::new(limits::STOPS_IN_FLIGHT));
        Arc::new(Self { runtime, sessions: Sessions::new(), connections, possible_stops })
    }

    async fn admit(&self, head: &Parts, snapshot: &Snapshot) -> Result<(Arc<Caller>, Option<Share>, Room), Rejection> {
        check_host(head, &snapshot.config.service, self.runtime.front())?;
        check_origin(&head.headers, &snapshot.config.service)?;
        let caller = identify(head, snapshot).await?;
        let (share, room) = match caller.shareholder().map(|owner| self.connections.take(Some(owner), 1)).transpose() {
            Ok(share) => (share, Room::AnyRequest),
            Err(_) if head.method == Method::POST && snapshot.upstreams.has_stops() => {
                let share = self.possible_stops.take(caller.shareholder(), 1).map_err(|_| over_its_share())?;
                (Some(share), Room::OnlyAStop)
            }
            Err(_) => return Err(over_its_share()),
        };
        Ok((caller, share, room))
    }

    async fn answer(&self, head: &Parts, body: Body, snapshot: &Snapshot) -> Response {
        let arrival = ArrivalNumber::next();
        let (caller, share, room) = match self.admit(head, snapshot).await {
            Ok(admitted) => admitted,
            Err(rejection) => {
                body::discard(body);
                return rejection.into_response();
            }
        };
        let admitted =
            Admitted { runtime: &self.runtime, sessions: &self.sessions, head, snapshot, caller, arrival, room };
        let outcome = if head.method == Method::POST {
            admitted.post(body).await
        } else {
            body::discard(body);
            admitted.manage_session()
        };
        let response = outcome.unwrap_or_else(|refusal| *refusal);
        match share {
            Some(share) => response.map(|body| holding(body, share)),
            None => response,
        }
    }
}

pub(super) async fn handle(State(endpoint): State<Arc<Endpoint>>, request: axum::extract::Request) -> Response {
    let ((head, body), snapshot) = (request.into_parts(), endpoint.runtime.snapshot());
    let page = WebPage::of(&head, &snapshot.config);
    let response = match page.preflight(&head) {
        Some(permission) => permission,
        None => endpoint.answer(&head, body, &snapshot).await,
    };
    page.show(response)
}

/// The same body, which keeps `share` until it is dropped.
fn holding(body: Body, share: Share) -> Body {
    Body::new(body.map_err(move |error| {
        let _kept = &share;
        error
    }))
}
