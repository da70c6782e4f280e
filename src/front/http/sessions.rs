//! The HTTP sessions of legacy clients: whose they are, how many, and for how long.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::front::session::Session;
use crate::model::Caller;
use crate::support::limits;
use crate::support::secret::random_hex;
use crate::support::shares::{Exhausted, Share, Shares};
use crate::support::sweeper::Sweeper;

const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

/// What the table needs of a session.
pub(super) trait SessionState: Send + Sync + 'static {
    /// Whether it has a stream or a request open.
    fn is_in_use(&self) -> bool;
    fn evict(&self);
}

impl SessionState for Session {
    fn is_in_use(&self) -> bool {
        self.announcer.has_stream() || !self.in_flight.is_empty()
    }

    fn evict(&self) {
        self.close();
    }
}

struct Tenancy<T> {
    session: Arc<T>,
    /// The id of the agent that opened it.
    owner: String,
    used_at: Instant,
    _share: Share,
}

struct Table<T> {
    by_id: HashMap<String, Tenancy<T>>,
    sweeper: Sweeper,
}

pub(super) struct Sessions<T = Session> {
    table: Mutex<Table<T>>,
    shares: Shares,
}

impl<T: SessionState> Sessions<T> {
    pub(super) fn new() -> Arc<Self> {
        let table = Table { by_id: HashMap::default(), sweeper: Sweeper::default() };
        Arc::new(Self { table: table.into(), shares: Shares::new(limits::HTTP_SESSIONS) })
    }

    /// Returns its id.
    pub(super) fn add(self: &Arc<Self>, session: Arc<T>, owner: &Caller) -> Result<String, Exhausted> {
        let (_share, id) = (self.shares.take(owner.shareholder(), 1)?, random_hex());
        let tenancy = Tenancy { session, owner: owner.agent.id.clone(), used_at: Instant::now(), _share };
        let mut table = self.table.lock();
        table.by_id.insert(id.clone(), tenancy);
        table.sweeper.start(self, Self::evict_the_abandoned);
        Ok(id)
    }

    pub(super) fn find(&self, id: &str, caller: &Caller) -> Option<Arc<T>> {
        let mut table = self.table.lock();
        let tenancy = table.by_id.get_mut(id).filter(|tenancy| tenancy.owner == caller.agent.id)?;
        tenancy.used_at = Instant::now();
        Some(tenancy.session.clone())
    }

    pub(super) fn end(&self, id: &str) {
        let ended = self.table.lock().by_id.remove(id);
        ended.inspect(|tenancy| tenancy.session.evict());
    }

    /// Returns when to look again.
    fn evict_the_abandoned(&self) -> Option<Instant> {
        let is_abandoned = |_: &String, tenancy: &mut Tenancy<T>| {
            if tenancy.session.is_in_use() {
                tenancy.used_at = Instant::now();
            }
            tenancy.used_at.elapsed() >= limits::SESSION_IDLE
        };
        let Table { by_id, sweeper } = &mut *self.table.lock();
        by_id.extract_if(is_abandoned).for_each(|(_, tenancy)| tenancy.session.evict());
        sweeper.again_at((!by_id.is_empty()).then(|| Instant::now() + SWEEP_INTERVAL))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl SessionState for bool {
        fn is_in_use(&self) -> bool {
            *self
        }

        fn evict(&self) {}
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_session_with_nothing_open_ends_when_idle() {
        let agent = crate::decision::Agent { id: "a".into(), on_behalf_of: None, session_id: "a".into() };
        let (sessions, owner) = (Sessions::new(), Caller::new(agent, Default::default()));
        let [abandoned, listening] = [false, true].map(|is_in_use| sessions.add(is_in_use.into(), &owner).unwrap());
        let exists = |id| sessions.table.lock().by_id.contains_key(id);
        tokio::time::sleep(limits::SESSION_IDLE - SWEEP_INTERVAL).await;
        assert!(exists(&abandoned));
        tokio::time::sleep(3 * SWEEP_INTERVAL).await;
        assert!(!exists(&abandoned) && exists(&listening));
    }
}
