//! The authorization code flow with PKCE, as far as signing in to an upstream and to the console have it in common.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};
use url::Url;

use super::discovery::IssuerMetadata;
use super::token_endpoint::{AuthMethod, ClientIdentity, Granted, TokenError};
use crate::support::error::{Error, Result};
use crate::support::masking::excerpt;
use crate::support::secret::Secret;

/// The parameters that the browser comes back with.
pub(super) type RedirectQuery = HashMap<String, String>;

/// Large OpenID providers take PKCE without listing it, so silence is not a refusal.
pub(super) fn check_pkce(issuer: &IssuerMetadata) -> Result<()> {
    match &issuer.code_challenge_methods_supported {
        Some(methods) if methods.iter().any(|method| method == "S256") => {}
        Some(_) => return Err(Error::new("its issuer does not support PKCE with S256, which keeps a sign-in safe")),
        None => tracing::warn!("the issuer does not say that it supports PKCE; it is used all the same"),
    }
    Ok(())
}

/// The `code_challenge` for the method `S256`.
pub(super) fn challenge_for(verifier: &Secret) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(verifier.expose()))
}

/// RFC 9207: `iss` is compared as text, and before anything else in the answer is believed.
pub(super) fn code_in<'a>(answer: &'a RedirectQuery, issuer: &IssuerMetadata) -> Result<&'a str> {
    match answer.get("iss") {
        Some(named) if *named != issuer.issuer => {
            return Err(Error::new(format!("the answer is from another issuer, '{}'", excerpt(named, 200))));
        }
        None if issuer.authorization_response_iss_parameter_supported == Some(true) => {
            return Err(Error::new("the answer has no `iss`, though the issuer says that it sends one"));
        }
        _ => {}
    }
    if let Some(error) = answer.get("error") {
        let reason = answer.get("error_description").map(|text| format!(": {}", excerpt(text, 300)));
        let refusal = Error::new(format!("the issuer answered {}{}", excerpt(error, 64), reason.unwrap_or_default()));
        return Err(match error.as_str() {
            "invalid_scope" => {
                refusal.with_hint("check auth.login.scopes; `reeflex-mcp logout` forgets the scopes asked for so far")
            }
            _ => refusal,
        });
    }
    answer.get("code").map(String::as_str).ok_or_else(|| Error::new("the answer has no code"))
}

/// Trades a code for tokens. `client` is left with the way of proving itself that was tried last.
pub(super) async fn redeem_code(
    client: &mut ClientIdentity,
    issuer: &IssuerMetadata,
    (url, http): &(Url, reqwest::Client),
    form: &[(&str, &str)],
) -> Result<Granted, TokenError> {
    let granted = client.request_token(http, url, form).await;
    // An issuer may offer both ways and hold each client to one, which only a refusal tells us.
    let may_want_the_form = client.method == AuthMethod::Basic && issuer.lists(AuthMethod::Form);
    if may_want_the_form && granted.as_ref().is_err_and(TokenError::blames_the_client) {
        client.method = AuthMethod::Form;
        return client.request_token(http, url, form).await;
    }
    granted
}
