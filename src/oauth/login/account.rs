//! One upstream's place in the store, and the settings that signing in to it needs.

use std::path::Path;

use url::Url;

use super::reach;
use super::record::{SignInTerms, Standing, Tokens};
use super::store::RecordFile;
use crate::config::variables::{Binding, expand, from_process};
use crate::config::{HttpConfig, LoginConfig, http_url, state_folder};
use crate::decision::canonical::sha256;
use crate::oauth::token_endpoint::{ClientIdentity, client_secret_in};
use crate::support::error::{Error, Result};
use crate::support::http_client::describe;
use crate::support::secret::Secret;

pub(crate) struct Account {
    pub(super) config: LoginConfig,
    pub(super) server: Url,
    pub(super) client_id: Option<String>,
    pub(super) file: RecordFile,
}

pub(crate) enum SignedOut {
    WasNotSignedIn,
    Revoked,
    /// The tokens are gone from this machine, but are good until they expire, for this reason.
    NotRevoked(Error),
}

impl Account {
    /// As this process's environment has it. `None` for an upstream without `auth.login`.
    pub(crate) fn here(http: &HttpConfig) -> Result<Option<Self>> {
        let Some(login) = &http.login else { return Ok(None) };
        Self::new(http, login, &state_folder::choose(login.state_dir.as_deref())?, from_process).map(Some)
    }

    pub(crate) fn new(
        http: &HttpConfig,
        config: &LoginConfig,
        state_dir: &Path,
        variables: impl Fn(&str) -> Binding,
    ) -> Result<Self> {
        let server = http_url(&expand(&http.url, &variables)?).map_err(|error| error.within("url"))?;
        let client_id = config.client_id.as_ref().map(|id| expand(id, &variables)).transpose()?;
        // With the URL in the key, no token follows a name to another server. With the name, one server can have two.
        let key = sha256(&(&config.upstream, server.as_str(), &client_id, config.issuer.as_ref().map(Url::as_str)));
        Ok(Self { config: config.clone(), server, client_id, file: RecordFile::new(state_dir, &key) })
    }

    pub(crate) fn standing(&self) -> Result<Standing> {
        Ok(self.file.read_now()?.standing())
    }

    /// The file that holds its tokens, if it has any.
    pub(crate) fn stored_tokens(&self) -> Option<&Path> {
        self.file.read_now().ok()?.tokens.map(|_| self.file.path.as_path())
    }

    pub(super) fn configured_secret(&self) -> Result<Option<Secret>> {
        self.config.client_secret_env.as_deref().map(client_secret_in).transpose()
    }

    pub(super) fn identity_in(&self, grant: &SignInTerms) -> Result<ClientIdentity> {
        let secret = self.configured_secret()?.or_else(|| Some(grant.client_secret.clone()?.0));
        Ok(ClientIdentity { id: grant.client_id.clone(), secret, method: grant.auth_method })
    }

    /// Forgets everything first, so that it works with the issuer down.
    pub(crate) async fn sign_out(&self) -> Result<SignedOut> {
        let lock = self.file.lock().await?;
        let record = self.file.read().await;
        lock.remove()?;
        let revoked = match record.map(|record| record.grant.zip(record.tokens)) {
            Ok(Some((grant, tokens))) => self.revoke(&grant, &tokens).await,
            Ok(None) => return Ok(SignedOut::WasNotSignedIn),
            Err(_) => Err(Error::new("they could not be read")),
        };
        Ok(revoked.map_or_else(SignedOut::NotRevoked, |()| SignedOut::Revoked))
    }

    /// RFC 7009. Not every issuer ends the access token with its refresh token.
    async fn revoke(&self, grant: &SignInTerms, tokens: &Tokens) -> Result<()> {
        let endpoint = grant.revocation_endpoint.as_ref().ok_or_else(|| Error::new("the issuer offers no way to"))?;
        let (identity, (url, client)) = (self.identity_in(grant)?, reach::return_to(endpoint).await?);
        let revoke = async |kind: &str, token: &Secret| {
            let request = identity.post(&client, &url, &[("token", token.expose()), ("token_type_hint", kind)]);
            match request.send().await.map_err(|cause| Error::new(describe(cause)))?.status() {
                status if status.is_success() => Ok(()),
                status => Err(Error::new(format!("the issuer answered HTTP {status}"))),
            }
        };
        let Some(refresh) = &tokens.refresh else { return revoke("access_token", &tokens.access.0).await };
        revoke("refresh_token", &refresh.0).await?;
        // An issuer need not be able to revoke this kind.
        let _ = revoke("access_token", &tokens.access.0).await;
        Ok(())
    }
}
