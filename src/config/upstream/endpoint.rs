//! How an upstream is reached, as a child process or over HTTP, and the checks on the keys that say so.

use std::path::{Path, PathBuf};

use http::HeaderName;
use http::header::AUTHORIZATION;
use indexmap::IndexMap;

use super::inheritance::Inheritance;
use super::login::LoginConfig;
use super::section::{OAuthSection, Protocol, UpstreamSection, UrlTransport};
use crate::config::values::{http_url, non_blank, trusted_url, variable_name};
use crate::config::variables::check_references;
use crate::support::error::{Context, Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Endpoint {
    Child(ChildConfig),
    Http(HttpConfig),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ChildConfig {
    /// Never empty.
    pub command: Vec<String>,
    pub env: IndexMap<String, String>,
    pub inheritance: Inheritance,
    pub cwd: Option<String>,
    /// The folder that relative paths start from.
    pub base: PathBuf,
    /// Started by `wrap`, in the place of a server that the client would have started itself,
    /// so its words are not expanded.
    pub wrapped: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct HttpConfig {
    pub url: String,
    pub transport: UrlTransport,
    pub token_env: Option<String>,
    /// `auth.oauth` or `auth.exchange`.
    pub oauth: Option<OAuthSection>,
    pub exchanges_tokens: bool,
    pub login: Option<Box<LoginConfig>>,
    pub headers_env: Vec<(HeaderName, String)>,
}

/// Takes the keys that it reads out of `section`.
pub(super) fn take_from(section: &mut UpstreamSection, base: &Path) -> Result<Endpoint> {
    let misplaced = |keys, kind| Err(Error::new(format!("{keys} apply only to an upstream with a `{kind}`")));
    match (section.command.take(), section.url.take()) {
        (Some(_), None) if section.auth.is_some() || section.headers_env.is_some() => {
            misplaced("`auth` and `headers_env`", "url")
        }
        (Some(_), None) if section.transport.is_some_and(|transport| transport != UrlTransport::Auto) => {
            Err(Error::new("`transport` applies only to an upstream with a `url`"))
        }
        (None, Some(_)) if section.cwd.is_some() || section.env.as_ref().is_some_and(|env| !env.0.is_empty()) => {
            misplaced("`env` and `cwd`", "command")
        }
        (None, Some(_)) if section.inherit_env.is_some() => misplaced("`env` and `inherit_env`", "command"),
        (Some(command), None) => {
            let env = section.env.take().unwrap_or_default().0;
            let child = ChildConfig {
                command: command.0,
                env,
                inheritance: Inheritance::new(section.inherit_env.take())?,
                cwd: section.cwd.take(),
                base: base.to_owned(),
                wrapped: false,
            };
            check_child(&child)?;
            Ok(Endpoint::Child(child))
        }
        (None, Some(url)) => http(url, section).map(Endpoint::Http),
        _ => Err(Error::new("needs exactly one of `command` and `url`")),
    }
}

fn check_child(child: &ChildConfig) -> Result<()> {
    if child.command.first().is_none_or(|program| program.trim().is_empty()) {
        return Err(Error::new("`command` is empty"));
    }
    if let Some(name) = child.env.keys().find(|name| name.is_empty() || name.contains(['=', '\0'])) {
        return Err(Error::new(format!("env: '{name}' cannot be the name of a variable")));
    }
    child.command.iter().chain(child.env.values()).chain(&child.cwd).try_for_each(|template| check_references(template))
}

fn http(url: String, section: &mut UpstreamSection) -> Result<HttpConfig> {
    if url.contains("${") { check_references(&url) } else { http_url(&url).map(drop) }
        .map_err(|error| error.within("url"))?;
    let transport = section.transport.unwrap_or_default();
    if transport == UrlTransport::Sse && section.protocol == Some(Protocol::Modern) {
        return Err(Error::new("`transport: sse` cannot carry `protocol: modern`").with_hint("remove one of the two"));
    }
    let auth = section.auth.take().unwrap_or_default();
    if auth.oauth.is_some() && auth.token_env.is_some() {
        return Err(Error::new("`auth` takes `token_env` or `oauth`, not both"));
    }
    auth.oauth.iter().try_for_each(|oauth| check_client(oauth, "auth.oauth"))?;
    auth.exchange.iter().try_for_each(|exchange| check_client(exchange, "auth.exchange"))?;
    let headers_env = section.headers_env.take().unwrap_or_default().0.into_iter().map(|(header, variable)| {
        let name: HeaderName = header.parse().context(format_args!("headers_env: '{header}'"))?;
        Ok((name, variable_name(variable, &format!("headers_env.{header}"))?))
    });
    let headers_env: Vec<_> = headers_env.collect::<Result<_>>()?;
    let has_own_token = auth.token_env.is_some() || headers_env.iter().any(|(name, _)| *name == AUTHORIZATION);
    if auth.login.is_some() && (has_own_token || auth.oauth.is_some()) {
        return Err(Error::new("`auth.login` cannot go with `token_env`, `oauth` or an Authorization header"));
    }
    if auth.exchange.is_some() && (has_own_token || auth.oauth.is_some() || auth.login.is_some()) {
        return Err(Error::new(
            "`auth.exchange` cannot go with `token_env`, `oauth`, `login` or an Authorization header",
        ));
    }
    let login = auth.login.map(|login| LoginConfig::new(login, &section.name).map(Box::new)).transpose();
    Ok(HttpConfig {
        url,
        login: login.map_err(|error| error.within("auth.login"))?,
        transport,
        token_env: auth.token_env.map(|name| variable_name(name, "auth.token_env")).transpose()?,
        exchanges_tokens: auth.exchange.is_some(),
        oauth: auth.oauth.or(auth.exchange),
        headers_env,
    })
}

fn check_client(client: &OAuthSection, section: &str) -> Result<()> {
    trusted_url(&client.issuer).map_err(|error| error.within(format_args!("{section}.issuer")))?;
    variable_name(client.client_secret_env.clone(), &format!("{section}.client_secret_env"))?;
    for (value, key) in [(&client.audience, "audience"), (&client.resource, "resource")] {
        value.clone().map(|value| non_blank(value, &format!("{section}.{key}"))).transpose()?;
    }
    Ok(())
}
