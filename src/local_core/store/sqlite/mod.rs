//! The store in one SQLite file. SQLite has one write lock, so locking a session locks them all.

mod charges;
mod export;
mod extensions;
mod file;
mod freeze;
mod grants;
mod holds;
mod nonces;
mod pruning;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::Connection;

pub(super) use self::export::{end_approvals, export};
use self::nonces::Nonces;
use self::pruning::Pruner;
use self::worker::{Transaction, Worker};
use super::interface::{Decide, Opening, Resolve, Store};
use crate::decision::{Decision, Grant, Hold, HoldPage, HoldQuery, HoldStatus};
use crate::local_core::decide::{Account, Charge, Freeze, Loaded, Needs, Resolved, Writes, apply_hold_limit, owner_of};
use crate::local_core::failure::Failure;
use crate::support::error::Result;

pub(super) struct Sqlite {
    worker: Worker,
    pruner: Arc<Pruner>,
    nonces: Mutex<Nonces>,
}

impl Sqlite {
    pub(super) fn open(folder: Result<PathBuf>, opening: Opening) -> Result<Self> {
        let connect = move || file::open(&folder.clone()?);
        let pruner = Arc::<Pruner>::default();
        let worker = Worker::start(opening.settle(connect())?, Box::new(connect), pruner.clone())?;
        Ok(Self { worker, pruner, nonces: Mutex::default() })
    }
}

#[async_trait]
impl Store for Sqlite {
    async fn decide(&self, needs: Needs, decide: Decide) -> Result<Decision, Failure> {
        if needs.nonce.as_ref().is_some_and(|nonce| !self.nonces.lock().admit(nonce)) {
            return Err(Failure::replay());
        }
        // Not even a power cut may bring a spent approval back.
        let kind = if needs.claimed_hold.is_some() { Transaction::Flushed } else { Transaction::Write };
        let pruner = self.pruner.clone();
        let work = move |database: &Connection| {
            let now = Timestamp::now();
            pruner.prune_if_due(database, now)?;
            let (mut decision, mut writes) = match decide(load(database, &needs, now)?) {
                Ok(decided) => decided,
                Err(failure) => return Ok(Err(failure)),
            };
            if let Some(hold) = &writes.new_hold {
                let pending = holds::count_pending(database, &owner_of(hold), now)?;
                apply_hold_limit(&mut decision, &mut writes, pending);
            }
            write(database, &needs.session, writes, now).map(|()| Ok(decision))
        };
        self.worker.run(kind, work).await?
    }

    async fn resolve(&self, id: String, resolve: Resolve) -> Result<Hold, Failure> {
        let pruner = self.pruner.clone();
        let work = move |database: &Connection| {
            let now = Timestamp::now();
            pruner.prune_if_due(database, now)?;
            let resolved = resolve(holds::find(database, &id, now)?, now);
            if let Ok(Resolved { hold, grant }) = &resolved {
                holds::update(database, hold)?;
                if let Some(grant) = grant {
                    grants::insert(database, grant)?;
                    holds::release_covered_by(database, &grant.scope, now)?;
                }
                if hold.status == HoldStatus::Pending {
                    grants::remove(database, &hold.id)?;
                }
            }
            Ok(resolved.map(|resolved| resolved.hold))
        };
        self.worker.run(Transaction::Flushed, work).await?
    }

    async fn hold(&self, id: String) -> Result<Option<Hold>, Failure> {
        self.worker.run(Transaction::Read, move |database| holds::find(database, &id, Timestamp::now())).await
    }

    async fn holds(&self, query: HoldQuery) -> Result<HoldPage, Failure> {
        self.worker.run(Transaction::Read, move |database| holds::page(database, &query, Timestamp::now())).await
    }

    async fn freeze(&self) -> Result<Option<Freeze>, Failure> {
        self.worker.run(Transaction::Read, freeze::current).await
    }

    async fn set_freeze(&self, freeze: Option<Freeze>) -> Result<(), Failure> {
        self.worker.run(Transaction::Flushed, move |database| freeze::set(database, freeze)).await
    }

    async fn charges(&self, session: String) -> Result<(Vec<Charge>, Vec<String>), Failure> {
        let work = move |database: &Connection| {
            let now = Timestamp::now();
            Ok((charges::live(database, &session, now)?, extensions::of(database, &session, now)?))
        };
        self.worker.run(Transaction::Read, work).await
    }

    async fn recent_accounts(&self, limit: usize) -> Result<Vec<(String, Account)>, Failure> {
        let work = move |database: &Connection| {
            let now = Timestamp::now();
            let account = |(session, totals): (String, _)| {
                extensions::of(database, &session, now).map(|extensions| (session, Account { totals, extensions }))
            };
            charges::recent(database, limit, now)?.into_iter().map(account).collect()
        };
        self.worker.run(Transaction::Read, work).await
    }

    async fn extend(&self, session: String, budget: String, seconds: u32) -> Result<(), Failure> {
        let work = move |database: &Connection| {
            let now = Timestamp::now();
            extensions::add(database, &session, &budget, seconds, now)?;
            holds::release_for_budgets(database, &session, now)
        };
        self.worker.run(Transaction::Flushed, work).await
    }

    async fn grants(&self) -> Result<Vec<Grant>, Failure> {
        self.worker.run(Transaction::Read, |database| grants::all(database, Timestamp::now())).await
    }

    async fn revoke(&self, id: String) -> Result<Option<Grant>, Failure> {
        self.worker.run(Transaction::Flushed, move |database| grants::remove(database, &id)).await
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn spans_machines(&self) -> bool {
        false
    }
}

fn load(database: &Connection, needs: &Needs, now: Timestamp) -> rusqlite::Result<Loaded> {
    let claimed_hold = needs.claimed_hold.as_ref().map(|id| holds::find(database, id, now)).transpose()?.flatten();
    let held_session = claimed_hold.as_ref().and_then(|hold| hold.envelope["agent"]["session_id"].as_str());
    let rejections = needs.rejections_of.as_ref().map(|digest| holds::rejections(database, digest, now));
    let grants = needs.grants_of.as_ref().map(|(agent, ability)| grants::of(database, agent, ability, now));
    Ok(Loaded {
        now,
        is_frozen: needs.freeze && freeze::current(database)?.is_some(),
        account: account(database, held_session.unwrap_or(&needs.session), needs, now)?,
        claimed_hold,
        rejections: rejections.transpose()?.unwrap_or_default(),
        grants: grants.transpose()?.unwrap_or_default(),
    })
}

fn account(database: &Connection, session: &str, needs: &Needs, now: Timestamp) -> rusqlite::Result<Account> {
    if needs.totals.is_empty() {
        return Ok(Account::default());
    }
    charges::cut_to(database, session, now.as_millisecond() + needs.longest_charge_ms)?;
    Ok(Account {
        totals: charges::totals(database, session, needs.totals, now)?,
        extensions: extensions::of(database, session, now)?,
    })
}

fn write(database: &Connection, session: &str, writes: Writes, now: Timestamp) -> rusqlite::Result<()> {
    let Writes { charge, new_hold, changed_hold, released_hold, used_grant } = writes;
    if let Some(charge) = charge {
        charges::add(database, session, &charge)?;
    }
    if let Some(hold) = new_hold {
        holds::insert(database, hold)?;
    }
    if let Some(hold) = changed_hold {
        holds::update(database, &hold)?;
    }
    if let Some(id) = released_hold {
        holds::release(database, &id, now)?;
    }
    if let Some(id) = used_grant {
        grants::note_use(database, &id, now)?;
    }
    Ok(())
}
