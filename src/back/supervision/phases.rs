//! Moves an upstream from one phase to the next, and tells the log and the clients.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::time::Instant;

use super::supervisor::{Serves, Supervisor};
use crate::back::upstream::status::Phase;
use crate::config::UpstreamConfig;
use crate::model::{Announcement, List};
use crate::wire::Tool;

impl Supervisor {
    pub(super) fn report_connected(&self, tools: usize) {
        let UpstreamConfig { name, target, .. } = &*self.upstream.config;
        let whom = match self.serves {
            Serves::Everyone => "",
            Serves::ModernClients => " for modern clients",
            Serves::OneCaller => " for one caller",
        };
        tracing::info!(
            "upstream '{name}' connected{whom} ({tools} tool(s), target={}/{})",
            target.system,
            target.environment
        );
    }

    pub(super) fn report_down(&self, reason: String) {
        let is_news = !matches!(&self.upstream.status.borrow().phase, Phase::Down(known) if is_alike(known, &reason));
        if is_news {
            tracing::warn!("upstream '{}' unreachable: {reason}", self.upstream.config.name);
        }
        self.enter(Phase::Down(reason), None);
    }

    /// Not a warning, which `login` and `tools` would print beside their own words.
    pub(super) fn report_signed_out(&self, advice: String) {
        if self.upstream.awaited_sign_in().as_ref() != Some(&advice) {
            tracing::info!("upstream '{}' is not connected: {advice}", self.upstream.config.name);
        }
        self.upstream.retire_twin();
        self.enter(Phase::SignedOut(advice), None);
    }

    /// Changes phase, and tells clients if that changes what they can list.
    pub(super) fn enter(&self, phase: Phase, tools: Option<Vec<Arc<Tool>>>) {
        let is_offered = |phase: &Phase| matches!(phase, Phase::Up(_) | Phase::Reconnecting);
        let mut lists_changed = false;
        self.upstream.status.send_modify(|status| {
            lists_changed = tools.is_some() || is_offered(&status.phase) != is_offered(&phase);
            if let (Phase::Up(connection), Some(tools)) = (&phase, tools) {
                (status.info, status.tools, status.listed_at) =
                    (Some(connection.info.clone()), tools.into(), Instant::now());
            }
            status.phase = phase;
            self.shared.generation.fetch_add(u64::from(lists_changed), Ordering::Release);
        });
        if let Some(info) = self.upstream.info().filter(|_| lists_changed) {
            let offers = &info.capabilities;
            let lists = [
                (List::Tools, true),
                (List::Prompts, offers.prompts.is_some()),
                (List::Resources, offers.resources.is_some()),
            ];
            for (list, _) in lists.into_iter().filter(|(_, is_offered)| *is_offered) {
                self.upstream.audience.announce(&Announcement::Changed(list));
            }
        }
    }
}

/// A server's refusal may hold a time or a request id, which differs at each attempt.
fn is_alike(one: &str, other: &str) -> bool {
    let has_no_digit = |word: &&str| !word.contains(|each: char| each.is_ascii_digit());
    one.split([' ', '"']).filter(has_no_digit).eq(other.split([' ', '"']).filter(has_no_digit))
}
