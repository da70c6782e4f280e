//! The bundled core as a [`Core`]: it runs the rules of `decide` inside a store's transactions.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::RwLock;

use super::decide::{self, Call, Credential, Freeze, NewIds, Rules, SessionUse};
use super::failure::Failure;
use super::freeze_file::FreezeFile;
use super::policy::Budgets;
use super::settings::Settings;
use super::store::{self, Copied, Opening, Store};
use crate::config::DatabaseUrl;
use crate::decision::{
    Addition, Capabilities, Core, CoreError, Decision, Grant, Hold, HoldPage, HoldQuery, ResolveRequest,
    SignedEnvelope, Verb,
};
use crate::support::error::Result;
use crate::support::secret::random_hex;

/// The file has frozen everything by then, so a locked database is not waited for.
const FREEZE_PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct LocalCore {
    /// Replaced by a reload. Each decision keeps those that it began with.
    rules: RwLock<Arc<Rules>>,
    freeze_file: Option<FreezeFile>,
    pub(super) store: Box<dyn Store>,
    /// Whoever resolves holds through it has signed in.
    vouches: bool,
}

impl LocalCore {
    pub(crate) fn open(settings: Settings) -> Result<Self> {
        Self::open_with(settings, Opening::Now)
    }

    /// A policy that does not load is a mistake in the config, and fails whatever `opening` says.
    pub(crate) fn open_with(settings: Settings, opening: Opening) -> Result<Self> {
        let rules = Rules::new(settings)?;
        let freeze_file = rules.settings.state_dir.as_deref().ok().map(FreezeFile::within);
        let store = store::open(&rules.settings, opening)?;
        Ok(Self { store, freeze_file, rules: RwLock::new(Arc::new(rules)), vouches: false })
    }

    /// For a console that resolves holds only in the names of people who have signed in.
    pub(crate) fn vouching(self) -> Self {
        Self { vouches: true, ..self }
    }

    /// Takes the policy and budgets of `settings`, on the same database. If the policy does not load, nothing changes.
    pub(crate) fn reload(&self, settings: Settings) -> Result<()> {
        let rules = Arc::new(Rules::new(settings)?);
        *self.rules.write() = rules;
        Ok(())
    }

    /// Copies the SQLite file in `state_dir`, and its freeze, into a PostgreSQL that holds nothing yet.
    pub(crate) async fn copy_to_postgres(state_dir: PathBuf, to: DatabaseUrl) -> Result<Copied> {
        let freeze = FreezeFile::within(&state_dir).read();
        store::copy(state_dir, freeze, to).await
    }

    pub(crate) fn spans_machines(&self) -> bool {
        self.store.spans_machines()
    }

    fn rules(&self) -> Arc<Rules> {
        self.rules.read().clone()
    }

    /// The freeze that every process on this database obeys.
    pub(crate) async fn freeze(&self) -> Result<Option<Freeze>, CoreError> {
        match self.freeze_file.as_ref().and_then(FreezeFile::read) {
            None => Ok(self.store.freeze().await?),
            frozen => Ok(frozen),
        }
    }

    pub(crate) async fn set_freeze(&self, freeze: Option<Freeze>) -> Result<(), CoreError> {
        let failed = |cause: std::io::Error| CoreError::Unreachable(format!("cannot change the freeze file: {cause}"));
        let Some(file) = &self.freeze_file else { return Ok(self.store.set_freeze(freeze).await?) };
        let Some(freeze) = freeze else {
            if self.store.freeze().await?.is_some() {
                self.store.set_freeze(None).await?;
            }
            return file.remove().map_err(failed);
        };
        // The file would reach only this machine, and outlast a `freeze off` on any other.
        if self.store.spans_machines() {
            return Ok(self.store.set_freeze(Some(freeze)).await?);
        }
        file.write(&freeze).map_err(failed)?;
        let stored = tokio::time::timeout(FREEZE_PATIENCE, self.store.set_freeze(Some(freeze))).await;
        if !matches!(stored, Ok(Ok(()))) {
            tracing::warn!(
                "the database is locked or broken, so a gateway of release 0.2.0, which reads the freeze only there, is not frozen"
            );
        }
        Ok(())
    }

    /// Budget use of the `limit` sessions that were charged last, against the limits that `settings_of` gives for each.
    pub(crate) async fn budget_use(
        &self,
        limit: usize,
        settings_of: impl Fn(&str) -> Option<Settings>,
    ) -> Result<Vec<SessionUse>, CoreError> {
        let mut sessions = Vec::new();
        for (session, account) in self.store.recent_accounts(limit).await? {
            let settings = settings_of(&session).unwrap_or_else(|| self.rules().settings.clone());
            let mut found = SessionUse::of(session, &account, &settings);
            if found.has_spent_budget() {
                found.foresee(&self.store.charges(found.session.clone()).await?.0, &account, &settings);
            }
            sessions.push(found);
        }
        Ok(sessions)
    }

