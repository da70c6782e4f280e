//! `auth.login`: how a person signs in to an upstream.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::config::values::{http_url, non_blank, variable_name};
use crate::config::variables::check_references;
use crate::support::error::{Error, Result};
use crate::support::http_client::is_loopback;
use crate::support::text::{shell_path, shell_word};

/// A person signs in through a browser, with `reeflex-mcp login`. Most servers need none of these keys.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LoginSection {
    /// A client that is registered with the issuer, or the URL of a client ID metadata document.
    pub client_id: Option<String>,
    pub client_secret_env: Option<String>,
    /// Asked for in place of those that the server suggests.
    pub scopes: Option<Vec<String>>,
    /// Where the browser returns to, on this machine. With no port, a free one is taken.
    pub redirect_uri: Option<String>,
    /// Sign in here, whichever issuer the server names.
    pub issuer: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct LoginConfig {
    pub upstream: String,
    /// The config file, for the command that we suggest.
    pub(in crate::config) file: Option<PathBuf>,
    /// That file's `state_dir`.
    pub state_dir: Option<PathBuf>,
    /// Its variables are not yet expanded.
    pub client_id: Option<String>,
    pub client_secret_env: Option<String>,
    pub scopes: Vec<String>,
    pub redirect_uri: Option<String>,
    pub issuer: Option<Url>,
}

impl LoginConfig {
    pub(super) fn new(section: LoginSection, upstream: &str) -> Result<Self> {
        let LoginSection { client_id, client_secret_env, scopes, redirect_uri, issuer } = section;
        if client_secret_env.is_some() && client_id.is_none() {
            return Err(Error::new("`client_secret_env` needs a `client_id`"));
        }
        client_id.iter().try_for_each(|id| check_references(id))?;
        let can_be_served = |url: Url| url.scheme() == "http" && is_loopback(&url) && url.fragment().is_none();
        if redirect_uri.as_ref().is_some_and(|uri| !Url::parse(uri).is_ok_and(can_be_served)) {
            return Err(Error::new("`redirect_uri` must be an http URL on this machine")
                .with_hint("write it as the issuer has it, such as http://127.0.0.1:8123/callback"));
        }
        Ok(Self {
            upstream: upstream.to_owned(),
            file: None,
            state_dir: None,
            client_id: client_id.map(|id| non_blank(id, "client_id")).transpose()?,
            client_secret_env: client_secret_env.map(|name| variable_name(name, "client_secret_env")).transpose()?,
            scopes: scopes.unwrap_or_default(),
            redirect_uri,
            issuer: issuer.map(|issuer| http_url(&issuer).map_err(|error| error.within("issuer"))).transpose()?,
        })
    }

    pub(crate) fn command(&self) -> String {
        login_command(&self.upstream, self.file.as_deref())
    }
}

/// It names the config, since whoever reads it may be in any folder and have several.
pub(crate) fn login_command(upstream: &str, config: Option<&Path>) -> String {
    let flag = config.map(|path| format!(" --config {}", shell_path(path))).unwrap_or_default();
    match shell_word(upstream) {
        name if name.starts_with('-') => format!("reeflex-mcp login{flag} -- {name}"),
        name => format!("reeflex-mcp login {name}{flag}"),
    }
}
