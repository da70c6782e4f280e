//! Access tokens for one upstream, by the client credentials grant.

use std::time::Duration;

use http::StatusCode;
use http::header::{ACCEPT, HeaderValue};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::Instant;
use url::{Position, Url, form_urlencoded};

use super::MAX_ANSWER_BYTES;
use super::discovery::{TokenEndpoint, discover};
use crate::config::{OAuthSection, trusted_url};
use crate::support::error::{Error, Result};
use crate::support::http_client::{describe, read_body};
use crate::support::secret::Secret;
use crate::support::text::clip;

const DEFAULT_LIFETIME: Duration = Duration::from_secs(60 * 60);
const MAX_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// A token is renewed when this much of its life is left, or half if that is less.
const RENEWAL_MARGIN: Duration = Duration::from_secs(60);

pub(crate) struct TokenSource {
    config: OAuthSection,
    issuer: Url,
    resource: String,
    token: Mutex<Option<Token>>,
    /// Held for the length of a fetch, so that concurrent callers share it.
    fetcher: tokio::sync::Mutex<Fetcher>,
}

struct Token {
    value: Secret,
    renew_at: Instant,
    expires_at: Instant,
}

#[derive(Default)]
struct Fetcher {
    endpoint: Option<TokenEndpoint>,
    /// When the last fetch ended, and how.
    last: Option<(Instant, Result<Secret>)>,
}

impl TokenSource {
    pub(crate) fn new(config: OAuthSection, resource: &Url) -> Result<Self> {
        let issuer = trusted_url(&config.issuer).map_err(|error| error.within("auth.oauth.issuer"))?;
        // A URL's user and query may hold a key, which is not the issuer's to see.
        let path = resource[Position::BeforePath..Position::AfterPath].to_owned();
        let resource = resource.origin().ascii_serialization() + if path == "/" { "" } else { &path };
        Ok(Self { config, issuer, resource, token: Mutex::default(), fetcher: Default::default() })
    }

    pub(crate) async fn token(&self) -> Result<Secret> {
        if let Some(token) = self.cached_until(|token| token.renew_at) {
            return Ok(token);
        }
        let asked_at = Instant::now();
        let mut fetcher = self.fetcher.lock().await;
        if let Some((_, shared)) = fetcher.last.as_ref().filter(|(ended_at, _)| *ended_at > asked_at) {
            return shared.clone();
        }
        let outcome = match self.fetch(&mut fetcher).await {
            Ok(token) => Ok(self.token.lock().insert(token).value.clone()),
            Err(error) => self.keep_old_token(error.within(format_args!("no OAuth token from {}", self.config.issuer))),
        };
        fetcher.last = Some((Instant::now(), outcome.clone()));
        outcome
    }

    /// Drops a token that the upstream refused, unless a newer one has already replaced it.
    pub(crate) fn forget(&self, refused: &Secret) {
        self.token.lock().take_if(|token| token.value == *refused);
    }

    fn cached_until(&self, deadline: fn(&Token) -> Instant) -> Option<Secret> {
        self.token.lock().as_ref().filter(|token| Instant::now() < deadline(token)).map(|token| token.value.clone())
    }

    /// After a failed renewal, a token that is still good serves on, and is tried again half way to its end.
    fn keep_old_token(&self, error: Error) -> Result<Secret> {
        let (mut token, now) = (self.token.lock(), Instant::now());
        let Some(token) = token.as_mut().filter(|token| now < token.expires_at) else { return Err(error) };
        tracing::warn!("{error}; using the last token until it expires");
        token.renew_at = now + (token.expires_at - now) / 2;
        Ok(token.value.clone())
    }

    async fn fetch(&self, fetcher: &mut Fetcher) -> Result<Token> {
        let name = &self.config.client_secret_env;
        let secret = Secret::from_env(name).ok_or_else(|| {
            Error::new(format!("{name} is not set")).with_hint(format!("set {name} to the OAuth client's secret"))
        })?;
        let endpoint = match fetcher.endpoint.take() {
            Some(endpoint) => endpoint,
            None => discover(&self.issuer).await?,
        };
        let sent_at = Instant::now();
        let response = self.request(&endpoint, &secret).send().await.map_err(|cause| Error::new(describe(cause)))?;
        let status = response.status();
        let body = read_body(response, MAX_ANSWER_BYTES).await.map_err(Error::new)?;
        let answer = serde_json::from_slice(&body).unwrap_or_default();
        if !status.is_success() {
            return Err(refusal(status, &answer, &secret)
                .with_hint(format!("check auth.oauth.client_id, the scopes, and the secret in {name}")));
        }
        // Kept only while it works, so that an endpoint that has moved is found again.
        fetcher.endpoint = Some(endpoint);
        Token::read(&answer, sent_at)
    }

    fn request(&self, endpoint: &TokenEndpoint, secret: &Secret) -> reqwest::RequestBuilder {
        let scope = self.config.scopes.join(" ");
        let mut form = vec![("grant_type", "client_credentials"), ("resource", &self.resource)];
        if !scope.is_empty() {
            form.push(("scope", &scope));
        }
        let request = endpoint.client.post(endpoint.url.clone()).header(ACCEPT, "application/json");
        if endpoint.secret_in_form {
            form.extend([("client_id", self.config.client_id.as_str()), ("client_secret", secret.expose())]);
            return request.form(&form);
        }
        // RFC 6749, 2.3.1: both halves are form-encoded before they are joined.
        let encode = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        request.basic_auth(encode(&self.config.client_id), Some(encode(secret.expose()))).form(&form)
    }
}

/// Quotes only the error's code, since a description may repeat what was sent.
fn refusal(status: StatusCode, answer: &Value, secret: &Secret) -> Error {
    let is_code = |code: &&str| code.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let code = answer["error"].as_str().filter(is_code).filter(|code| !code.contains(secret.expose()));
    let code = code.map(|code| format!(" ({})", clip(code, 64))).unwrap_or_default();
    Error::new(format!("its token endpoint answered HTTP {status}{code}"))
}

impl Token {
    fn read(answer: &Value, sent_at: Instant) -> Result<Self> {
        let value = answer["access_token"]
            .as_str()
            .filter(|token| !token.is_empty() && HeaderValue::from_str(token).is_ok())
            .ok_or_else(|| Error::new("its answer has no usable access_token"))?;
        if answer["token_type"].as_str().is_some_and(|kind| !kind.eq_ignore_ascii_case("bearer")) {
            return Err(Error::new("its token is not a bearer token"));
        }
        // Some issuers send the number as a string.
        let seconds = answer["expires_in"].as_f64().or_else(|| answer["expires_in"].as_str()?.parse().ok());
        let lifetime = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let lifetime = lifetime.unwrap_or(DEFAULT_LIFETIME).min(MAX_LIFETIME);
        let expires_at = sent_at + lifetime;
        Ok(Self { value: Secret::new(value), renew_at: expires_at - RENEWAL_MARGIN.min(lifetime / 2), expires_at })
    }
}
