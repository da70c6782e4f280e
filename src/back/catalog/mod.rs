//! The merged tool list at one moment, and the table that routes each name.
//!
//! Each upstream has a section of its own, and only the sections of those that have changed are built again.

pub(super) mod names;
mod section;

use std::sync::Arc;

use indexmap::IndexSet;

pub(crate) use self::section::CatalogEntry;
use self::section::Section;
pub(super) use self::section::Source;
use crate::config::pins::Pins;
use crate::support::offload::Effort;

#[derive(Default)]
pub(crate) struct Catalog {
    /// In the order of the config, before any collision is taken into account.
    claimed: Vec<Arc<Section>>,
    /// The same, with the contested names withheld.
    sections: Vec<Arc<Section>>,
    /// Names that two upstreams both claim. Neither gets them, so that one cannot take over the other's tool.
    contested: IndexSet<Arc<str>>,
    /// A sentence about each contested name.
    pub collisions: Vec<String>,
}

impl Catalog {
    /// The catalog that follows this one. `sources` has the same upstreams, in the same order, each time.
    pub(super) async fn updated(self: Arc<Self>, sources: Vec<Source>, pins: Arc<Pins>, max_tool_name: usize) -> Self {
        let changed = sources.iter().enumerate().filter(|(at, source)| self.kept(*at, source).is_none());
        let effort = Effort::walking(changed.map(|(_, source)| source.bytes()).sum());
        effort.spend(move || self.build(sources, &pins, max_tool_name)).await
    }

    fn kept(&self, at: usize, source: &Source) -> Option<&Arc<Section>> {
        self.claimed.get(at).filter(|section| section.is_built_from(source))
    }

    fn build(&self, sources: Vec<Source>, pins: &Pins, max_tool_name: usize) -> Self {
        let section = |(at, source)| match self.kept(at, &source) {
            Some(kept) => kept.clone(),
            None => Arc::new(Section::build(source, pins, max_tool_name)),
        };
        let claimed: Vec<_> = sources.into_iter().enumerate().map(section).collect();
        let is_new = |at: usize| self.kept(at, &claimed[at].source).is_none();
        let claimants = |name: &str| {
            let claiming = claimed.iter().filter(|section| section.by_name.contains_key(name));
            Vec::from_iter(claiming.map(|section| section.source.member.config.name.as_str()))
        };
        // Any other name had one claimant before, and has no new one.
        let new_entries =
            (0..claimed.len()).filter(|at| claimed.len() > 1 && is_new(*at)).flat_map(|at| &claimed[at].entries);
        let candidates = self.contested.iter().chain(new_entries.flat_map(|entry| entry.names()));
        let contested: IndexSet<_> = candidates.filter(|name| claimants(name).len() > 1).cloned().collect();
        let describe = |name: &Arc<str>| {
            let owners = claimants(name).join("' and '");
            let collision = format!("tool name collision: '{name}' is offered by upstreams '{owners}'");
            if !self.contested.contains(name) {
                tracing::error!("{collision}, so it is withheld");
            }
            collision
        };
        let shown = |(at, section): (usize, &Arc<Section>)| {
            if !contested.iter().any(|name| section.by_name.contains_key(name)) {
                section.clone()
            } else if !is_new(at) && contested == self.contested {
                self.sections[at].clone()
            } else {
                Arc::new(section.withholding(|name| contested.contains(name)))
            }
        };
        let (collisions, sections) =
            (contested.iter().map(describe).collect(), claimed.iter().enumerate().map(shown).collect());
        Self { claimed, sections, contested, collisions }
    }

    /// In the order of the config, then of each upstream's list. Withheld tools are included.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &CatalogEntry> + Clone {
        self.sections.iter().flat_map(|section| &section.entries).map(Arc::as_ref)
    }

    /// The callable tool with this short or full name.
    pub(crate) fn find(&self, name: &str) -> Option<&Arc<CatalogEntry>> {
        self.sections.iter().find_map(|section| section.by_name.get(name))
    }
}
