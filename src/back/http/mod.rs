//! An upstream over streamable HTTP: its URL, its credentials, and what its failures mean.

mod client;
mod events;

use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use http::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use url::Url;

use self::client::HttpClient;
use super::switchboard::Switchboard;
use crate::config::variables::{expand, from_process};
use crate::config::{HttpConfig, http_url};
use crate::model::Failure;
use crate::oauth::TokenSource;
use crate::support::error::{Context, Error, Result};
use crate::support::http_client;
use crate::support::limits;
use crate::support::secret::Secret;

/// Never holds the URL, which may carry a key.
#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Fault {
    #[error("{0}")]
    NotSent(String),
    #[error("it answered HTTP {0}")]
    Status(StatusCode),
    #[error("it has ended the session")]
    SessionExpired,
    #[error("{0}")]
    Broken(String),
}

impl Fault {
    pub(super) fn may_be_the_wrong_era(&self) -> bool {
        matches!(self, Self::Status(StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED))
    }

    pub(super) fn as_failure(&self) -> Failure {
        match self {
            Self::SessionExpired => Failure::SessionExpired,
            Self::NotSent(_) => Failure::Unavailable(self.to_string()),
            // These turn a request away unread. A 303 or a 404 may just as well follow its work.
            Self::Status(status) if matches!(status.as_u16(), 307 | 308 | 401 | 403 | 405 | 407 | 413 | 415 | 429) => {
                Failure::Unavailable(self.to_string())
            }
            Self::Status(_) | Self::Broken(_) => Failure::OutcomeUnknown(self.to_string()),
        }
    }
}

pub(super) fn fault_in(error: &DynamicTransportError) -> Option<&Fault> {
    match error.error.downcast_ref()? {
        StreamableHttpError::<Fault>::Client(fault) => Some(fault),
        _ => None,
    }
}

pub(super) fn check_variables(config: &HttpConfig) -> Result<()> {
    endpoint(config)?;
    credentials(config)?;
    config.oauth.iter().try_for_each(|oauth| secret(&oauth.client_secret_env, "client_secret_env").map(drop))
}

fn endpoint(config: &HttpConfig) -> Result<Url> {
    http_url(&expand(&config.url, from_process)?).map_err(|error| error.within("url"))
}

fn secret(variable: &str, key: &str) -> Result<Secret> {
    Secret::from_env(variable).ok_or_else(|| {
        Error::new(format!("the variable {variable}, which its {key} names, is not set"))
            .with_hint(format!("set {variable} in the gateway's environment"))
    })
}

fn credentials(config: &HttpConfig) -> Result<HeaderMap> {
    let bearer = config.token_env.iter().map(|variable| (AUTHORIZATION, variable, "token_env", "Bearer "));
    let others = config.headers_env.iter().map(|(name, variable)| (name.clone(), variable, "headers_env", ""));
    let header = |(name, variable, key, scheme): (_, &String, _, _)| {
        let text = format!("{scheme}{}", secret(variable, key)?.expose());
        let mut value =
            HeaderValue::from_str(&text).context(format_args!("the value of {variable} cannot go in a header"))?;
        value.set_sensitive(true);
        Ok((name, value))
    };
    others.chain(bearer).map(header).collect()
}

pub(super) struct Dialer {
    url: Url,
    client: reqwest::Client,
    tokens: Option<Arc<TokenSource>>,
}

impl Dialer {
    pub(super) fn new(config: &HttpConfig) -> Result<Self> {
        let url = endpoint(config)?;
        let client = http_client::builder_for(&url)
            .redirect(http_client::same_origin_redirects())
            .referer(false)
            // Under the five seconds of Node and uvicorn: a write that races their close has an unknown outcome.
            .pool_idle_timeout(Duration::from_secs(4))
            .build()
            .context("cannot set up the connection")?;
        let tokens = config.oauth.clone().map(|oauth| TokenSource::new(oauth, &url).map(Arc::new)).transpose()?;
        Ok(Self { url, client, tokens })
    }

    /// Reads the credentials afresh.
    pub(super) fn transport(
        &self,
        config: &HttpConfig,
        board: Arc<Switchboard>,
    ) -> Result<StreamableHttpClientTransport<HttpClient>> {
        let client =
            HttpClient::new(self.client.clone(), self.url.clone(), credentials(config)?, self.tokens.clone(), board);
        let settings = StreamableHttpClientTransportConfig::with_uri("")
            .max_concurrent_requests(2 * limits::CALLS_IN_FLIGHT)
            // The supervisor reconnects instead, so that the tools are listed and checked again.
            .reinit_on_expired_session(false);
        Ok(StreamableHttpClientTransport::with_client(client, settings))
    }
}
