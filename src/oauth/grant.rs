//! How the gateway, as a client with a secret, asks for an upstream's token: in its own name, or in a caller's.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::support::error::{Error, Result};
use crate::support::secret::Secret;

const CALLER_TOKEN_VARIABLE: &str = "REEFLEX_MCP_CALLER_TOKEN";
const ACCESS_TOKEN: &str = "urn:ietf:params:oauth:token-type:access_token";

/// The latest JWT of one caller. Only the issuer of an exchange ever gets it.
pub(crate) type CallerToken = Arc<Mutex<Secret>>;

#[derive(Clone)]
pub(super) enum GrantType {
    ClientCredentials,
    /// RFC 8693. Over stdio and in commands no caller shows a token, so it comes from a variable.
    Exchange(Option<CallerToken>),
}

impl GrantType {
    /// The part of the config that asks for it.
    pub(super) fn section(&self) -> &'static str {
        match self {
            Self::ClientCredentials => "auth.oauth",
            Self::Exchange(_) => "auth.exchange",
        }
    }

    /// The token that is traded in.
    pub(super) fn subject(&self) -> Result<Option<Secret>> {
        match self {
            Self::ClientCredentials => Ok(None),
            Self::Exchange(Some(token)) => Ok(Some(token.lock().clone())),
            Self::Exchange(None) => Secret::from_env(CALLER_TOKEN_VARIABLE).map(Some).ok_or_else(|| {
                Error::new(format!("there is no caller's token to exchange, so set {CALLER_TOKEN_VARIABLE} to one"))
            }),
        }
    }
}

pub(super) fn form_for(subject: Option<&Secret>) -> Vec<(&'static str, &str)> {
    let Some(subject) = subject else { return vec![("grant_type", "client_credentials")] };
    vec![
        ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
        ("subject_token", subject.expose()),
        ("subject_token_type", ACCESS_TOKEN),
        ("requested_token_type", ACCESS_TOKEN),
    ]
}
