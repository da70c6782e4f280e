//! `service:` and `clients:`, which say who may reach the HTTP front.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::filter::{FilterSection, Filters};
use super::groups::{GroupSection, Groups};
use super::issuers::{JwtConfig, JwtSection};
use super::tls::TlsFiles;
use super::values::{http_url, non_blank, variable_name};
use crate::decision::Agent;
use crate::support::error::{Error, Result};
use crate::support::scalars::{Filled, OneOrMany, Switch, UniqueMap, Words, written};

/// Settings of the HTTP front.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ServiceSection {
    /// Keep no MCP sessions, so that any replica can take any request.
    pub stateless: Option<Switch>,
    /// Accepted `Host` values, besides loopback.
    pub allowed_hosts: Option<Words>,
    /// Accepted `Origin` values, besides loopback.
    pub allowed_origins: Option<Words>,
    /// Needed to bind beyond loopback with neither `clients` nor `jwt`.
    pub allow_anonymous: Option<Switch>,
    /// One issuer, or a list of them.
    pub jwt: Option<OneOrMany<JwtSection>>,
    /// What each group of a JWT may see. A JWT in none of them is refused.
    #[serde(default, deserialize_with = "written", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "std::collections::BTreeMap<String, GroupSection>")]
    pub groups: Option<UniqueMap<Filled<GroupSection>>>,
    /// The URL of `/mcp` as clients know it, which OAuth's metadata names.
    pub resource: Option<String>,
    #[serde(default, deserialize_with = "written", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "TlsFiles")]
    pub tls: Option<TlsFiles>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ClientSection {
    /// The variable that holds this client's bearer token.
    pub token_env: String,
    /// The identity that its budgets and approvals belong to.
    pub session_id: String,
    pub on_behalf_of: Option<String>,
    /// Globs on `<upstream>__<tool>`.
    pub tools: Option<FilterSection>,
    /// Globs on `<upstream>__<prompt>`.
    pub prompts: Option<FilterSection>,
    /// Globs on URIs.
    pub resources: Option<FilterSection>,
}

#[derive(Debug, Clone)]
pub(crate) struct ServiceConfig {
    pub stateless: bool,
    /// With the host of `resource`.
    pub allowed_hosts: Vec<String>,
    allowed_origins: Vec<Url>,
    pub allow_anonymous: bool,
    pub jwt: Vec<JwtConfig>,
    pub groups: Option<Groups>,
    /// A valid URL, as it was written, since clients and issuers compare it letter by letter.
    pub resource: Option<String>,
    pub tls: Option<TlsFiles>,
}

#[derive(Debug, Clone)]
pub(crate) struct ClientConfig {
    pub token_env: String,
    pub agent: Agent,
    pub filters: Filters,
}

impl ServiceConfig {
    pub(super) fn new(section: ServiceSection, base: &Path) -> Result<Self> {
        let jwt = section.jwt.map(|issuers| JwtConfig::all(issuers.0)).transpose()?.unwrap_or_default();
        if section.groups.is_some() && (jwt.is_empty() || jwt.iter().any(|issuer| issuer.groups_claim.is_none())) {
            return Err(Error::new("`groups` needs `jwt`, with a `groups_claim` for each issuer")
                .with_hint("name the claim that lists a caller's groups, such as `groups_claim: groups`"));
        }
        let (mut allowed_hosts, allowed_origins) =
            (section.allowed_hosts.unwrap_or_default().0, section.allowed_origins.unwrap_or_default().0);
        if let Some(host) = allowed_hosts.iter().find(|host| host.trim_end_matches(":*").contains(['*', '/'])) {
            return Err(Error::new(format!("allowed_hosts: '{host}' would match no request"))
                .with_hint("list each name in full, with no scheme or wildcard, such as gateway.example"));
        }
        if let Some(origin) = allowed_origins
            .iter()
            .find(|origin| origin.contains('*') || !Url::parse(origin).is_ok_and(|url| url.has_host()))
        {
            return Err(Error::new(format!("allowed_origins: '{origin}' would match no request"))
                .with_hint("list each origin in full, with no wildcard, such as https://app.example"));
        }
        let resource = section.resource.map(|resource| resource.trim().to_owned());
        if let Some(resource) = &resource {
            allowed_hosts.push(host_of_resource(resource).map_err(|error| error.within("resource"))?);
        }
        Ok(Self {
            stateless: section.stateless.is_some_and(|switch| switch.0),
            allowed_hosts,
            allowed_origins: allowed_origins.iter().flat_map(|origin| Url::parse(origin)).collect(),
            allow_anonymous: section.allow_anonymous.is_some_and(|switch| switch.0),
            jwt,
            groups: section.groups.map(Groups::new).transpose()?,
            resource,
            tls: section.tls.map(|files| files.anchored(base)).transpose()?,
        })
    }

    /// `Url::origin` would never match the scheme of a browser extension.
    pub(crate) fn lists_origin(&self, origin: &Url) -> bool {
        let is_same = |allowed: &Url| {
            (allowed.scheme(), allowed.host_str(), allowed.port())
                == (origin.scheme(), origin.host_str(), origin.port())
        };
        self.allowed_origins.iter().any(is_same)
    }
}

/// The URL is published, so it must hold no password.
fn host_of_resource(resource: &str) -> Result<String> {
    let hint = "write the URL that clients are given, such as https://gateway.example/mcp";
    let url = http_url(resource).map_err(|error| error.with_hint(hint))?;
    if url.fragment().or(url.query()).or(url.password()).is_some() || !url.username().is_empty() {
        return Err(Error::new("the URL must have no user, query or fragment").with_hint(hint));
    }
    Ok(url.host_str().unwrap_or_default().to_owned())
}

impl ClientConfig {
    pub(super) fn new(section: ClientSection) -> Result<Self> {
        let session_id = non_blank(section.session_id, "session_id")?;
        Ok(Self {
            token_env: variable_name(section.token_env, "token_env")?,
            agent: Agent { id: session_id.clone(), on_behalf_of: section.on_behalf_of, session_id },
            filters: Filters::new(section.tools, section.prompts, section.resources)?,
        })
    }
}
