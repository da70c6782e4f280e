//! All that is kept about signing in to one server.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::challenge::{Challenge, scopes_in};
use crate::oauth::token_endpoint::{AuthMethod, Granted, time_to_renewal};
use crate::support::secret::Secret;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    /// The last sign-in. It outlives its tokens, so that the next one keeps its issuer and scopes.
    pub grant: Option<SignInTerms>,
    pub tokens: Option<Tokens>,
    /// That of the server's last 401.
    pub challenge: Option<Challenge>,
    /// Every scope that the server has said was missing.
    pub more_scopes: Vec<String>,
    pub need: Option<LoginReason>,
}

/// Why a person should run `login`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum LoginReason {
    SignIn,
    MoreScope,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SignInTerms {
    pub issuer: String,
    pub resource: String,
    pub token_endpoint: String,
    pub revocation_endpoint: Option<String>,
    pub client_id: String,
    /// Only that of a client which we registered. A configured one stays in its variable.
    pub client_secret: Option<StoredSecret>,
    pub auth_method: AuthMethod,
    /// Those that were asked for.
    pub scopes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Tokens {
    /// Random. A renewal keeps it, and a new sign-in, which may be another person's, does not.
    pub sign_in_id: String,
    pub renewals: u64,
    pub access: StoredSecret,
    pub refresh: Option<StoredSecret>,
    pub renew_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
}

/// The one kind of secret that is written out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(super) struct StoredSecret(pub Secret);

impl From<String> for StoredSecret {
    fn from(text: String) -> Self {
        Self(Secret::new(text))
    }
}

impl From<StoredSecret> for String {
    fn from(StoredSecret(secret): StoredSecret) -> Self {
        secret.expose().to_owned()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    SignedIn,
    /// Nobody has signed in, and the server has not asked for it so far.
    NotSignedIn,
    NeedsSignIn,
    NeedsScope,
}

/// What may be shown of a record.
#[derive(Debug, Serialize)]
pub(crate) struct Standing {
    pub state: State,
    pub issuer: Option<String>,
    pub scopes: Vec<String>,
}

impl Tokens {
    pub(super) fn new(sign_in_id: String, granted: Granted, asked_at: Timestamp) -> Self {
        // Some issuers write 0 for a token that does not expire.
        let lifetime = granted.lifetime.filter(|lifetime| !lifetime.is_zero());
        let after = |time| asked_at.checked_add(time).ok();
        Self {
            sign_in_id,
            renewals: 0,
            access: StoredSecret(granted.access),
            refresh: granted.refresh.map(StoredSecret),
            renew_at: lifetime.map(time_to_renewal).and_then(after),
            expires_at: lifetime.and_then(after),
        }
    }

    /// An issuer that does not rotate refresh tokens sends no new one.
    pub(super) fn renewed(&self, granted: Granted, asked_at: Timestamp) -> Self {
        let new = Self::new(self.sign_in_id.clone(), granted, asked_at);
        Self { renewals: self.renewals.saturating_add(1), refresh: new.refresh.clone().or(self.refresh.clone()), ..new }
    }

    pub(super) fn is_due(&self) -> bool {
        self.refresh.is_some() && self.renew_at.is_some_and(|time| time <= Timestamp::now())
    }

    pub(super) fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|time| time <= Timestamp::now())
    }
}

impl Record {
    pub(super) fn access_token(&self) -> Option<&Secret> {
        self.tokens.as_ref().map(|tokens| &tokens.access.0)
    }

    pub(super) fn note(&mut self, need: LoginReason, challenge: &Challenge) {
        match need {
            LoginReason::SignIn => self.challenge = Some(challenge.clone()),
            LoginReason::MoreScope => {
                self.more_scopes = scopes_in(self.more_scopes.iter().chain(&challenge.scopes));
                let resource_metadata = challenge.resource_metadata.clone();
                self.challenge.get_or_insert(Challenge { resource_metadata, scopes: Vec::new() });
            }
        }
        self.need = Some(need);
    }

    pub(super) fn standing(&self) -> Standing {
        let state = match (&self.tokens, self.need) {
            (None, None) => State::NotSignedIn,
            (None, Some(_)) | (_, Some(LoginReason::SignIn)) => State::NeedsSignIn,
            (Some(tokens), _) if tokens.refresh.is_none() && tokens.has_expired() => State::NeedsSignIn,
            (Some(_), Some(LoginReason::MoreScope)) => State::NeedsScope,
            (Some(_), None) => State::SignedIn,
        };
        let grant = self.grant.as_ref().filter(|_| self.tokens.is_some());
        let scopes = grant.map(|grant| grant.scopes.clone()).unwrap_or_default();
        Standing { state, issuer: grant.map(|grant| grant.issuer.clone()), scopes }
    }
}
