//! The store in PostgreSQL, which cores on any number of machines share.
//!
//! A decision locks its own session, so decisions of different sessions run side by side. Each table's file only words
//! statements and reads their rows; the transactions that send them are here and in `deciding`.

mod accounts;
mod clock;
mod connection;
mod deciding;
mod freeze;
mod grants;
mod holds;
mod import;
mod migration;
mod pool;
mod query;
mod sweep;
mod tls;

use std::hash::{BuildHasher, RandomState};

use async_trait::async_trait;
use futures::FutureExt;
use jiff::Timestamp;
use tokio_postgres::Row;

use self::clock::Clock;
use self::connection::{begin, commit};
pub(super) use self::import::{BATCH, import};
use self::pool::{ANSWER_TIME, Pool};
use self::query::{Outcome, Query, durably};
use self::sweep::Sweeper;
use super::interface::{Decide, Opening, Resolve, Store};
use crate::config::DatabaseUrl;
use crate::decision::{Decision, Grant, Hold, HoldPage, HoldQuery};
use crate::local_core::decide::{Account, Charge, Dimension, Freeze, Needs};
use crate::support::error::Result;

const QUEUES: usize = 1024;

pub(super) struct Postgres {
    pool: Pool,
    clock: Clock,
    /// A session's decisions wait for each other here, so that a busy one takes one connection and not all of them.
    queues: Vec<tokio::sync::Mutex<()>>,
    hasher: RandomState,
    sweeper: Sweeper,
}

impl Postgres {
    /// A URL that cannot be read is a mistake in the config, and fails whatever `opening` says.
    pub(super) fn open(url: DatabaseUrl, opening: Opening) -> Result<Self> {
        let pool = Pool::start(url)?;
        pool.connect(opening)?;
        let queues = std::iter::repeat_with(Default::default).take(QUEUES).collect();
        Ok(Self { pool, clock: Clock::default(), queues, hasher: RandomState::new(), sweeper: Sweeper::default() })
    }

    async fn send<const N: usize>(&self, queries: [Query; N]) -> Outcome<[Vec<Row>; N]> {
        self.pool.run(move |database| database.send(queries).boxed()).await
    }
}

#[async_trait]
impl Store for Postgres {
    async fn decide(&self, needs: Needs, decide: Decide) -> Outcome<Decision> {
        let queue = &self.queues[self.hasher.hash_one(&needs.session) as usize % QUEUES];
        let (sweeper, clock) = (self.sweeper.clone(), self.clock.clone());
        let deciding = self.pool.run(move |database| {
            Box::pin(async move {
                sweeper.sweep_if_due(database).await?;
                deciding::decide(database, clock, needs, decide).await
            })
        });
        let in_turn = async {
            let _turn = queue.lock().await;
            deciding.await
        };
        let decided = tokio::time::timeout(ANSWER_TIME, in_turn).await;
        self.sweeper.catch_up(&self.pool);
        decided.map_err(|_| pool::late())?
    }

    async fn resolve(&self, id: String, resolve: Resolve) -> Outcome<Hold> {
        let (sweeper, clock) = (self.sweeper.clone(), self.clock.clone());
        let resolving = self.pool.run(move |database| {
            Box::pin(async move {
                sweeper.sweep_if_due(database).await?;
                deciding::resolve(database, clock, id, resolve).await
            })
        });
        resolving.await
    }

    async fn hold(&self, id: String) -> Outcome<Option<Hold>> {
        let [found, time] = self.send([holds::find(&id), Clock::query()]).await?;
        Ok(holds::read_all(&found, self.clock.read(&time)?)?.pop())
    }

    async fn holds(&self, query: HoldQuery) -> Outcome<HoldPage> {
        let [latest, rows] = holds::list(&query);
        let [latest, rows, time] = self.send([latest, rows, Clock::query()]).await?;
        holds::page(&query, &latest, &rows, self.clock.read(&time)?)
    }

    async fn freeze(&self) -> Outcome<Option<Freeze>> {
        let [found, time] = self.send([freeze::current(), Clock::query()]).await?;
        self.clock.read(&time)?;
        freeze::read(&found)
    }

    async fn set_freeze(&self, frozen: Option<Freeze>) -> Outcome<()> {
        self.send([begin(), durably(), freeze::set(frozen), commit()]).await.map(drop)
    }

    async fn charges(&self, session: String) -> Outcome<(Vec<Charge>, Vec<String>)> {
        let [charges, extensions] =
            self.send([accounts::live_charges(&session), accounts::of_unlocked(&[&session], &[])]).await?;
        let charges = charges.iter().map(accounts::read_charge).collect::<Outcome<_>>()?;
        Ok((charges, accounts::read(&extensions)?.extensions))
    }

    async fn recent_accounts(&self, limit: usize) -> Outcome<Vec<(String, Account)>> {
        let [sessions] = self.send([accounts::charged_last(limit)]).await?;
        let sessions = sessions.iter().map(|row| Ok(row.try_get(0)?)).collect::<Outcome<Vec<&str>>>()?;
        let [rows] = self.send([accounts::of_unlocked(&sessions, &Dimension::BUDGETED)]).await?;
        accounts::read_by_session(&rows)
    }

    async fn extend(&self, session: String, budget: String, seconds: u32) -> Outcome<()> {
        let [time] = self.send([Clock::query()]).await?;
        let now = self.clock.read(&time)?.as_second();
        let extension = accounts::extend(&session, &budget, now, now + i64::from(seconds));
        self.send([begin(), durably(), extension, holds::release_for_budgets(&session), commit()]).await.map(drop)
    }

    async fn grants(&self) -> Outcome<Vec<Grant>> {
        let [rows] = self.send([grants::all()]).await?;
        grants::read_all(&rows)
    }

    async fn revoke(&self, id: String) -> Outcome<Option<Grant>> {
        let [_, _, removed, _] = self.send([begin(), durably(), grants::remove(&id), commit()]).await?;
        Ok(grants::read_all(&removed)?.pop())
    }

    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn spans_machines(&self) -> bool {
        true
    }
}
