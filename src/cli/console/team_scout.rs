//! The one core of a team's console, and the tokens by which it records decisions there.

use std::sync::Arc;

use super::scout::{CoreScout, key};
use crate::approver::console::{Deciders, Look, Scene, Scout, Source};
use crate::cli::shared::config_flag::ConfigFlag;
use crate::cli::shared::cores::{CoreChoice, Cores};
use crate::cli::shared::resolver_tokens;
use crate::config::CoreConfig;
use crate::decision::{Addition, Core, CoreError, RemoteCore, RemoteSettings};
use crate::support::error::{Error, Result};
use crate::support::secret::Secret;

const TWO_WAYS: &str = "for `reeflex-mcp core`, set the same REEFLEX_CONSOLE_TOKEN there and here; reeflex-core has no \
    such token and needs each approver's own, so for it set core's REEFLEX_RESOLVER_TOKENS here instead";

pub(super) struct TeamScout {
    source: Source,
    /// With `core: local`. It follows the budgets' limits, and the gateways that a freeze must reach.
    machine: Option<CoreScout>,
}

impl TeamScout {
    /// `flag` names the config file.
    pub(super) async fn start(flag: ConfigFlag) -> Result<Self> {
        let choice = Cores::find(&flag)?.choices.swap_remove(0);
        let CoreConfig::Remote(settings) = &choice.core else { return Self::on_the_database(flag, &choice) };
        // REEFLEX_APPROVER_TOKEN is one person's, and must not carry the decisions of others.
        let settings = RemoteSettings { approver_token: None, ..settings.clone() };
        let (core, deciders) = match Secret::from_env("REEFLEX_CONSOLE_TOKEN") {
            Some(token) => {
                let core = vouching(settings, token, &choice).await?;
                (core.clone(), Deciders::Vouched(core))
            }
            None => (choice.open()?, token_holders(settings, &choice)?),
        };
        Ok(Self {
            source: Source { key: key(&choice), name: choice.describe(), core, deciders, controls: None },
            machine: None,
        })
    }

    #[cfg(feature = "local-core")]
    fn on_the_database(flag: ConfigFlag, choice: &CoreChoice) -> Result<Self> {
        let mut machine = CoreScout::start(flag, None)?;
        let found = machine.look(Look::Quick).sources.into_iter().find(|source| source.key == key(choice));
        let source = found.ok_or_else(|| Error::new("the bundled core cannot be opened"))?;
        let core = choice.open_bundled(crate::local_core::Opening::Now)?.vouching();
        Ok(Self { source: Source { deciders: Deciders::Vouched(Arc::new(core)), ..source }, machine: Some(machine) })
    }

    #[cfg(not(feature = "local-core"))]
    fn on_the_database(_: ConfigFlag, _: &CoreChoice) -> Result<Self> {
        Err(Error::new("this build has no bundled core, so `local` cannot be used").with_hint("set REEFLEX_CORE_URL"))
    }

    /// For the operator, at the start.
    pub(super) fn describe(&self) -> String {
        let core = &self.source.name;
        match &self.source.deciders {
            Deciders::TokenHolders { tokens, .. } => format!(
                "On {core} each approver needs their own resolver token. REEFLEX_RESOLVER_TOKENS has {}; others can only read.",
                tokens.len()
            ),
            _ => format!("Their decisions go to {core} under those names."),
        }
    }
}

impl Scout for TeamScout {
    fn look(&mut self, look: Look) -> Scene {
        let around = self.machine.as_mut().map(|machine| machine.look(look)).unwrap_or_default();
        Scene { sources: vec![self.source.clone()], ..around }
    }
}

/// The console's token also reads holds, so the console needs no token that could raise or spend one.
async fn vouching(settings: RemoteSettings, token: Secret, choice: &CoreChoice) -> Result<Arc<dyn Core>> {
    let core = RemoteCore::new(RemoteSettings { token: Some(token.clone()), approver_token: Some(token), ..settings })?;
    let is_refused = match core.capabilities().await {
        Ok(listed) => !listed.has(Addition::Vouching),
        Err(CoreError::Refused { status: 401, .. }) => true,
        // The page says so for as long as core is away, and core checks the token with each decision.
        Err(_) => false,
    };
    if is_refused {
        let message = format!("{} does not let REEFLEX_CONSOLE_TOKEN vouch for people", choice.describe());
        return Err(Error::new(message).with_hint(TWO_WAYS));
    }
    Ok(Arc::new(core))
}

fn token_holders(core: RemoteSettings, choice: &CoreChoice) -> Result<Deciders> {
    let tokens = resolver_tokens::from_env()?;
    if tokens.is_empty() {
        let message = format!("the console has no token that can show {} who has signed in", choice.describe());
        return Err(Error::new(message).with_hint(TWO_WAYS));
    }
    Ok(Deciders::TokenHolders { core, tokens: tokens.into() })
}
