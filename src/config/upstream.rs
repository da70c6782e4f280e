//! One upstream's settings. Variables stay unexpanded until it is started, so no secret rests here.

use std::path::{Path, PathBuf};
use std::time::Duration;

use http::HeaderName;
use http::header::AUTHORIZATION;
use indexmap::IndexMap;

use super::file::{OAuthSection, Protocol, TargetSection, Unclassified, UpstreamSection, UrlTransport};
use super::inheritance::Inheritance;
use super::isolation::PerCaller;
use super::login::LoginConfig;
use super::values::{http_url, non_blank, trusted_url, variable_name};
use super::variables::{Binding, expand, from_process, is_unexpanded};
use super::{Filter, ResourceFilter, environment};
use crate::classify::{Folders, Mapping};
use crate::decision::canonical::sha256;
use crate::support::error::{Context, Error, Result};
use crate::support::platform::System;
use crate::support::scalars::{Seconds, Switch};

#[derive(Debug, Clone)]
pub(crate) struct UpstreamConfig {
    pub name: String,
    pub endpoint: Endpoint,
    /// The digest of its command and cwd, or URL, as written. Approvals are bound to it.
    pub sha256: String,
    /// Under `wrap`, the client's entry that started us, if it can be told.
    pub client_entry: Option<String>,
    pub target: TargetSection,
    pub required: bool,
    pub trust_annotations: bool,
    pub inspect_sql: bool,
    pub has_profile: bool,
    pub unclassified: Unclassified,
    pub tools: Filter,
    pub prompts: Filter,
    pub resources: ResourceFilter,
    pub connect_timeout: Duration,
    pub call_timeout: Duration,
    pub prefix: bool,
    pub protocol: Protocol,
    pub per_caller: Option<PerCaller>,
}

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
    pub base: std::path::PathBuf,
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

impl UpstreamConfig {
    pub(super) fn new(mut section: UpstreamSection, has_profile: bool, base: &Path) -> Result<Self> {
        check_name(&section.name)?;
        let per_caller = PerCaller::of(&section)?;
        let endpoint = endpoint(&mut section, base)?;
        let timeout = |own: Option<Seconds>, variable, default| {
            let shared = environment::parsed(variable)?;
            Ok::<_, Error>(own.or(shared).map_or(Duration::from_secs(default), |Seconds(timeout)| timeout))
        };
        let switch = |value: Option<Switch>, default| value.map_or(default, |Switch(on)| on);
        Ok(Self {
            sha256: match &endpoint {
                Endpoint::Child(child) => sha256(&(&child.command, &child.cwd)),
                Endpoint::Http(http) => sha256(&http.url),
            },
            name: section.name,
            endpoint,
            client_entry: None,
            target: TargetSection { system: non_blank(section.target.system, "target.system")?, ..section.target },
            required: switch(section.required, true),
            trust_annotations: switch(section.trust_annotations, false),
            inspect_sql: switch(section.inspect_sql, has_profile),
            has_profile,
            unclassified: section.unclassified.unwrap_or_default(),
            tools: Filter::new(section.tools, "tools")?,
            prompts: Filter::new(section.prompts, "prompts")?,
            resources: ResourceFilter::new(section.resources)?,
            connect_timeout: timeout(section.connect_timeout, "REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT", 10)?,
            call_timeout: timeout(section.call_timeout, "REEFLEX_MCP_CALL_TIMEOUT", 30)?,
            prefix: switch(section.prefix, true),
            per_caller,
            protocol: section.protocol.unwrap_or_default(),
        })
    }

    /// What stands before each of its tools' own names.
    pub(crate) fn tool_prefix(&self) -> String {
        self.full_name("")
    }

    /// The name under which one of its tools or prompts is offered, before any shortening.
    pub(crate) fn full_name(&self, own_name: &str) -> String {
        if self.prefix { format!("{}__{own_name}", self.name) } else { own_name.to_owned() }
    }

