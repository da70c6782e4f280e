//! Checks a caller's JWT, and says whose it is.

use std::sync::Arc;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Header, Validation};
use serde::Deserialize;

use super::jwks::{Key, KeyCache};
use crate::config::JwtConfig;
use crate::support::error::Result;

/// An issuer whose clock is ahead makes tokens that begin in our future.
const CLOCK_SKEW_SECONDS: f64 = 5.0;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum JwtError {
    /// The reason is safe to show to the caller, also in a header.
    #[error("{0}")]
    Invalid(&'static str),
    #[error("{0}")]
    KeysUnavailable(String),
}

pub(crate) struct JwtVerifier {
    /// Everything but the algorithm, which depends on the key.
    rules: Validation,
    keys: Arc<KeyCache>,
}

#[derive(Deserialize)]
struct Claims {
    sub: Option<String>,
    exp: Option<f64>,
    nbf: Option<f64>,
}

impl Claims {
    fn current_subject(self) -> Result<String, &'static str> {
        let now = jiff::Timestamp::now().as_duration().as_secs_f64();
        if self.exp.ok_or("the token has no expiry")? <= now {
            return Err("the token has expired");
        }
        if self.nbf.is_some_and(|start| start > now + CLOCK_SKEW_SECONDS) {
            return Err("the token is not valid yet");
        }
        self.sub.filter(|subject| !subject.trim().is_empty()).ok_or("the token has no subject")
    }
}

impl JwtVerifier {
    pub(crate) fn new(config: JwtConfig) -> Result<Self> {
        let mut rules = Validation::default();
        rules.set_issuer(&[config.issuer]);
        rules.set_audience(&[config.audience]);
        rules.set_required_spec_claims(&["iss", "aud"]);
        // A time may have a fraction, which the library cannot read under serde_json's `arbitrary_precision`.
        rules.validate_exp = false;
        Ok(Self { rules, keys: KeyCache::new(config.jwks_url)? })
    }

    /// The subject of a token whose signature, issuer, audience and times are all good.
    pub(crate) async fn subject(&self, token: &str) -> Result<String, JwtError> {
        let header =
            jsonwebtoken::decode_header(token).map_err(|_| JwtError::Invalid("the token is not a signed JWT"))?;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(JwtError::Invalid("the token is not signed with a public-key algorithm"));
        }
        if header.crit.is_some() {
            return Err(JwtError::Invalid("the token needs an extension that is not supported"));
        }
        let known = self.keys.current().await.map_err(JwtError::KeysUnavailable)?;
        if let Some(checked) = self.check(token, &header, &known) {
            return checked;
        }
        // The issuer may have a new key, under a new id or an old one.
        let latest = self.keys.refreshed_for(&header, &known).await.map_err(JwtError::KeysUnavailable)?;
        let checked = (!Arc::ptr_eq(&known, &latest)).then(|| self.check(token, &header, &latest));
        checked.flatten().unwrap_or(Err(JwtError::Invalid("the token is not signed by a key of the issuer")))
    }

    /// `None` if none of these keys signed the token.
    fn check(&self, token: &str, header: &Header, keys: &[Key]) -> Option<Result<String, JwtError>> {
        let rules = Validation { algorithms: vec![header.alg], ..self.rules.clone() };
        keys.iter().filter(|key| key.suits(header)).find_map(|key| {
            match jsonwebtoken::decode::<Claims>(token, &key.material, &rules) {
                Ok(data) => Some(data.claims.current_subject().map_err(JwtError::Invalid)),
                Err(error) => fault_in_claims(error.kind()).map(|fault| Err(JwtError::Invalid(fault))),
            }
        })
    }
}

fn fault_in_claims(kind: &ErrorKind) -> Option<&'static str> {
    Some(match kind {
        ErrorKind::InvalidIssuer => "the token is from another issuer",
        ErrorKind::InvalidAudience => "the token is for another audience",
        ErrorKind::MissingRequiredClaim(_) => "the token needs iss and aud claims",
        ErrorKind::InvalidClaimFormat(_) | ErrorKind::Json(_) | ErrorKind::Base64(_) => "the token is malformed",
        _ => return None,
    })
}
