//! Chooses an upstream's greeting, and has it connect again when a client turns out to need another.

use std::sync::atomic::Ordering;

use tokio::time::Instant;

use crate::back::connection::greeting::Greeting;
use crate::back::upstream::Upstream;
use crate::back::upstream::status::{Phase, START_PATIENCE};
use crate::config::Protocol;

impl Upstream {
    pub(super) fn greeting(&self) -> Greeting {
        let has_a_choice =
            self.transport.is_process() && self.config.protocol == Protocol::Auto && self.per_caller().is_none();
        Greeting::new(&self.audience, has_a_choice, self.is_pinned.load(Ordering::Relaxed))
    }

    /// Returns when the client of a stdio gateway has turned out to have other capabilities than were assumed.
    pub(super) async fn capabilities_changed(&self) {
        let (mut declared, assumed) = (self.audience.declared.subscribe(), self.greeting().capabilities());
        while declared.changed().await.is_ok() && self.greeting().capabilities() == assumed {}
    }

    /// Has it start again, if it would now be greeted in another way.
    pub(in crate::back) fn reconsider_greeting(&self) {
        let wanted = self.greeting();
        self.status.send_if_modified(|status| {
            let is_outdated = matches!(&status.phase, Phase::Up(connection) if !connection.suits(&wanted));
            // It was up, so a slow start is no reason to turn a request away.
            let awaited_until = Instant::now() + START_PATIENCE.max(2 * self.config.connect_timeout);
            is_outdated.then(|| (status.phase, status.awaited_until) = (Phase::Starting, awaited_until)).is_some()
        });
    }
}
