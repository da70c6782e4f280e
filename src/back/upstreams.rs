//! The upstreams of one version of the config.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::future::join_all;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout_at};

use super::catalog::{Catalog, Source};
use super::member::Member;
use super::stops::brake::PlaceInOrder;
use super::stops::names::Stops;
use super::supervision::supervisor::Supervision;
use super::upstream::Upstream;
use crate::config::mappings::Mappings;
use crate::config::pins::Pins;
use crate::config::{Config, Filter, UpstreamConfig};
use crate::decision::Agent;
use crate::model::ToolCall;
use crate::support::{limits, platform};

/// How long a list waits for a busy upstream, before it makes do with what it last said.
const REFRESH_PATIENCE: Duration = Duration::from_secs(2);
/// How long a list waits for optional upstreams in all. Some clients give up on a list after five seconds.
const OPTIONAL_PATIENCE: Duration = Duration::from_millis(2500);

/// A child's three pipes, and the handle by which its end is awaited.
const DESCRIPTORS_OF_A_CHILD: usize = 4;
/// A connection to core and one to an upstream for each call in flight, and some for files.
const OTHER_DESCRIPTORS: usize = 2 * limits::CALLS_IN_FLIGHT + 256;

/// With the generation that it was built from, unless it was built for other connections.
type CachedCatalog = (Option<u64>, Arc<Catalog>);

pub(crate) struct Upstreams {
    pub members: Vec<Member>,
    pins: Arc<Pins>,
    max_tool_name: usize,
    pub(super) supervision: Arc<Supervision>,
    catalog: Mutex<Option<CachedCatalog>>,
    pub(super) views: Views,
}

/// The same upstreams with other connections. Each is kept for its catalog, for as long as those stay the same.
#[derive(Default)]
pub(super) struct Views {
    pub of_callers: parking_lot::Mutex<HashMap<Option<Agent>, Arc<Upstreams>>>,
    pub modern: parking_lot::Mutex<Option<Arc<Upstreams>>>,
}

impl Upstreams {
    /// Starts connecting, in parallel. Connections of `earlier` whose settings are unchanged are kept.
    pub(crate) fn start(
        config: &Config,
        mappings: &Mappings,
        pins: Pins,
        supervision: &Arc<Supervision>,
        earlier: Option<&Self>,
    ) -> Self {
        platform::raise_descriptor_limit(OTHER_DESCRIPTORS + DESCRIPTORS_OF_A_CHILD * config.upstreams.len());
        let (file, max_tool_name) = (config.path.as_deref(), config.max_tool_name);
        let old_members = || earlier.into_iter().flat_map(|earlier| &earlier.members);
        let ending =
            Vec::from_iter(old_members().filter(|old| !config.upstreams.iter().any(|new| old.upstream.serves(new))));
        let member = |config: &Arc<UpstreamConfig>| {
            let kept = old_members().find(|old| old.upstream.serves(config));
            let is_pinned = pins.upstreams.contains_key(&config.name);
            let replaced = || ending.iter().filter_map(|old| old.as_predecessor_of(config)).collect();
            let start = || supervision.supervise(config, is_pinned, replaced());
            let upstream = kept.map_or_else(start, |old| old.upstream.clone());
            upstream.is_pinned.store(is_pinned, Ordering::Relaxed);
            upstream.reconsider_greeting();
            let destination = config.describe_destination(file).map(Arc::from);
            let callers = kept.map(|old| old.callers.clone()).unwrap_or_default();
            let settings = mappings.settings_for(config);
            let old_stops = earlier.and_then(|earlier| earlier.named(&config.name)?.stops.as_deref());
            let stops = settings.mapping.as_ref().and_then(|it| Stops::of(config, it, max_tool_name, old_stops));
            Member { config: config.clone(), upstream, settings, callers, stops, destination }
        };
        Self {
            members: config.upstreams.iter().map(member).collect(),
            pins: Arc::new(pins),
            max_tool_name,
            supervision: supervision.clone(),
            catalog: Mutex::default(),
            views: Views::default(),
        }
    }

    /// For when the audience has a new declaration.
    pub(crate) fn reconsider_greetings(&self) {
        self.members.iter().for_each(|member| member.upstream.reconsider_greeting());
    }

