//! What both HTTP transports share: an upstream's URL and credentials, and the requests that are made with them.

mod brake_check;
mod compression;
mod cookies;
mod error_response;
mod event_stream;
mod requester;
mod sent_secrets;

use std::sync::Arc;
use std::time::Duration;

use http::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use parking_lot::Mutex;
use url::Url;

use crate::back::switchboard::Switchboard;
use crate::config::variables::{expand, from_process};
use crate::config::{HttpConfig, http_url};
use crate::oauth::login::{Account, SignIn};
use crate::oauth::{CallerToken, TokenSource};
use crate::support::error::{Context, Error, Result};
use crate::support::http_client;
use crate::support::secret::Secret;

pub(super) use self::event_stream::{EventStream, Interruption, is_event_stream, sort_event};
pub(super) use self::requester::Requester;

pub(super) struct Remote {
    config: HttpConfig,
    /// Made on first use, and kept for the OAuth token that it caches.
    dialer: Mutex<Option<Dialer>>,
    forked_from: Option<(Arc<Remote>, Option<CallerToken>)>,
}

impl Remote {
    pub(super) fn new(config: HttpConfig) -> Arc<Self> {
        Arc::new(Self { config, dialer: Mutex::default(), forked_from: None })
    }

    pub(super) fn fork(self: &Arc<Self>, caller: Option<CallerToken>) -> Arc<Self> {
        let forked_from = Some((self.clone(), caller));
        Arc::new(Self { config: self.config.clone(), dialer: Mutex::default(), forked_from })
    }

    pub(super) fn check_variables(&self) -> Result<()> {
        endpoint(&self.config)?;
        credentials(&self.config)?;
        Account::here(&self.config)?;
        let of_login = self.config.login.iter().flat_map(|login| &login.client_secret_env);
        let mut variables = self.config.oauth.iter().map(|oauth| &oauth.client_secret_env).chain(of_login);
        variables.try_for_each(|variable| secret(variable, "client_secret_env").map(drop))
    }

    /// `None` also if a variable is missing, which the attempt to connect reports.
    pub(super) fn sign_in(&self) -> Option<Arc<SignIn>> {
        self.config.login.as_ref()?;
        self.dialer().ok()?.tokens?.sign_in().cloned()
    }

    fn dialer(&self) -> Result<Dialer> {
        let mut kept = self.dialer.lock();
        let dialer = match (kept.take(), &self.forked_from) {
            (Some(dialer), _) => dialer,
            (None, None) => Dialer::new(&self.config)?,
            (None, Some((origin, None))) => origin.dialer()?,
            (None, Some((origin, Some(caller)))) => {
                let shared = origin.dialer()?;
                Dialer { tokens: shared.tokens.map(|tokens| tokens.exchanging(caller.clone())), ..shared }
            }
        };
        Ok(kept.insert(dialer).clone())
    }

    /// For one connection. It reads the credentials afresh, and has no cookies yet.
    pub(super) fn requester(&self, board: Arc<Switchboard>) -> Result<Requester> {
        let Dialer { url, client, tokens } = self.dialer()?;
        Ok(Requester::new(client, url, credentials(&self.config)?, tokens, board))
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

#[derive(Clone)]
struct Dialer {
    url: Url,
    client: reqwest::Client,
    tokens: Option<TokenSource>,
}

impl Dialer {
    fn new(config: &HttpConfig) -> Result<Self> {
        let url = endpoint(config)?;
        let client = http_client::builder_for(&url)
            // Under the five seconds of Node and uvicorn: a write that races their close has an unknown outcome.
            .pool_idle_timeout(Duration::from_secs(4))
            .build()
            .context("cannot set up the connection")?;
        let tokens = TokenSource::of(config, &url)?;
        Ok(Self { url, client, tokens })
    }
}
