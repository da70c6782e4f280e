//! `console:`, the approvers' page as a team shares it.

use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::issuers::JwtSection;
use super::tls::TlsFiles;
use super::values::{non_blank, trusted_url, variable_name};
use crate::support::error::{Error, Result};
use crate::support::scalars::{Seconds, Words};

/// Below `public_url`. The provider must know it as the client's redirect URI.
pub(crate) const CALLBACK_PATH: &str = "/auth/callback";
const WORKING_DAY: Duration = Duration::from_secs(8 * 60 * 60);

/// A console that a team signs in to.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConsoleSection {
    /// The address at which people open it. Notices link to it.
    pub public_url: String,
    pub oidc: OidcSection,
    /// The groups whose members may sign in.
    pub approvers: Words,
    /// Seconds until a person must sign in again. The default is 28800, which is 8 hours.
    pub session_lifetime: Option<Seconds>,
    pub tls: Option<TlsFiles>,
}

/// The OpenID provider at which approvers sign in, and the console's client there.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct OidcSection {
    pub issuer: String,
    pub client_id: String,
    /// The variable that holds the client's secret.
    pub client_secret_env: String,
    /// Asked for beside `openid`. The default is those of `profile`, `email` and `groups` that the provider offers.
    pub scopes: Option<Words>,
    /// The claim that names a person, for a file that has no `service.jwt`.
    pub name_claim: Option<String>,
    /// The claim that lists their groups. The default is that of `service.jwt`, or else `groups`.
    pub groups_claim: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct TeamConsoleConfig {
    /// An origin, with no path.
    pub public_url: Url,
    pub oidc: OidcConfig,
    pub approvers: Vec<String>,
    pub session_lifetime: Duration,
    pub tls: Option<TlsFiles>,
}

#[derive(Debug, Clone)]
pub(crate) struct OidcConfig {
    pub issuer: Url,
    pub client_id: String,
    pub client_secret_env: String,
    pub redirect_uri: Url,
    pub scopes: Option<Vec<String>>,
    pub name_claim: String,
    pub groups_claim: String,
}

impl TeamConsoleConfig {
    /// `callers` are the entries of `service.jwt`.
    pub(super) fn new(section: ConsoleSection, callers: &[JwtSection], base: &Path) -> Result<Self> {
        let public_url = trusted_url(&section.public_url).map_err(|error| error.within("public_url"))?;
        if public_url.as_str().trim_end_matches('/') != public_url.origin().ascii_serialization() {
            return Err(Error::new(
                "public_url has a path, a query or a user, and the console is served only at the root",
            )
            .with_hint("give it a host name of its own, such as https://approvals.example"));
        }
        if section.tls.is_some() && public_url.scheme() != "https" {
            return Err(Error::new("`tls` is set, so public_url must start with https://"));
        }
        let approvers = Vec::from_iter(section.approvers.0.iter().map(|group| group.trim().to_owned()));
        if approvers.is_empty() || approvers.iter().any(String::is_empty) {
            return Err(Error::new("`approvers` is empty, or has an empty name")
                .with_hint("list the groups whose members may approve, such as [on-call]"));
        }
        Ok(Self {
            oidc: OidcConfig::new(section.oidc, &public_url, callers.iter().collect())?,
            public_url,
            approvers,
            session_lifetime: section.session_lifetime.map_or(WORKING_DAY, |Seconds(lifetime)| lifetime),
            tls: section.tls.map(|files| files.anchored(base)).transpose()?,
        })
    }
}

impl OidcConfig {
    fn new(section: OidcSection, public_url: &Url, mut callers: Vec<&JwtSection>) -> Result<Self> {
        // A provider may have one issuer for ID tokens and another for access tokens, and then every entry counts.
        let is_ours = |caller: &&JwtSection| {
            caller.issuer.trim().trim_end_matches('/') == section.issuer.trim().trim_end_matches('/')
        };
        if callers.iter().any(is_ours) && callers.iter().all(|caller| caller.name_claim.is_some()) {
            callers.retain(is_ours);
        }
        let own = |claim: Option<String>, key| claim.map(|claim| non_blank(claim.trim().into(), key)).transpose();
        let of_callers = callers.iter().find_map(|caller| caller.groups_claim.as_deref()).map_or("groups", str::trim);
        let mut redirect_uri = public_url.clone();
        redirect_uri.set_path(CALLBACK_PATH);
        Ok(Self {
            issuer: trusted_url(&section.issuer).map_err(|error| error.within("oidc.issuer"))?,
            client_id: non_blank(section.client_id.trim().into(), "oidc.client_id")?,
            client_secret_env: variable_name(section.client_secret_env, "oidc.client_secret_env")?,
            redirect_uri,
            scopes: section.scopes.map(|scopes| scopes.0.join(" ").split_whitespace().map(str::to_owned).collect()),
            name_claim: name_claim(own(section.name_claim, "oidc.name_claim")?, &callers)?,
            groups_claim: own(section.groups_claim, "oidc.groups_claim")?.unwrap_or_else(|| of_callers.into()),
        })
    }
}

/// Core compares an approver's name with the caller's, so under two claims one person would pass for two.
fn name_claim(own: Option<String>, callers: &[&JwtSection]) -> Result<String> {
    let unsafe_because = |cause: &str| Error::new(format!("{cause}, so a person could approve their own call"));
    if callers.is_empty() {
        return own.ok_or_else(|| {
            Error::new("nothing says which claim names a person")
                .with_hint("set service.jwt.name_claim, or in a file without service.jwt, console.oidc.name_claim")
        });
    }
    let named: Option<Vec<_>> = callers.iter().map(|caller| caller.name_claim.as_deref().map(str::trim)).collect();
    let named = named
        .ok_or_else(|| unsafe_because("service.jwt has no name_claim").with_hint("set it to a claim such as email"))?;
    let first = own.as_deref().or(named.first().copied()).unwrap_or_default();
    match named.iter().find(|claim| **claim != first) {
        Some(other) => Err(unsafe_because(&format!("people are named by both `{first}` and `{other}`"))
            .with_hint("use one name_claim for the console and for callers from its provider")),
        None => Ok(first.to_owned()),
    }
}
