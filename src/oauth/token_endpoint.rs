//! One request to a token endpoint, whatever the grant: how the client proves itself, and what the answer means.

use std::time::Duration;

use http::StatusCode;
use http::header::{ACCEPT, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Position, Url, form_urlencoded};

use super::http::MAX_ANSWER_BYTES;
use crate::support::error::Error;
use crate::support::http_client::{describe, read_body};
use crate::support::secret::Secret;
use crate::support::text::clip;

const MAX_LIFETIME: Duration = Duration::from_secs(366 * 24 * 60 * 60);
const RENEWAL_MARGIN: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AuthMethod {
    /// The client has no secret.
    Public,
    Basic,
    Form,
}

impl AuthMethod {
    /// As metadata and registrations spell it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Public => "none",
            Self::Basic => "client_secret_basic",
            Self::Form => "client_secret_post",
        }
    }
}

pub(super) struct ClientIdentity {
    pub id: String,
    pub secret: Option<Secret>,
    pub method: AuthMethod,
}

pub(super) struct Granted {
    pub access: Secret,
    pub refresh: Option<Secret>,
    pub id_token: Option<Secret>,
    pub lifetime: Option<Duration>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum TokenError {
    /// It keeps only the error's code, since a description may repeat what was sent.
    #[error("its token endpoint answered HTTP {status}{}", .code.as_ref().map(|code| format!(" ({code})")).unwrap_or_default())]
    Refused { status: StatusCode, code: Option<String> },
    #[error("{0}")]
    Failed(String),
}

impl TokenError {
    /// Whether asking again in the same way cannot help.
    pub(super) fn is_final(&self) -> bool {
        let Self::Refused { status, code } = self else { return false };
        match code.as_deref() {
            Some("temporarily_unavailable" | "server_error" | "slow_down") => false,
            Some(_) => matches!(status.as_u16(), 200 | 400 | 401 | 403),
            None => matches!(status.as_u16(), 400 | 401),
        }
    }

    pub(super) fn blames_the_client(&self) -> bool {
        let Self::Refused { status, code } = self else { return false };
        code.as_deref().map_or(*status == StatusCode::UNAUTHORIZED, |code| code.ends_with("_client"))
    }
}

impl From<TokenError> for Error {
    fn from(error: TokenError) -> Self {
        Self::new(error.to_string())
    }
}

impl ClientIdentity {
    pub(super) fn post(&self, client: &reqwest::Client, url: &Url, form: &[(&str, &str)]) -> reqwest::RequestBuilder {
        let (request, mut form) = (client.post(url.clone()).header(ACCEPT, "application/json"), form.to_vec());
        match (&self.secret, self.method) {
            (Some(secret), AuthMethod::Basic) => {
                // RFC 6749, 2.3.1: both halves are form-encoded before they are joined.
                let encode = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
                return request.basic_auth(encode(&self.id), Some(encode(secret.expose()))).form(&form);
            }
            (Some(secret), AuthMethod::Form) => {
                form.extend([("client_id", self.id.as_str()), ("client_secret", secret.expose())]);
            }
            _ => form.push(("client_id", &self.id)),
        }
        request.form(&form)
    }

    pub(super) async fn request_token(
        &self,
        client: &reqwest::Client,
        url: &Url,
        form: &[(&str, &str)],
    ) -> Result<Granted, TokenError> {
        let response = self.post(client, url, form).send().await.map_err(describe).map_err(TokenError::Failed)?;
        let status = response.status();
        let body = read_body(response, MAX_ANSWER_BYTES).await.map_err(TokenError::Failed)?;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        // Some issuers refuse with 200.
        if status.is_success() && (answer["error"].is_null() || answer["access_token"].is_string()) {
            return Granted::read(&answer).map_err(|problem| TokenError::Failed(problem.into()));
        }
        let sent = form
            .iter()
            .filter(|(name, _)| matches!(*name, "code" | "refresh_token" | "subject_token"))
            .map(|(_, value)| *value);
        let sent = Vec::from_iter(sent.chain(self.secret.as_ref().map(Secret::expose)));
        let is_code = |code: &&str| code.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let code = answer["error"].as_str().filter(is_code).filter(|code| !sent.iter().any(|sent| code.contains(sent)));
        Err(TokenError::Refused { status, code: code.map(|code| clip(code, 64).to_owned()) })
    }
}

impl Granted {
    fn read(answer: &Value) -> Result<Self, &'static str> {
        let token = |name: &str| answer[name].as_str().filter(|token| !token.is_empty());
        let access = token("access_token").filter(|token| HeaderValue::from_str(token).is_ok());
        let access = Secret::new(access.ok_or("its answer has no usable access_token")?);
        if answer["token_type"].as_str().is_some_and(|kind| !kind.eq_ignore_ascii_case("bearer")) {
            return Err("its token is not a bearer token");
        }
        // Some issuers send the number as a string.
        let seconds = answer["expires_in"].as_f64().or_else(|| answer["expires_in"].as_str()?.parse().ok());
        let lifetime = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let lifetime = lifetime.map(|lifetime| lifetime.min(MAX_LIFETIME));
        let id_token = token("id_token").map(Secret::new);
        Ok(Self { access, refresh: token("refresh_token").map(Secret::new), id_token, lifetime })
    }
}

pub(super) fn client_secret_in(variable: &str) -> Result<Secret, Error> {
    let unset = || {
        Error::new(format!("{variable} is not set")).with_hint(format!("set {variable} to the OAuth client's secret"))
    };
    Secret::from_env(variable).ok_or_else(unset)
}

/// A token is renewed a minute before its end, or half way there if that is later.
pub(super) fn time_to_renewal(lifetime: Duration) -> Duration {
    lifetime - RENEWAL_MARGIN.min(lifetime / 2)
}

/// How a server is named to its issuer. A URL's user and query may hold a key, which is not the issuer's to see.
pub(super) fn resource_indicator(server: &Url) -> String {
    let path = &server[Position::BeforePath..Position::AfterPath];
    server.origin().ascii_serialization() + if path == "/" { "" } else { path }
}
