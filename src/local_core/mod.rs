//! The bundled core: reeflex-core's contract, on Rego and SQLite.

mod call;
mod decide;
mod freeze;
mod holds;
mod identity;
mod ledger;
mod nonces;
mod policy;
mod refusal;
mod resolve;
pub(crate) mod server;
mod settings;
mod store;
mod words;
mod worker;

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;

use self::call::Call;
use self::decide::Decider;
pub(crate) use self::freeze::Freeze;
pub(crate) use self::ledger::SessionUse;
use self::refusal::Refusal;
use self::resolve::Credential;
pub(crate) use self::settings::{Budgets, Settings};
use self::worker::{Access, Worker};
use crate::decision::{Core, CoreError, Decision, Hold, HoldPage, HoldQuery, ResolveRequest, SignedEnvelope};
use crate::support::error::Result;

pub(crate) struct LocalCore {
    settings: Arc<Settings>,
    decider: Arc<Decider>,
    database: Worker,
}

impl LocalCore {
    pub(crate) fn open(settings: Settings) -> Result<Self> {
        let settings = Arc::new(settings);
        let decider = Arc::new(Decider::new(settings.clone())?);
        Ok(Self { database: Worker::start(store::open(&settings.state_dir)?)?, decider, settings })
    }

    /// The freeze that every process on this database obeys.
    pub(crate) async fn freeze(&self) -> Result<Option<Freeze>, CoreError> {
        Ok(self.database.run(Access::Read, freeze::current).await?)
    }

    pub(crate) async fn set_freeze(&self, freeze: Option<Freeze>) -> Result<(), CoreError> {
        Ok(self.database.run(Access::Flushed, move |database| freeze::set(database, freeze)).await?)
    }

    /// Budget use of the `limit` sessions that were charged last.
    pub(crate) async fn budget_use(&self, limit: usize) -> Result<Vec<SessionUse>, CoreError> {
        let settings = self.settings.clone();
        let read = move |database: &_| ledger::recent_use(database, &settings.budgets, limit, Timestamp::now());
        Ok(self.database.run(Access::Read, read).await?)
    }

    async fn decide_call(&self, call: Call) -> Result<Decision, Refusal> {
        // Not even a power cut may bring a spent approval back.
        let access = if call.claims_approval() { Access::Flushed } else { Access::Write };
        let decider = self.decider.clone();
        self.database.run(access, move |database| decider.decide(database, call, Timestamp::now())).await?
    }

    async fn page(&self, query: HoldQuery) -> Result<HoldPage, Refusal> {
        self.database.run(Access::Read, move |database| holds::page(database, &query, Timestamp::now())).await
    }

    async fn find(&self, id: String) -> Result<Option<Hold>, Refusal> {
        self.database.run(Access::Read, move |database| holds::find(database, &id, Timestamp::now())).await
    }

    async fn resolve_with(&self, id: String, request: ResolveRequest, credential: Credential) -> Result<Hold, Refusal> {
        let settings = self.settings.clone();
        let resolve = move |database: &_| resolve::resolve(database, &settings, &id, request, credential);
        self.database.run(Access::Flushed, resolve).await?
    }
}

#[async_trait]
impl Core for LocalCore {
    async fn decide(&self, envelope: SignedEnvelope) -> Result<Decision, CoreError> {
        let envelope = serde_json::from_slice(&envelope.0).map_err(|cause| CoreError::Malformed(cause.to_string()))?;
        Ok(self.decide_call(Call::normalize(envelope)?).await?)
    }

    async fn holds(&self, query: &HoldQuery) -> Result<HoldPage, CoreError> {
        Ok(self.page(query.clone()).await?)
    }

    async fn hold(&self, id: &str) -> Result<Option<Hold>, CoreError> {
        Ok(self.find(id.to_owned()).await?)
    }

    async fn resolve(&self, id: &str, request: &ResolveRequest) -> Result<Hold, CoreError> {
        // Whoever can open the database could also edit it, so a token would prove nothing here.
        Ok(self.resolve_with(id.to_owned(), request.clone(), Credential::NotNeeded).await?)
    }

    async fn health(&self) -> Result<(), CoreError> {
        self.freeze().await.map(drop)
    }
}
