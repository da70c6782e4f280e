//! When a reload replaces a child, the old one ends before the new one starts, since it may hold a lock or a port.

use std::sync::Arc;

use tokio::time::{Instant, timeout_at};

use crate::back::connection::Connection;
use crate::back::member::Member;
use crate::back::upstream::status::START_PATIENCE;
use crate::back::upstream::{Predecessor, Upstream};
use crate::config::{Endpoint, UpstreamConfig};

impl Member {
    /// For a member that a reload ends. The same server may come back under another name.
    pub(in crate::back) fn as_predecessor_of(&self, new: &UpstreamConfig) -> Option<Predecessor> {
        let (Endpoint::Child(old_child), Endpoint::Child(new_child)) = (&self.config.endpoint, &new.endpoint) else {
            return None;
        };
        let has_same_name = self.config.name == new.name;
        (has_same_name || old_child.command == new_child.command).then(|| Predecessor {
            upstream: self.upstream.clone(),
            // Progress can keep a call going for ever, so the wait has a bound.
            awaited_until: Instant::now() + self.config.call_timeout + START_PATIENCE,
            // One program with other variables may drive another robot.
            takes_stops: (has_same_name || old_child == new_child) && self.stops.is_some(),
        })
    }
}

impl Upstream {
    /// Before it is started. Calls wait for it for as much longer as its predecessors may take.
    pub(super) fn follow(&self, predecessors: Vec<Predecessor>) {
        self.status.send_modify(|status| {
            for old in &predecessors {
                status.awaited_until = status.awaited_until.max(old.awaited_until + START_PATIENCE);
                if old.takes_stops {
                    status.tools = old.upstream.tools();
                }
            }
        });
        *self.predecessors.lock() = predecessors;
    }

    pub(super) async fn outwait_predecessors(&self) {
        let predecessors = self.predecessors.lock().clone();
        if !predecessors.is_empty() {
            tracing::info!("upstream '{}' starts once the child that it replaces has ended", self.config.name);
        }
        for old in predecessors {
            let _ = timeout_at(old.awaited_until, old.upstream.ended.cancelled()).await;
        }
        self.predecessors.lock().clear();
    }

    /// Its own, or that of the child which it waits to replace: that is the one whose work a stop must end.
    pub(in crate::back) fn connection_for_a_stop(&self) -> Option<Arc<Connection>> {
        self.current().ok().or_else(|| {
            let predecessors = self.predecessors.lock();
            let mut theirs = predecessors.iter().filter(|old| old.takes_stops);
            // One that is not busy is already being closed.
            theirs.find_map(|old| old.upstream.connection_for_a_stop().filter(|connection| connection.is_busy()))
        })
    }
}
