//! One upstream's settings. Variables stay unexpanded until it is started, so no secret rests here.

mod destination;
pub(super) mod endpoint;
mod folders;
pub(super) mod inheritance;
pub(super) mod isolation;
pub(super) mod login;
pub(super) mod section;

use std::path::Path;
use std::time::Duration;

use self::endpoint::{Endpoint, HttpConfig};
use self::isolation::PerCaller;
use self::login::LoginConfig;
use self::section::{Protocol, TargetSection, Unclassified, UpstreamSection};
use crate::classify::Mapping;
use crate::config::values::non_blank;
use crate::config::variables::{expand, from_process, is_unexpanded};
use crate::config::{Filter, ResourceFilter, environment};
use crate::decision::canonical::sha256;
use crate::support::error::{Error, Result};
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

impl UpstreamConfig {
    pub(super) fn new(mut section: UpstreamSection, has_profile: bool, base: &Path) -> Result<Self> {
        check_name(&section.name)?;
        let per_caller = PerCaller::of(&section)?;
        let endpoint = endpoint::take_from(&mut section, base)?;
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
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    if name.trim().is_empty() || name.contains("__") || name.chars().any(char::is_control) {
        return Err(Error::new("a name must not be empty, or hold `__` or a control character")
            .with_hint("`__` separates the upstream from the tool; use letters, digits, `-` and single `_`"));
    }
    Ok(())
}
