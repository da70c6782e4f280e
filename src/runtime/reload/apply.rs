//! Puts a new version of the config in force, and reports what that has changed.

use std::sync::Arc;

use futures::future::join_all;

use super::loaded::Wanted;
use crate::back::Member;
use crate::config::Config;
use crate::model::{Announcement, List};
use crate::runtime::{Runtime, Snapshot};
use crate::support::error::{Context, Error, Result};

/// What a reload changed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Reloaded {
    /// Upstreams that have connected: new ones, and those whose connection settings changed.
    pub added: Vec<String>,
    /// Upstreams that are no longer in the config.
    pub removed: Vec<String>,
    /// Upstreams that could not connect, with the reason. They stay in the config, and are tried again in the background.
    pub failed: Vec<(String, String)>,
    /// One sentence for each protection that it has removed, or may have.
    pub weakened: Vec<String>,
}

impl Runtime {
    /// Applies the config file as it now is. If it is bad, the running config stays in force.
    pub(crate) async fn reload(&self) -> Result<Reloaded> {
        self.reload_to(None).await
    }

    /// The same, or with `given`, that config in the place of the running one.
    pub(crate) async fn reload_to(&self, given: Option<Config>) -> Result<Reloaded> {
        let reloading = self.reloading.lock().await;
        let old = self.snapshot();
        old.reopen_audit_file();
        let (new, weakened) = self
            .next_snapshot(&old, given)
            .await
            .inspect_err(|error| tracing::error!("reload failed, so the running config stays in force: {error}"))?;
        weakened.iter().for_each(|change| tracing::warn!("this reload weakens the gateway: {change}"));
        self.snapshot.send_replace(new.clone());
        if let Some(presence) = self.presence.get() {
            presence.set_config(&new.config);
        }
        drop(reloading);
        let mut report = Reloaded { weakened, ..Reloaded::default() };
        for gone in old.upstreams.not_in(&new.upstreams) {
            gone.upstream.retire();
            let is_replaced = new.config.upstreams.iter().any(|kept| kept.name == gone.config.name);
            report.removed.extend((!is_replaced).then(|| gone.config.name.clone()));
        }
        let start = async |member: &Member| (member.config.name.clone(), member.upstream.started().await);
        for (name, outcome) in join_all(new.upstreams.not_in(&old.upstreams).map(start)).await {
            match outcome {
                Ok(()) => report.added.push(name),
                Err(reason) => report.failed.push((name, reason)),
            }
        }
        let is_filtered = old.config.filters_more_than_tools() || new.config.filters_more_than_tools();
        let lists = if report.removed.is_empty() && !is_filtered { &[List::Tools][..] } else { &List::ALL };
        lists.iter().for_each(|list| self.audience().announce(&Announcement::Changed(*list)));
        tracing::info!(
            "reloaded: mode={} upstreams={} (mode set by {})",
            new.config.mode,
            new.upstream_names(),
            new.config.mode_source
        );
        Ok(report)
    }

    /// With the protections of `old` that it lacks.
    async fn next_snapshot(&self, old: &Arc<Snapshot>, given: Option<Config>) -> Result<(Arc<Snapshot>, Vec<String>)> {
        let wanted = given.map_or_else(|| Wanted::again(&old.config), |config| Ok(Wanted::Given(Box::new(config))))?;
        let running = old.clone();
        let reading = tokio::task::spawn_blocking(move || wanted.read(&running.config, &running.basis));
        let (loaded, weakened) = reading.await.context("the reload was interrupted")??;
        // Nothing would stop the upstreams that it started.
        if self.closing.is_cancelled() {
            return Err(Error::new("the gateway is shutting down"));
        }
        Ok((Arc::new(Snapshot::build(loaded, &self.foundation, Some(old)).await?), weakened))
    }
}
