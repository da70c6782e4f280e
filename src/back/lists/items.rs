//! Asks an upstream for its prompts, resources and templates.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::listing::{Item, LastListed, Listing};
use super::pages::Pages;
use crate::back::upstream::Upstream;
use crate::model::{Announcement, Client, Failure};
use crate::support::spawn::spawn;

/// One slow upstream holds up a merged list for no longer than this.
const LIST_PATIENCE: Duration = Duration::from_secs(10);
/// How long a merged list waits for an upstream that is coming straight back.
const RESTART_PATIENCE: Duration = Duration::from_secs(2);
/// The most resources, templates or prompts that are read from one upstream.
const MAX_ITEMS: usize = 100_000;

impl Upstream {
    pub(crate) fn offers(&self, listing: Listing) -> bool {
        self.info().is_some_and(|info| match listing {
            Listing::Prompts => info.capabilities.prompts.is_some(),
            Listing::Resources | Listing::Templates => info.capabilities.resources.is_some(),
        })
    }

    /// Asks now. `None` if it lacks the feature, is down or fails.
    pub(crate) async fn list(
        &self,
        listing: Listing,
        client: Option<&Arc<Client>>,
        limit: Duration,
    ) -> Option<Arc<[Item]>> {
        if !self.offers(listing) || !matches!(timeout(RESTART_PATIENCE, self.connection()).await, Ok(Ok(_))) {
            return None;
        }
        let limit = limit.min(LIST_PATIENCE);
        let page = async |params| self.relay(listing.method(), params, client, limit).await;
        let pages = Pages { upstream: &self.config.name, field: listing.field(), max_items: MAX_ITEMS };
        let items = timeout(limit, pages.read(page, move |item| listing.read(item))).await;
        let items = items.unwrap_or(Err(Failure::TimedOut(limit))).inspect_err(|failure| {
            tracing::warn!("upstream '{}' is left out of {}: {failure}", self.config.name, listing.method().as_str());
        });
        let mut known = self.listings.0.lock();
        let known = &mut known[listing as usize];
        known.current = true;
        known.items = items.ok()?.into_iter().flatten().collect();
        Some(known.items.clone())
    }

    /// Asks now, but after `due` makes do with what it last listed. Clients hear if its late answer differs.
    pub(crate) async fn list_by(
        self: &Arc<Self>,
        due: Instant,
        listing: Listing,
        client: &Arc<Client>,
        limit: Duration,
    ) -> Option<Arc<[Item]>> {
        let is_overdue = self.listings.0.lock()[listing as usize].is_overdue;
        if !is_overdue && let Ok(items) = timeout_at(due, self.list(listing, Some(client), limit)).await {
            return items;
        }
        let is_up = self.is_up();
        let known = &mut self.listings.0.lock()[listing as usize];
        let shown = is_up.then(|| known.items.clone());
        if !std::mem::replace(&mut known.is_overdue, true) {
            spawn(self.clone().catch_up(listing, shown.clone().unwrap_or_default(), limit));
        }
        shown
    }

    /// This is a request of our own, since the client's has been answered.
    async fn catch_up(self: Arc<Self>, listing: Listing, shown: Arc<[Item]>, limit: Duration) {
        let items = self.list(listing, None, limit).await;
        self.listings.0.lock()[listing as usize].is_overdue = false;
        if items.is_some_and(|items| items != shown) {
            self.audience.announce(&Announcement::Changed(listing.announced_as()));
        }
    }

    /// What it last listed, asking again only if that is known to be out of date.
    pub(crate) async fn known(&self, listing: Listing, limit: Duration) -> Arc<[Item]> {
        let LastListed { items, current, .. } = self.listings.0.lock()[listing as usize].clone();
        if current { items } else { self.list(listing, None, limit).await.unwrap_or(items) }
    }
}
