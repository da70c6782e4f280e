//! What commands share about sign-ins: finding an upstream's, reporting on it, and telling running gateways.

use std::path::Path;
use std::time::Duration;

use futures::future::join_all;
use serde::Serialize;

use super::config_flag::ConfigFlag;
use super::notices::warn;
use super::upstream_choice::narrowed;
use crate::config::Config;
use crate::config::variables::{Binding, from_process};
use crate::lifecycle::Gateways;
use crate::oauth::login::{Account, Standing, State};
use crate::registry::{self, Question, Reply};
use crate::support::error::{Error, Result};

/// Longer than a gateway waits for its connection.
const GATEWAY_PATIENCE: Duration = Duration::from_secs(15);

/// The config with only this upstream, and its account.
pub(crate) fn account_of(upstream: &str, flag: &ConfigFlag) -> Result<(Config, Account)> {
    let config = narrowed(flag.load()?, &[upstream.to_owned()])?;
    let http = config.upstreams.iter().find_map(|upstream| Some(upstream.login()?.0));
    let account = http.map(Account::here).transpose().map_err(|it| it.within(format_args!("upstream '{upstream}'")))?;
    let account = account.flatten().ok_or_else(|| {
        Error::new(format!("upstream '{upstream}' is not set to sign in through a browser"))
            .with_hint("if it has a `url`, add `auth: {login: {}}` to it, and run `reeflex-mcp reload`")
    })?;
    Ok((config, account))
}

/// Gateways of other config files too, since those that give a server the same name share its sign-in.
pub(crate) async fn tell_gateways(upstream: &str, flag: &ConfigFlag) {
    let gateways = Gateways::find(flag.config.as_deref());
    let concerned = gateways.processes.iter().filter(|process| {
        process.record.gateway.as_ref().is_some_and(|gateway| gateway.upstreams.iter().any(|name| name == upstream))
    });
    let asked = concerned.map(|gateway| registry::ask::<()>(gateway, Question::SignIns, GATEWAY_PATIENCE));
    for Reply { record, outcome } in join_all(asked).await.into_iter().flatten() {
        if let Err(error) = outcome {
            warn(&format!("gateway {} will notice only at its next request: {error}", record.pid));
        }
    }
}

#[derive(Serialize)]
pub(crate) struct SignInReport {
    pub upstream: String,
    /// Left out if there is an `error`.
    #[serde(flatten)]
    pub standing: Option<Standing>,
    pub error: Option<String>,
    pub command: String,
}

impl SignInReport {
    /// From the stored files alone. `variables` are those that a client gives the gateway, and outrank our own.
    pub(crate) fn all_of(config: &Config, variables: &[(String, String)], state_dir: Option<&Path>) -> Vec<Self> {
        let given = |name: &str| variables.iter().find(|(set, _)| set == name).map(|(_, value)| value.clone());
        let lookup = |name: &str| given(name).map_or_else(|| from_process(name), Binding::Value);
        let state_dir = state_dir.map(Path::to_owned).or_else(|| given("REEFLEX_MCP_STATE_DIR").map(Into::into));
        let state_dir = state_dir.map_or_else(|| config.state_dir(), Ok);
        let report = |(http, login)| {
            let standing = state_dir.clone().and_then(|folder| Account::new(http, login, &folder, lookup)?.standing());
            let error = standing.as_ref().err().map(Error::to_string);
            Self { upstream: login.upstream.clone(), standing: standing.ok(), error, command: login.command() }
        };
        config.upstreams.iter().filter_map(|upstream| upstream.login()).map(report).collect()
    }

    pub(crate) fn needs_a_person(&self) -> bool {
        self.standing.as_ref().is_some_and(|it| matches!(it.state, State::NeedsSignIn | State::NeedsScope))
    }

    pub(crate) fn sentence(&self) -> String {
        let Self { upstream, standing, error, command } = self;
        match standing.as_ref().map(|standing| standing.state) {
            Some(State::SignedIn) => format!("'{upstream}' is signed in"),
            Some(State::NotSignedIn) => format!("'{upstream}' is not signed in; if it asks for that, run: {command}"),
            Some(State::NeedsSignIn) => format!("'{upstream}' needs a sign-in; run: {command}"),
            Some(State::NeedsScope) => format!("'{upstream}' needs a sign-in with more scope; run: {command}"),
            None => format!("'{upstream}' cannot be checked from here: {}", error.as_deref().unwrap_or_default()),
        }
    }
}