    /// The stops of its mapping that its filter shows, by their own names.
    pub(crate) fn served_stops<'a>(&self, mapping: Option<&'a Mapping>) -> Vec<&'a str> {
        let is_shown = |stop: &&str| self.tools.admits_any(&[stop, &self.full_name(stop)]);
        mapping.into_iter().flat_map(Mapping::stops).filter(is_shown).collect()
    }

    /// For an upstream that has `auth.exchange`.
    pub(crate) fn exchange_issuer(&self) -> Option<&str> {
        let Endpoint::Http(http) = &self.endpoint else { return None };
        http.oauth.as_ref().filter(|_| http.exchanges_tokens).map(|exchange| exchange.issuer.as_str())
    }

    /// For an upstream that has `auth.login`.
    pub(crate) fn login(&self) -> Option<(&HttpConfig, &LoginConfig)> {
        let Endpoint::Http(http) = &self.endpoint else { return None };
        Some((http, http.login.as_deref()?))
    }

    /// Where the server's relative paths start, and what `~` is to it.
    pub(crate) fn folders(&self) -> Folders {
        // The file server takes a relative path from the first folder that it serves, wherever it runs.
        let started_in = self.folders_at_start();
        match self.served_folders().first() {
            Some(first) => started_in.working_in(&first.to_string_lossy()),
            None => started_in,
        }
    }

    /// A warning for each variable that the server would get, or be sent, as the text `${NAME}`.
    ///
    /// A client leaves a reference as it is when it lacks the variable, or the notation.
    pub(crate) fn unexpanded_values(&self) -> Vec<String> {
        let values: Vec<(&String, Option<String>)> = match &self.endpoint {
            Endpoint::Child(child) => {
                child.env.iter().map(|(name, template)| (name, expand(template, from_process).ok())).collect()
            }
            Endpoint::Http(http) => {
                let names = http.token_env.iter().chain(http.headers_env.iter().map(|(_, name)| name));
                names.map(|name| (name, std::env::var(name).ok())).collect()
            }
        };
        let unexpanded =
            values.into_iter().filter_map(|(name, value)| Some((name, value.filter(|it| is_unexpanded(it))?)));
        unexpanded
            .map(|(name, value)| {
                format!("upstream '{}': {name} is the text `{value}`, which nothing has expanded", self.name)
            })
            .collect()
    }

    /// The folders in the command of a file server.
    pub(crate) fn served_folders(&self) -> Vec<PathBuf> {
        let (Endpoint::Child(child), "filesystem") = (&self.endpoint, self.target.system.as_str()) else {
            return Vec::new();
        };
        let (folders, words) = (self.folders_at_start(), child.command.iter().skip(1));
        // What comes before the server's own name is its launcher's, as in `npx --prefix DIR`.
        let start = child.command.iter().position(|word| word.contains("server-filesystem")).unwrap_or(0);
        let words =
            words.skip(start).filter_map(|word| expand(word, from_process).ok()).filter(|word| !word.is_empty());
        // A resolved path no longer shows that it lies on a network share.
        let folder = |word: String| if word.starts_with(r"\\") { word } else { folders.resolve(&word) };
        words.map(|word| PathBuf::from(folder(word))).filter(|path| path.is_dir()).collect()
    }

    fn folders_at_start(&self) -> Folders {
        let child = match &self.endpoint {
            Endpoint::Child(child) => Some(child),
            Endpoint::Http(_) => None,
        };
        let own_home = child.and_then(|child| expand(child.env.get(System::THIS.home_variable())?, from_process).ok());
        let home = own_home.or_else(|| Some(dirs::home_dir()?.to_string_lossy().into_owned()));
        let working = child.and_then(|child| match &child.cwd {
            Some(cwd) => Some(child.base.join(expand(cwd, from_process).ok()?)),
            None => Some(child.base.clone()),
        });
        Folders::new(home.as_deref(), working.as_deref().map(Path::to_string_lossy).as_deref())
    }
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    if name.trim().is_empty() || name.contains("__") || name.chars().any(char::is_control) {
        return Err(Error::new("a name must not be empty, or hold `__` or a control character")
            .with_hint("`__` separates the upstream from the tool; use letters, digits, `-` and single `_`"));
    }
    Ok(())
}

fn endpoint(section: &mut UpstreamSection, base: &Path) -> Result<Endpoint> {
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

fn check_references(template: &str) -> Result<()> {
    expand(template, |_| Binding::Keep).map(drop)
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
