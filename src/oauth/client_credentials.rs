//! Access tokens for one upstream, which the gateway gets with a client id and secret of its own.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use url::Url;

use super::discovery::IssuerMetadata;
use super::grant::{CallerToken, GrantType, form_for};
use super::http::{client_for, get_json};
use super::token_endpoint::{
    AuthMethod, ClientIdentity, Granted, TokenError, client_secret_in, resource_indicator, time_to_renewal,
};
use crate::config::{OAuthSection, trusted_url};
use crate::support::error::{Context, Error, Result};
use crate::support::scalars::Switch;
use crate::support::secret::Secret;

const DEFAULT_LIFETIME: Duration = Duration::from_secs(60 * 60);
const MAX_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct ClientCredentials {
    config: OAuthSection,
    issuer: Url,
    resource: Option<String>,
    grant: GrantType,
    /// Shared by the sources of all callers.
    endpoint: Arc<Mutex<Option<TokenEndpoint>>>,
    token: Mutex<Option<Token>>,
    /// Held for the length of a fetch, so that concurrent callers share it. Then it has when that ended, and how.
    last_fetch: tokio::sync::Mutex<Option<(Instant, Result<Secret>)>>,
}

struct Token {
    value: Secret,
    /// The caller's token that it was traded for. A later one may carry fewer rights.
    subject: Option<Secret>,
    renew_at: Instant,
    expires_at: Instant,
}

#[derive(Clone)]
struct TokenEndpoint {
    url: Url,
    client: reqwest::Client,
    method: AuthMethod,
}

impl ClientCredentials {
    pub(super) fn new(config: OAuthSection, resource: &Url, grant: GrantType) -> Result<Self> {
        let issuer = trusted_url(&config.issuer).map_err(|error| error.within(grant.section()))?;
        let resource = match config.resource.as_deref().map(str::parse) {
            // Some issuers refuse an exchange that names its target twice.
            None if matches!(grant, GrantType::Exchange(_)) && config.audience.is_some() => None,
            None | Some(Ok(Switch(true))) => Some(resource_indicator(resource)),
            Some(Ok(Switch(false))) => None,
            Some(Err(_)) => config.resource.clone(),
        };
        let (endpoint, token, last_fetch) = Default::default();
        Ok(Self { config, issuer, resource, grant, endpoint, token, last_fetch })
    }

    /// A source with no token yet, which trades in this caller's.
    pub(super) fn exchanging(&self, caller: CallerToken) -> Self {
        let (config, issuer, resource) = (self.config.clone(), self.issuer.clone(), self.resource.clone());
        let (grant, endpoint, (token, last_fetch)) =
            (GrantType::Exchange(Some(caller)), self.endpoint.clone(), Default::default());
        Self { config, issuer, resource, grant, endpoint, token, last_fetch }
    }

    pub(super) async fn token(&self) -> Result<Secret> {
        if let Some(token) = self.cached_until(|token| token.renew_at) {
            return Ok(token);
        }
        let asked_at = Instant::now();
        let mut last_fetch = self.last_fetch.lock().await;
        if let Some((_, shared)) = last_fetch.as_ref().filter(|(ended_at, _)| *ended_at > asked_at) {
            return shared.clone();
        }
        let outcome = match self.fetch().await {
            Ok(token) => Ok(self.token.lock().insert(token).value.clone()),
            Err(error) => self.keep_old_token(error.within(format_args!("no OAuth token from {}", self.config.issuer))),
        };
        *last_fetch = Some((Instant::now(), outcome.clone()));
        outcome
    }

    pub(super) fn at_hand(&self) -> Option<Secret> {
        self.cached_until(|token| token.expires_at)
    }

    /// Drops a token that the upstream refused, unless a newer one has already replaced it.
    pub(super) fn forget(&self, refused: &Secret) {
        self.token.lock().take_if(|token| token.value == *refused);
    }

    fn cached_until(&self, deadline: fn(&Token) -> Instant) -> Option<Secret> {
        let token = self.token.lock();
        let is_good = |token: &&Token| Instant::now() < deadline(token) && self.is_for_the_subject(token);
        token.as_ref().filter(is_good).map(|token| token.value.clone())
    }

