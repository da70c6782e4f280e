//! Who a caller is. An identity comes from the config or a token's subject, never from a secret.

use std::sync::Arc;

use super::agent_id;
use crate::config::{Config, Filters, Groups, JwtConfig};
use crate::decision::canonical::sha256;
use crate::decision::{Agent, Profile};
use crate::model::Caller;
use crate::oauth::{JwtError, JwtVerifier};
use crate::support::error::{Error, Result};
use crate::support::secret::{Secret, random_hex};
use crate::support::text::clip;

/// How the gateway is reached.
pub(crate) enum Front {
    Stdio,
    /// Listening on this host, as it was given.
    Http {
        host: String,
        is_loopback: bool,
    },
    /// Mounted in a program that does the listening.
    Embedded,
}

pub(crate) enum Denial {
    NoToken,
    BadToken(&'static str),
    /// The token may be good, but the issuer's keys cannot be had.
    CannotCheck,
    /// The token is good, but lacks one of the scopes that its issuer's tokens need. These are all of them.
    LacksScope {
        agent_id: String,
        needed: Vec<String>,
    },
    InNoGroup {
        agent_id: String,
    },
}

#[derive(Default)]
pub(crate) struct AccessControl {
    clients: Vec<(Secret, Arc<Caller>)>,
    issuers: Vec<JwtVerifier>,
    groups: Option<Groups>,
    /// The one identity of all callers, over stdio or when nothing authenticates them.
    shared: Option<Arc<Caller>>,
}

impl AccessControl {
    pub(super) fn new(config: &Config, front: &Front, earlier: Option<&Self>) -> Result<Self> {
        let shared_by_all =
            |agent| Self { shared: Some(Arc::new(Caller::new(agent, Filters::default()))), ..Self::default() };
        if matches!(front, Front::Stdio) {
            let agent = stdio_agent(config);
            if config.agent.id.is_none() {
                agent_id::keep(config, &agent.id);
            }
            return Ok(shared_by_all(agent));
        }
        if !config.authenticates_callers() {
            if let Front::Http { host, is_loopback: false } = front
                && !config.service.allow_anonymous
            {
                return Err(Error::new(format!(
                    "refusing to serve on {host}, beyond loopback, with no authentication"
                ))
                .with_hint("set `clients` or `service.jwt`, or else `service.allow_anonymous: true`"));
            }
            let session_id = "mcp-http:anonymous".to_owned();
            return Ok(shared_by_all(Agent {
                id: format!("agent:mcp-client/{session_id}"),
                on_behalf_of: None,
                session_id,
            }));
        }
        for JwtConfig { issuer, .. } in config.service.jwt.iter().filter(|jwt| jwt.scopes.is_empty()) {
            if config.service.groups.is_none() {
                tracing::warn!("any token of {issuer} for this audience gets every tool; set service.jwt.scopes");
            }
        }
        let verifier = |settings: &JwtConfig| {
            let mut known = earlier.iter().flat_map(|earlier| &earlier.issuers);
            let kept = known.find_map(|verifier| verifier.reconfigured(settings.clone()));
            kept.map_or_else(|| JwtVerifier::new(settings.clone()), Ok)
        };
        Ok(Self {
            clients: clients(config)?,
            issuers: config.service.jwt.iter().map(verifier).collect::<Result<_>>()?,
            groups: config.service.groups.clone(),
            shared: None,
        })
    }

    pub(crate) async fn identify(&self, bearer: Option<&str>) -> Result<Arc<Caller>, Denial> {
        if let Some(shared) = &self.shared {
            return Ok(shared.clone());
        }
        let bearer = bearer.ok_or(Denial::NoToken)?;
        // Every token is compared, so that the time taken does not tell which one matched.
        let known = self
            .clients
            .iter()
            .fold(None, |found, (token, caller)| if token.matches(bearer) { Some(caller) } else { found });
        match known {
            Some(caller) => Ok(caller.clone()),
            None if self.issuers.is_empty() => Err(Denial::BadToken("the token is not known")),
            None => self.bearer_of_jwt(bearer).await.map(Arc::new),
        }
    }

