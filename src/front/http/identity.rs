//! Finds out who is calling from a request's bearer token, and ends the streams of one whose token is no longer good.

use std::sync::Arc;

use axum::body::Body;
use futures::StreamExt;
use http::StatusCode;
use http::request::Parts;

use super::oauth_metadata::challenge;
use super::rejection::Rejection;
use crate::model::Caller;
use crate::runtime::{Denial, Runtime, Snapshot};
use crate::support::secret::{Secret, bearer};
use crate::support::text::clip;

pub(super) async fn identify(head: &Parts, snapshot: &Snapshot) -> Result<Arc<Caller>, Rejection> {
    let denial = match snapshot.access.identify(bearer(&head.headers)).await {
        Ok(caller) => return Ok(caller),
        Err(denial) => denial,
    };
    let service = &snapshot.config.service;
    // A client signs in with the first issuer that the metadata names.
    let usual_scopes = service.jwt.first().map_or(&[][..], |issuer| &issuer.scopes);
    Err(match denial {
        Denial::CannotCheck => {
            Rejection::new(StatusCode::SERVICE_UNAVAILABLE, "keys_unavailable", "the issuer's keys cannot be fetched")
        }
        Denial::NoToken => Rejection::unauthorized(challenge(head, service, usual_scopes, None)),
        Denial::BadToken(reason) => {
            tracing::warn!("refused a request: {reason}");
            Rejection::unauthorized(challenge(head, service, usual_scopes, Some(("invalid_token", reason))))
        }
        Denial::LacksScope { agent_id, needed } => {
            let (error, reason) = ("insufficient_scope", format!("the token needs these scopes: {}", needed.join(" ")));
            tracing::warn!("refused a request of {:?}: {reason}", clip(&agent_id, 256));
            let challenge = challenge(head, service, &needed, Some((error, &reason)));
            Rejection::new(StatusCode::FORBIDDEN, error, reason).with_challenge(challenge)
        }
        // With no challenge, since signing in again would not help.
        Denial::InNoGroup { agent_id } => {
            let reason = "the token lists none of the groups in service.groups";
            tracing::warn!("refused a request of {:?}: {reason}", clip(&agent_id, 256));
            Rejection::new(StatusCode::FORBIDDEN, "not_in_a_group", reason)
        }
    })
}

/// Ends a stream that has no end of its own, once its token is no longer good.
pub(super) fn until_revoked(stream: Body, runtime: Arc<Runtime>, token: Option<Secret>, caller: Arc<Caller>) -> Body {
    let revoked = async move { runtime.revoked(token.as_ref().map(Secret::expose), &caller).await };
    Body::from_stream(stream.into_data_stream().take_until(revoked))
}
