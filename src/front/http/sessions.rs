//! The HTTP sessions of legacy clients: whose they are, how many, and for how long.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::front::session::Session;
use crate::model::Caller;
use crate::support::limits;
use crate::support::secret::random_hex;
use crate::support::shares::{Exhausted, Share, Shares};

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

pub(super) struct Sessions<T = Session> {
    table: Mutex<HashMap<String, Tenancy<T>>>,
    shares: Shares,
    /// Only while there are sessions, so that an idle gateway sleeps. It changes under the lock of `table`.
    is_swept: AtomicBool,
}

impl<T: SessionState> Sessions<T> {
    pub(super) fn new() -> Arc<Self> {
        Arc::new(Self { table: Mutex::default(), shares: Shares::new(limits::HTTP_SESSIONS), is_swept: false.into() })
    }

    /// Returns its id.
    pub(super) fn add(self: &Arc<Self>, session: Arc<T>, owner: &Caller) -> Result<String, Exhausted> {
        let (_share, id) = (self.shares.take(owner.shareholder(), 1)?, random_hex());
        let tenancy = Tenancy { session, owner: owner.agent.id.clone(), used_at: Instant::now(), _share };
        let mut table = self.table.lock();
        table.insert(id.clone(), tenancy);
        if !self.is_swept.swap(true, Ordering::Relaxed) {
            tokio::spawn(sweep(Arc::downgrade(self)));
        }
        Ok(id)
    }

    pub(super) fn find(&self, id: &str, caller: &Caller) -> Option<Arc<T>> {
        let mut table = self.table.lock();
        let tenancy = table.get_mut(id).filter(|tenancy| tenancy.owner == caller.agent.id)?;
        tenancy.used_at = Instant::now();
        Some(tenancy.session.clone())
    }

    pub(super) fn end(&self, id: &str) {
        let ended = self.table.lock().remove(id);
        ended.inspect(|tenancy| tenancy.session.evict());
    }
}

async fn sweep<T: SessionState>(sessions: Weak<Sessions<T>>) {
    loop {
        tokio::time::sleep(SWEEP_INTERVAL).await;
        let Some(sessions) = sessions.upgrade() else { return };
        let is_abandoned = |_: &String, tenancy: &mut Tenancy<T>| {
            if tenancy.session.is_in_use() {
                tenancy.used_at = Instant::now();
            }
            tenancy.used_at.elapsed() >= limits::SESSION_IDLE
        };
        let mut table = sessions.table.lock();
        table.extract_if(is_abandoned).for_each(|(_, tenancy)| tenancy.session.evict());
        if table.is_empty() {
            return sessions.is_swept.store(false, Ordering::Relaxed);
        }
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
        let exists = |id| sessions.table.lock().contains_key(id);
        tokio::time::sleep(limits::SESSION_IDLE - SWEEP_INTERVAL).await;
        assert!(exists(&abandoned));
        tokio::time::sleep(3 * SWEEP_INTERVAL).await;
        assert!(!exists(&abandoned) && exists(&listening));
    }
}