    fn is_for_the_subject(&self, token: &Token) -> bool {
        self.grant.subject().is_ok_and(|subject| subject == token.subject)
    }

    /// After a failed renewal, a token that is still good serves on, and is tried again half way to its end.
    fn keep_old_token(&self, error: Error) -> Result<Secret> {
        let (mut token, now) = (self.token.lock(), Instant::now());
        let Some(token) = token.as_mut().filter(|token| now < token.expires_at && self.is_for_the_subject(token))
        else {
            return Err(error);
        };
        tracing::warn!("{error}; using the last token until it expires");
        token.renew_at = now + (token.expires_at - now) / 2;
        Ok(token.value.clone())
    }

    async fn fetch(&self) -> Result<Token> {
        let name = &self.config.client_secret_env;
        let secret = client_secret_in(name)?;
        let (subject, section) = (self.grant.subject()?, self.grant.section());
        let known = self.endpoint.lock().clone();
        let endpoint = match known {
            Some(endpoint) => endpoint,
            None => discover(&self.issuer, section).await?,
        };
        let scope = self.config.scopes.join(" ");
        let mut form = form_for(subject.as_ref());
        form.extend(self.resource.as_deref().map(|resource| ("resource", resource)));
        form.extend(self.config.audience.as_deref().map(|audience| ("audience", audience)));
        form.extend((!scope.is_empty()).then_some(("scope", scope.as_str())));
        let identity =
            ClientIdentity { id: self.config.client_id.clone(), secret: Some(secret), method: endpoint.method };
        let sent_at = Instant::now();
        let granted = identity.request_token(&endpoint.client, &endpoint.url, &form).await;
        // Kept only while it works, so that an endpoint that has moved is found again.
        *self.endpoint.lock() = granted.is_ok().then_some(endpoint);
        let Granted { access, lifetime, .. } = granted.map_err(|error| match error {
            TokenError::Refused { .. } => Error::from(error).with_hint(format!(
                "check {section}.client_id, the scopes, audience and resource, and the secret in {name}"
            )),
            TokenError::Failed(_) => error.into(),
        })?;
        if subject.as_ref() == Some(&access) {
            return Err(Error::new("it gave back the caller's own token, which is never passed on"));
        }
        let lifetime = lifetime.unwrap_or(DEFAULT_LIFETIME).min(MAX_LIFETIME);
        Ok(Token {
            value: access,
            subject,
            renew_at: sent_at + time_to_renewal(lifetime),
            expires_at: sent_at + lifetime,
        })
    }
}

/// Asks the pinned issuer, and nobody else, where its token endpoint is.
async fn discover(issuer: &Url, section: &str) -> Result<TokenEndpoint> {
    let client = client_for(issuer)?;
    let mut failures = Vec::new();
    for url in IssuerMetadata::urls(issuer) {
        match get_json(&client, &url).await.map_err(Error::new).and_then(|metadata| endpoint(issuer, &metadata)) {
            Ok(endpoint) => return Ok(endpoint),
            Err(cause) => failures.push(format!("{}: {cause}", url.path())),
        }
    }
    Err(Error::new(format!("it has no usable metadata ({})", failures.join("; ")))
        .with_hint(format!("{section}.issuer must be the `issuer` that the authorization server publishes")))
}

fn endpoint(issuer: &Url, metadata: &IssuerMetadata) -> Result<TokenEndpoint> {
    metadata.check_issuer(issuer)?;
    let url: Url = metadata.token_endpoint.parse().context("its token_endpoint")?;
    // Large providers keep the endpoint on a second host. Only TLS on both legs makes that the issuer's word.
    if url.origin() != issuer.origin() && (issuer.scheme(), url.scheme()) != ("https", "https") {
        return Err(Error::new("its token_endpoint is on another origin, which needs https for both"));
    }
    Ok(TokenEndpoint { client: client_for(&url)?, url, method: metadata.method_for_a_secret() })
}