    async fn bearer_of_jwt(&self, bearer: &str) -> Result<Caller, Denial> {
        let verifier = JwtVerifier::choose(&self.issuers, bearer)?;
        let (token, JwtConfig { issuer, scopes, .. }) = (verifier.verify(bearer).await?, &verifier.config);
        // The prefix keeps an issuer from naming a static client. `@` in place of `:` keeps the first issuer from
        // naming another's subject, and the `#`, which no later issuer's name may have, keeps those issuers apart.
        let id = match self.issuers.first().is_some_and(|first| first.config.issuer == *issuer) {
            true => format!("jwt:{}", token.subject),
            false => format!("jwt@{issuer}#{}", token.subject),
        };
        if !scopes.iter().all(|scope| token.claims.has_scope(scope)) {
            return Err(Denial::LacksScope { agent_id: id, needed: scopes.clone() });
        }
        let Some(filters) = self.filters_for(&token.groups) else { return Err(Denial::InNoGroup { agent_id: id }) };
        let agent = Agent { session_id: id.clone(), on_behalf_of: token.name, id };
        let groups = token.groups.into();
        let issuers = self.issuers.iter().map(|verifier| &verifier.config.issuer);
        let rival_issuers = Some(issuers.filter(|other| *other != issuer).cloned().collect());
        Ok(Caller { groups, is_authenticated: true, rival_issuers, has_rivals: true, ..Caller::new(agent, filters) })
    }

    fn filters_for(&self, groups: &[String]) -> Option<Filters> {
        self.groups.as_ref().map_or_else(|| Some(Filters::default()), |listed| listed.filters_for(groups))
    }

    /// For a caller that an earlier config may have let in: whether this one shows it the resource.
    pub(super) fn still_shows(&self, caller: &Caller, uri: &str) -> bool {
        let mut entries = self.clients.iter().filter(|(_, client)| client.agent.id == caller.agent.id).peekable();
        match entries.peek() {
            Some(_) => entries.any(|(_, client)| client.resources.admits(uri)),
            None => self.filters_for(&caller.groups).is_some_and(|filters| filters.resources.admits(uri)),
        }
    }
}

impl From<JwtError> for Denial {
    fn from(error: JwtError) -> Self {
        match error {
            JwtError::Invalid(reason) => Self::BadToken(reason),
            JwtError::KeysUnavailable(_) => Self::CannotCheck,
        }
    }
}

pub(crate) fn clients(config: &Config) -> Result<Vec<(Secret, Arc<Caller>)>> {
    let mut clients: Vec<(Secret, Arc<Caller>)> = Vec::new();
    for client in &config.clients {
        let (variable, name) = (&client.token_env, &client.agent.session_id);
        let token = Secret::from_env(variable).ok_or_else(|| {
            Error::new(format!("client '{name}': the variable {variable}, which its token_env names, is not set"))
                .with_hint(format!("set {variable} in the gateway's environment"))
        })?;
        if let Some((_, other)) = clients.iter().find(|(known, _)| *known == token) {
            return Err(Error::new(format!("clients '{}' and '{name}' have the same token", other.agent.session_id)));
        }
        let has_rivals =
            !config.service.jwt.is_empty() || config.clients.iter().any(|other| other.agent.id != client.agent.id);
        let caller = Caller::new(client.agent.clone(), client.filters.clone());
        clients.push((token, Arc::new(Caller { is_authenticated: true, has_rivals, ..caller })));
    }
    Ok(clients)
}

/// The id is stable, so that an approval outlives a restart. Only under a profile is the session, and so the budget.
pub(crate) fn stdio_agent(config: &Config) -> Agent {
    static PROCESS_SESSION: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| format!("mcp-gateway:{}", random_hex()));
    let own = config.agent.clone();
    let id = own.id.unwrap_or_else(|| agent_id::of(config));
    let session_id = own.session_id.unwrap_or_else(|| match config.rulebook.profile {
        Profile::Strict => PROCESS_SESSION.clone(),
        Profile::Workstation => format!("mcp-gateway:{}", clip(&sha256(&id), 32)),
    });
    Agent { id, on_behalf_of: own.on_behalf_of, session_id }
}