    /// The same with other connections. Its catalog starts from this one's, and so shares what has not changed.
    pub(super) fn with_connections(&self, upstreams: Vec<Arc<Upstream>>) -> Arc<Self> {
        let members =
            self.members.iter().zip(upstreams).map(|(member, upstream)| Member { upstream, ..member.clone() });
        let earlier = self.catalog.try_lock().ok().and_then(|cached| Some((None, cached.as_ref()?.1.clone())));
        Arc::new(Self {
            members: members.collect(),
            pins: self.pins.clone(),
            max_tool_name: self.max_tool_name,
            supervision: self.supervision.clone(),
            catalog: Mutex::new(earlier),
            views: Views::default(),
        })
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.config.name == name)
    }

    pub(crate) fn has_stops(&self) -> bool {
        self.stops().next().is_some()
    }

    /// Whether `name` is that of a stop which a caller with this filter may call.
    pub(crate) fn is_stop(&self, name: &str, filter: &Filter) -> bool {
        self.stops().any(|stops| stops.include(name, filter))
    }

    /// If the call is a stop, cancels the changes before it, even if its upstream turns out to be down.
    pub(crate) fn apply_if_stop(&self, call: &ToolCall, filter: &Filter) -> Option<PlaceInOrder> {
        Some(self.stops().find(|stops| stops.include(&call.name, filter))?.brake.apply(call.arrival))
    }

    fn stops(&self) -> impl Iterator<Item = &Stops> {
        self.members.iter().filter_map(|member| member.stops.as_deref())
    }

    /// The members whose connection `other` does not share.
    pub(crate) fn not_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Member> {
        self.members
            .iter()
            .filter(|ours| !other.members.iter().any(|theirs| Arc::ptr_eq(&ours.upstream, &theirs.upstream)))
    }

    /// Only a modern upstream answers `input_required`, and one that has not connected yet may be one.
    pub(crate) fn may_ask_for_input(&self) -> bool {
        let is_legacy =
            |upstream: &Upstream| upstream.info().is_some_and(|info| info.protocol_version.has_initialize());
        self.members.iter().any(|member| member.config.per_caller.is_some() || !is_legacy(&member.upstream))
    }

    pub(crate) async fn catalog(&self) -> Arc<Catalog> {
        let mut cached = self.catalog.lock().await;
        let generation = Some(self.supervision.generation());
        let earlier = match &*cached {
            Some((built_from, catalog)) if *built_from == generation => return catalog.clone(),
            Some((_, catalog)) => catalog.clone(),
            None => Arc::default(),
        };

        let catalog =
            earlier.updated(self.members.iter().map(Source::of).collect(), self.pins.clone(), self.max_tool_name);
        cached.insert((generation, Arc::new(catalog.await))).1.clone()
    }

    /// Waits, for a while, until each of `members` has connected or failed once.
    pub(crate) async fn settle<'a>(&self, members: impl Iterator<Item = &'a Member>) {
        for Member { upstream, .. } in members.filter(|member| member.upstream.is_starting()).collect::<Vec<_>>() {
            let awaited_until = upstream.status.borrow().awaited_until;
            let _ = timeout_at(awaited_until, upstream.started()).await;
        }
    }

    /// The catalog, with every change that `members` have announced so far.
    pub(super) async fn catalog_after<'a>(&self, members: impl Iterator<Item = &'a Member> + Clone) -> Arc<Catalog> {
        self.settle(members.clone()).await;
        self.refreshed_catalog(members, None).await
    }

    async fn refreshed_catalog<'a>(
        &self,
        members: impl Iterator<Item = &'a Member>,
        optional_due: Option<Instant>,
    ) -> Arc<Catalog> {
        let refreshed = |member: &'a Member| {
            let (refreshed, due) = (member.upstream.refreshed()?, Instant::now() + REFRESH_PATIENCE);
            let sooner = optional_due.filter(|sooner| !member.config.required && *sooner < due);
            Some(timeout_at(sooner.unwrap_or(due), refreshed))
        };
        join_all(members.filter_map(refreshed)).await;
        self.catalog().await
    }

    /// Waits for the upstreams that are starting. Returns the time after which the list does without optional ones.
    pub(crate) async fn settle_for_a_list(&self) -> Instant {
        let due = Instant::now() + OPTIONAL_PATIENCE;
        let _ = timeout_at(due, self.settle(self.members.iter())).await;
        self.settle(self.members.iter().filter(|member| member.config.required)).await;
        due
    }

    /// The catalog to answer `tools/list` from.
    pub(crate) async fn fresh_catalog(&self) -> Arc<Catalog> {
        self.members.iter().for_each(|member| member.upstream.poll_tools());
        let optional_due = self.settle_for_a_list().await;
        self.refreshed_catalog(self.members.iter(), Some(optional_due)).await
    }
}