    /// Adds a budget's limit once more for one session, for the length of one window.
    pub(crate) async fn extend(&self, session: String, budget: String) -> Result<(), CoreError> {
        if !Budgets::NAMES.contains(&budget.as_str()) {
            return Err(Failure::new(400, "invalid_request", "there is no such budget").into());
        }
        Ok(self.store.extend(session, budget, self.rules().settings.window_seconds).await?)
    }

    pub(super) async fn decide_call(&self, call: Call, nonce: Option<String>) -> Result<Decision, Failure> {
        let is_frozen =
            |call: &Call| call.verb != Verb::Read && self.freeze_file.as_ref().is_some_and(FreezeFile::exists);
        if is_frozen(&call) {
            return Ok(decide::frozen(random_hex()));
        }
        let (rules, ids) = (self.rules(), NewIds { decision: random_hex(), hold: random_hex() });
        let (needs, call) = (rules.needs(&call, nonce), Arc::new(call));
        let (judge, judged) = (rules.clone(), call.clone());
        let decided = self.store.decide(needs, Box::new(move |loaded| judge.decide(&judged, loaded, ids))).await;
        // This process may have been suspended, or kept waiting for the lock, since it last looked.
        if is_frozen(&call) {
            return Ok(decide::frozen(random_hex()));
        }
        let mut decision = decided?;
        // The hold is committed by now, so a failure here must not hide it.
        if decision.is_for_a_budget()
            && rules.charges_only_changes(&call)
            && !rules.policy.is_custom
            && let Ok((charges, extensions)) = self.store.charges(call.session().to_owned()).await
        {
            decision.reason += &rules.when_it_frees(&call, &charges, &extensions);
        }
        Ok(decision)
    }

    pub(super) async fn revoke_grant(&self, id: String) -> Result<Grant, Failure> {
        self.store.revoke(id).await?.ok_or_else(|| Failure::new(404, "not_found", "there is no such grant"))
    }

    pub(super) async fn resolve_with(
        &self,
        id: String,
        request: ResolveRequest,
        credential: Credential,
    ) -> Result<Hold, Failure> {
        let rules = self.rules();
        let resolve = move |hold, now| decide::resolve(hold, &rules.settings, request, credential, now);
        self.store.resolve(id, Box::new(resolve)).await
    }
}

#[async_trait]
impl Core for LocalCore {
    async fn decide(&self, envelope: SignedEnvelope) -> Result<Decision, CoreError> {
        let envelope =
            serde_json::from_slice(&envelope.json).map_err(|cause| CoreError::Malformed(cause.to_string()))?;
        Ok(self.decide_call(Call::normalize(envelope)?, None).await?)
    }

    async fn holds(&self, query: &HoldQuery) -> Result<HoldPage, CoreError> {
        Ok(self.store.holds(query.clone()).await?)
    }

    async fn hold(&self, id: &str) -> Result<Option<Hold>, CoreError> {
        Ok(self.store.hold(id.to_owned()).await?)
    }

    async fn resolve(&self, id: &str, request: &ResolveRequest) -> Result<Hold, CoreError> {
        // Whoever can open the database could also edit it, so a token would prove nothing here.
        let credential = if self.vouches { Credential::SignedIn } else { Credential::NotNeeded };
        Ok(self.resolve_with(id.to_owned(), request.clone(), credential).await?)
    }

    async fn capabilities(&self) -> Result<Capabilities, CoreError> {
        let profile = self.rules().settings.profile.map(|profile| profile.to_string());
        let additions =
            ["rules", "freeze", Addition::Grants.as_str(), Addition::Withdraw.as_str(), Addition::Approvers.as_str()];
        Ok(Capabilities { version: 1, additions: additions.map(String::from).into(), profile })
    }

    async fn grants(&self) -> Result<Vec<Grant>, CoreError> {
        Ok(self.store.grants().await?)
    }

    async fn revoke(&self, id: &str) -> Result<Grant, CoreError> {
        Ok(self.revoke_grant(id.to_owned()).await?)
    }

    fn now(&self) -> Timestamp {
        self.store.now()
    }

    fn binds_rejections(&self) -> bool {
        true
    }

    async fn health(&self) -> Result<(), CoreError> {
        Ok(self.store.freeze().await.map(drop)?)
    }
}
