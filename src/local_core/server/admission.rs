//! Which token opens which route, and how large a request may be.

use axum::body::{Body, Bytes};
use http::{HeaderMap, header};
use serde_json::Value;

use crate::decision::Principal;
use crate::local_core::decide::Credential;
use crate::local_core::failure::Failure;
use crate::support::secret::{Secret, bearer};

/// Who may ask what.
pub(crate) struct Admission {
    /// For gateways. Without one, any program on this machine may ask.
    pub token: Option<Secret>,
    pub resolvers: Vec<(Secret, Principal)>,
    /// For a console that signs people in. It reads holds, and resolves them in any person's name.
    pub console_token: Option<Secret>,
    pub require_verified_approver: bool,
    pub max_body_bytes: usize,
}

impl Admission {
    pub(super) fn admit_gateway(&self, headers: &HeaderMap) -> Result<(), Failure> {
        match &self.token {
            Some(token) if !bearer(headers).is_some_and(|presented| token.matches(presented)) => {
                Err(Failure::new(401, "unauthorized", "the bearer token is missing or not valid for this route"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn is_console(&self, headers: &HeaderMap) -> bool {
        self.console_token.as_ref().zip(bearer(headers)).is_some_and(|(token, given)| token.matches(given))
    }

    pub(super) fn admit_reader(&self, headers: &HeaderMap) -> Result<(), Failure> {
        if self.is_console(headers) { Ok(()) } else { self.admit_gateway(headers) }
    }

    pub(super) fn admit_resolver(&self, headers: &HeaderMap) -> Result<Credential, Failure> {
        let Admission { resolvers, console_token, require_verified_approver, .. } = self;
        if self.is_console(headers) {
            return Ok(Credential::SignedIn);
        }
        let presented = bearer(headers).unwrap_or_default();
        if let Some((_, owner)) = resolvers.iter().find(|(token, _)| token.matches(presented)) {
            return Ok(Credential::Of(owner.clone()));
        }
        self.admit_gateway(headers)?;
        Ok(if *require_verified_approver || !resolvers.is_empty() || console_token.is_some() {
            Credential::Missing
        } else {
            Credential::NotNeeded
        })
    }

    pub(super) async fn read_json(&self, headers: &HeaderMap, body: Body) -> Result<Value, Failure> {
        let limit = self.max_body_bytes;
        let length = headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
        match length {
            None => return Err(Failure::new(411, "content_length_required", "send a Content-Length")),
            Some(length) if length > limit => {
                let reason = format!("the limit is {limit} bytes (REEFLEX_MAX_BODY_BYTES)");
                return Err(Failure::new(413, "payload_too_large", reason));
            }
            Some(_) => {}
        }
        let invalid = |cause: String| Failure::new(400, "invalid_json", cause);
        let bytes: Bytes = axum::body::to_bytes(body, limit).await.map_err(|cause| invalid(cause.to_string()))?;
        serde_json::from_slice(&bytes).map_err(|cause| invalid(cause.to_string()))
    }
}
