//! A message for an upstream, as a transport is given it.

use std::sync::Arc;

use rmcp::model::{ClientJsonRpcMessage, GetExtensions, GetMeta, JsonRpcMessage, RequestMetaObject};

use crate::back::connection::exchange::Exchange;
use crate::back::stops::brake::Ticket;
use crate::wire::bridge::{self, RequestId};

pub(in crate::back) enum Outbound {
    Ours(OurRequest),
    /// A handshake, a subscription, a notification, or the answer to an upstream's request.
    OfRmcp(Box<ClientJsonRpcMessage>),
}

/// Its params wait in the exchange.
#[derive(Clone)]
pub(in crate::back) struct OurRequest {
    pub id: RequestId,
    pub method: String,
    pub exchange: Arc<Exchange>,
    /// What every request to a modern upstream says about us.
    pub introduction: Option<Arc<RequestMetaObject>>,
}

impl Outbound {
    pub(in crate::back) fn exchange(&self) -> Option<&Arc<Exchange>> {
        if let Self::Ours(request) = self { Some(&request.exchange) } else { None }
    }

    pub(in crate::back) fn ticket(&self) -> Option<Ticket> {
        self.exchange()?.options.ticket.clone()
    }

    pub(in crate::back) fn request_id(&self) -> Option<&RequestId> {
        match self {
            Self::Ours(request) => Some(&request.id),
            Self::OfRmcp(frame) => bridge::request_id(frame),
        }
    }

    /// For rmcp's HTTP transport, which makes its headers from a frame. A request of ours rides on that frame.
    pub(in crate::back) fn into_frame(self) -> ClientJsonRpcMessage {
        let request = match self {
            Self::Ours(request) => request,
            Self::OfRmcp(frame) => return *frame,
        };
        let (id, introduction) = (request.id.clone(), request.introduction.as_deref());
        let name = introduction.and_then(|_| request.exchange.read_unsent(bridge::naming_member));
        let mut frame = bridge::request_frame(&request.method, name);
        if let Some(introduction) = introduction {
            frame.get_meta_mut().clone_from(introduction);
        }
        frame.extensions_mut().insert(request);
        JsonRpcMessage::request(frame, id)
    }
}

impl From<ClientJsonRpcMessage> for Outbound {
    fn from(mut frame: ClientJsonRpcMessage) -> Self {
        let ours = match &mut frame {
            JsonRpcMessage::Request(sent) => sent.request.extensions_mut().remove(),
            _ => None,
        };
        ours.map_or_else(|| Self::OfRmcp(Box::new(frame)), Self::Ours)
    }
}
