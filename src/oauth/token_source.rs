//! Where an upstream's access tokens come from.

use std::sync::Arc;

use url::Url;

use super::client_credentials::ClientCredentials;
use super::grant::{CallerToken, GrantType};
use super::login::{Account, SignIn};
use crate::config::HttpConfig;
use crate::support::error::Result;
use crate::support::secret::Secret;

#[derive(Clone)]
pub(crate) enum TokenSource {
    ClientCredentials(Arc<ClientCredentials>),
    SignIn(Arc<SignIn>),
}

impl TokenSource {
    /// `url` is that of `config`, expanded.
    pub(crate) fn of(config: &HttpConfig, url: &Url) -> Result<Option<Self>> {
        if let Some(oauth) = &config.oauth {
            let grant = if config.exchanges_tokens { GrantType::Exchange(None) } else { GrantType::ClientCredentials };
            return Ok(Some(Self::ClientCredentials(Arc::new(ClientCredentials::new(oauth.clone(), url, grant)?))));
        }
        Ok(Account::here(config)?.map(|account| Self::SignIn(SignIn::new(account))))
    }

    /// The source for one caller of an upstream that has `auth.exchange`.
    pub(crate) fn exchanging(self, caller: CallerToken) -> Self {
        match self {
            Self::ClientCredentials(source) => Self::ClientCredentials(Arc::new(source.exchanging(caller))),
            Self::SignIn(_) => self,
        }
    }

    /// `None` while nobody is signed in. The request then goes without one, since the server may not need it.
    pub(crate) async fn token(&self) -> Result<Option<Secret>> {
        match self {
            Self::ClientCredentials(source) => source.token().await.map(Some),
            Self::SignIn(sign_in) => sign_in.token().await,
        }
    }

    /// Asks no issuer.
    pub(crate) async fn token_at_hand(&self) -> Option<Secret> {
        match self {
            Self::ClientCredentials(source) => source.at_hand(),
            Self::SignIn(sign_in) => sign_in.token_at_hand().await,
        }
    }

    /// The token to try once the upstream has answered 401 to `refused`, if there is one.
    pub(crate) async fn replacement(&self, refused: &Secret) -> Result<Option<Secret>> {
        match self {
            Self::ClientCredentials(source) => {
                source.forget(refused);
                source.token().await.map(Some)
            }
            Self::SignIn(sign_in) => sign_in.replacement(refused).await,
        }
    }

    pub(crate) fn sign_in(&self) -> Option<&Arc<SignIn>> {
        match self {
            Self::ClientCredentials(_) => None,
            Self::SignIn(sign_in) => Some(sign_in),
        }
    }
}
