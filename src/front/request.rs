//! A client's request, from its arrival to its answer.

use std::sync::Arc;

use super::era::{adapted, declared_in_handshake, era_of, is_handshake};
use super::evidence::Evidence;
use super::methods::Methods;
use super::session::Session;
use crate::model::{ArrivalNumber, Caller, Client, Era};
use crate::support::secret::Secret;
use crate::wire::bridge::RequestId;
use crate::wire::{Answer, Fields, Key, Outbox, RpcError};

/// What a transport knows about a request, beyond the message.
pub(super) struct Delivery {
    pub number: ArrivalNumber,
    pub caller: Arc<Caller>,
    /// For all that belongs to the request and comes before its answer.
    pub outbox: Outbox,
    /// The client cannot be asked anything.
    pub one_way: bool,
    pub bearer: Option<Secret>,
}

pub(super) struct Request {
    pub client: Arc<Client>,
    session: Arc<Session>,
    caller: Arc<Caller>,
    arrival: ArrivalNumber,
    id: RequestId,
    method: String,
    params: Fields,
    evidence: Option<Box<Evidence>>,
}

impl Request {
    /// Does not wait, so that a cancellation which comes next finds the request.
    pub(super) fn accept(
        session: &Arc<Session>,
        id: RequestId,
        method: String,
        mut params: Fields,
        delivery: Delivery,
    ) -> Result<Self, RpcError> {
        let (is_handshake, mut meta) = (is_handshake(&method, &params), params.take_meta());
        let has_shaken_hands = session.capabilities.lock().is_some();
        let era = if is_handshake { Era::Legacy } else { era_of(&method, &meta, has_shaken_hands)? };
        if era == Era::Legacy && !delivery.one_way && method != "initialize" {
            session.open();
        }
        let evidence = Evidence::begin(&session.runtime, &method, &params, &mut meta);
        // After `server/discover` a client may still choose to shake hands.
        if let Some(sole) = &session.runtime.audience().sole
            && meta.has(Key::MetaProtocolVersion)
            && !matches!(method.as_str(), "server/discover" | "initialize")
        {
            sole.stop_waiting();
        }
        let client = session.client(meta, era, delivery.outbox, delivery.one_way, delivery.bearer);
        let audience = session.runtime.audience();
        let capabilities = match era {
            Era::Legacy if audience.sole.is_some() => declared_in_handshake(&method, &params),
            // A legacy client of a service may have shaken hands with another replica.
            _ => Some(&client.capabilities),
        };
        if capabilities.is_some_and(|declared| audience.declare(era, declared)) {
            session.runtime.snapshot().upstreams.reconsider_greetings();
        }
        if !session.in_flight.enter(&id, &client) {
            return Err(RpcError::invalid_request("a request with this id is still in flight"));
        }
        let (caller, arrival) = (delivery.caller, delivery.number);
        Ok(Self { client, session: session.clone(), caller, arrival, id, method, params, evidence })
    }

    /// `None` if the client has cancelled it. Run it to its end, even if the client has gone: a call must be recorded.
    pub(super) async fn answer(self) -> Option<Answer> {
        let Self { client, session, caller, arrival, id, method, params, evidence } = self;
        let methods = Methods { session: &session, caller: &caller, client: &client, id: &id, arrival };
        let answer = adapted(methods.answer(&method, params).await, &method, &client).await;
        if let Some(evidence) = evidence {
            Box::pin(evidence.end(&session.runtime, &caller, &client, &answer)).await;
        }
        session.in_flight.leave(&id, &client).then_some(answer)
    }
}
