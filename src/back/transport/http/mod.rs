//! An upstream over streamable HTTP: its URL and its credentials. rmcp keeps the session and the streams.

mod client;
mod events;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use http::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use parking_lot::Mutex;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{StreamableHttpClientTransport, Transport as _};
use url::Url;

use self::client::HttpClient;
use super::fault::Fault;
use super::interface::{Channel, Opened, Transport};
use crate::back::switchboard::Switchboard;
use crate::config::variables::{expand, from_process};
use crate::config::{HttpConfig, http_url};
use crate::oauth::TokenSource;
use crate::support::error::{Context, Error, Result, with_causes};
use crate::support::secret::Secret;
use crate::support::{http_client, limits};

pub(super) struct HttpTransport {
    config: HttpConfig,
    /// Made on first use, and kept for the OAuth token that it caches.
    dialer: Mutex<Option<Dialer>>,
}

impl HttpTransport {
    pub(super) fn new(config: HttpConfig) -> Self {
        Self { config, dialer: Mutex::default() }
    }
}

impl Transport for HttpTransport {
    fn check_variables(&self) -> Result<()> {
        endpoint(&self.config)?;
        credentials(&self.config)?;
        self.config.oauth.iter().try_for_each(|oauth| secret(&oauth.client_secret_env, "client_secret_env").map(drop))
    }

    fn is_process(&self) -> bool {
        false
    }

    /// Reads the credentials afresh.
    fn open(&self, board: Arc<Switchboard>) -> Result<Opened> {
        let mut kept = self.dialer.lock();
        let dialer = kept.take().map_or_else(|| Dialer::new(&self.config), Ok)?;
        let Dialer { url, client, tokens } = kept.insert(dialer);
        let client = HttpClient::new(client.clone(), url.clone(), credentials(&self.config)?, tokens.clone(), board);
        let settings = StreamableHttpClientTransportConfig::with_uri("")
            .max_concurrent_requests(2 * limits::CALLS_IN_FLIGHT)
            // The supervisor reconnects instead, so that the tools are listed and checked again.
            .reinit_on_expired_session(false);
        let channel = Box::new(HttpChannel(StreamableHttpClientTransport::with_client(client, settings)));
        Ok(Opened { channel, process: None })
    }
}

struct HttpChannel(StreamableHttpClientTransport<HttpClient>);

#[async_trait]
impl Channel for HttpChannel {
    fn send(&mut self, frame: ClientJsonRpcMessage) -> BoxFuture<'static, Result<(), Fault>> {
        let as_fault = |error| match error {
            StreamableHttpError::Client(fault) => fault,
            other => Fault::Broken(with_causes(&other)),
        };
        self.0.send(frame).map_err(as_fault).boxed()
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.0.receive().await
    }

    async fn close(&mut self) {
        let _ = self.0.close().await;
    }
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

struct Dialer {
    url: Url,
    client: reqwest::Client,
    tokens: Option<Arc<TokenSource>>,
}

impl Dialer {
    fn new(config: &HttpConfig) -> Result<Self> {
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
}
