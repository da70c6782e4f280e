//! Asks the brake as a request's body is about to be written.
//!
//! Getting a token or a connection can take seconds, and a stop may pass on another connection meanwhile. A request
//! that is refused here is cut off before its body, so the server has nothing to run.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use http::header::CONTENT_LENGTH;
use reqwest::{Body, Request};

use crate::back::stops::brake::Ticket;

pub(super) struct BrakeCheck {
    has_refused: Arc<AtomicBool>,
}

impl BrakeCheck {
    pub(super) fn before_body(request: &mut Request, ticket: Ticket) -> Self {
        let bytes = Bytes::copy_from_slice(request.body().and_then(Body::as_bytes).unwrap_or_default());
        // A stream would otherwise be sent in chunks, which some servers do not take.
        request.headers_mut().insert(CONTENT_LENGTH, bytes.len().into());
        let has_refused = Arc::<AtomicBool>::default();
        let refused = has_refused.clone();
        let body = async move {
            if ticket.begin_to_leave() {
                return Ok(bytes);
            }
            refused.store(true, Ordering::Relaxed);
            Err(io::Error::other("a stop came after this call"))
        };
        *request.body_mut() = Some(Body::wrap_stream(futures::stream::once(body)));
        Self { has_refused }
    }

    pub(super) fn has_refused(&self) -> bool {
        self.has_refused.load(Ordering::Relaxed)
    }
}
