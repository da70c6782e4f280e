//! Logs what looks wrong with the upstreams of a config that has just come into force.

use std::sync::Arc;

use crate::back::Upstreams;
use crate::config::Config;
use crate::support::spawn::spawn;

pub(super) fn log_exemptions(upstreams: &Upstreams) {
    for member in &upstreams.members {
        for tool in member.settings.mapping.iter().flat_map(|mapping| mapping.observe_only_tools()) {
            let key = if member.is_stop(tool) { "stop: true" } else { "mode: observe" };
            tracing::warn!(
                "tool '{}' is exempt from enforcement: its mapping says `{key}`, so it is recorded but never blocked",
                member.full_name(tool)
            );
        }
    }
}

/// Each as soon as its upstream has listed its tools, which for an optional one may be after the gateway has started.
pub(super) fn log_misfits(upstreams: &Arc<Upstreams>, config: &Config) {
    let clients = Arc::new(config.clients.clone());
    for member in upstreams.members.iter().cloned() {
        // Weak, because the upstream may come up only after a reload, or never.
        let (upstreams, clients) = (Arc::downgrade(upstreams), clients.clone());
        spawn(async move {
            member.upstream.first_listed().await;
            let Some(upstreams) = upstreams.upgrade() else { return };
            if let Some(misfit) = member.misfit() {
                tracing::warn!("{}; {}", misfit.message, misfit.hint);
            }
            for fault in member.lost_stops(&*upstreams.catalog().await, &clients) {
                tracing::warn!("{fault}; {}", fault.hint().unwrap_or_default());
            }
        });
    }
}
