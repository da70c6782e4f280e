//! One upstream's part of the catalog.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::names::{needs_shortening, short_name};
use crate::back::member::Member;
use crate::classify::Classifier;
use crate::config::Filter;
use crate::config::pins::Pins;
use crate::model::{RoutedCall, ToolCall};
use crate::wire::Tool;

#[derive(Clone)]
pub(crate) struct CatalogEntry {
    /// The name that clients see.
    pub name: Arc<str>,
    /// The name before any shortening. It can be called too.
    pub full_name: Arc<str>,
    pub member: Member,
    pub classifier: Arc<Classifier>,
    /// As the upstream lists it.
    pub tool: Arc<Tool>,
    /// Its upstream is up, or expected back at once.
    pub offered: bool,
    /// Why nobody may see or call it.
    pub withheld: Option<String>,
}

impl CatalogEntry {
    pub(crate) fn admits(&self, filter: &Filter) -> bool {
        self.withheld.is_none() && filter.admits_any(&[&self.full_name, &self.name])
    }

    pub(crate) fn is_stop(&self) -> bool {
        self.member.is_stop(&self.tool.name)
    }

    /// A stop does not count.
    pub(crate) fn may_change_things(&self) -> bool {
        !self.is_stop() && self.classifier.may_change_things(&self.tool.name)
    }

    pub(crate) fn routed(&self, call: ToolCall) -> RoutedCall {
        RoutedCall {
            full_name: self.full_name.clone(),
            upstream: self.member.config.clone(),
            classifier: self.classifier.clone(),
            call: ToolCall { name: self.tool.name.clone(), ..call },
        }
    }

    pub(super) fn names(&self) -> [&Arc<str>; 2] {
        [&self.name, &self.full_name]
    }
}

/// What a section is built from.
#[derive(Clone)]
pub(in crate::back) struct Source {
    pub member: Member,
    pub tools: Arc<[Arc<Tool>]>,
    pub offered: bool,
}

impl Source {
    pub(in crate::back) fn of(member: &Member) -> Self {
        let status = member.upstream.status.borrow();
        Self { member: member.clone(), tools: status.tools.clone(), offered: !status.phase.is_down() }
    }

    pub(super) fn bytes(&self) -> usize {
        self.tools.iter().map(|tool| tool.len()).sum()
    }
}

pub(super) struct Section {
    pub source: Source,
    /// In the upstream's order. Withheld tools are included.
    pub entries: Vec<Arc<CatalogEntry>>,
    /// The tools that can be called, by short and by full name.
    pub by_name: HashMap<Arc<str>, Arc<CatalogEntry>>,
}

impl Section {
    pub(super) fn build(source: Source, pins: &Pins, max_tool_name: usize) -> Self {
        let Source { member, tools, offered } = &source;
        let classifier = Arc::new(Classifier::new(member.settings.clone(), tools));
        let full_names = Vec::from_iter(tools.iter().map(|tool| Arc::<str>::from(member.full_name(&tool.name))));
        let mut taken: HashSet<_> = full_names.iter().cloned().collect();
        let doubted_stop = doubted_stop(member, tools, pins);
        let entry = |(tool, full_name): (&Arc<Tool>, Arc<str>)| {
            let mut name = full_name.clone();
            if needs_shortening(&name, member.config.prefix, max_tool_name) {
                name = short_name(&name, max_tool_name, |candidate| taken.contains(candidate)).into();
                taken.insert(name.clone());
            }
            let for_the_stop = || {
                let is_a_change = !member.is_stop(&tool.name) && classifier.may_change_things(&tool.name);
                doubted_stop.as_ref().filter(|_| is_a_change).cloned()
            };
            let withheld = why_withheld(member, tool, &full_name, pins).or_else(for_the_stop);
            let (member, classifier, tool) = (member.clone(), classifier.clone(), tool.clone());
            Arc::new(CatalogEntry { name, full_name, member, classifier, tool, offered: *offered, withheld })
        };
        let entries = tools.iter().zip(full_names).map(entry).collect();
        Self::of(source, entries)
    }

    fn of(source: Source, entries: Vec<Arc<CatalogEntry>>) -> Self {
        let callable = entries.iter().filter(|entry| entry.withheld.is_none());
        let by_name = callable.flat_map(|entry| entry.names().map(|name| (name.clone(), entry.clone()))).collect();
        Self { source, entries, by_name }
    }

    pub(super) fn is_built_from(&self, source: &Source) -> bool {
        Arc::ptr_eq(&self.source.tools, &source.tools) && self.source.offered == source.offered
    }

    /// A copy in which the tools with these names cannot be called.
    pub(super) fn withholding(&self, is_contested: impl Fn(&str) -> bool) -> Self {
        let withhold = |entry: &Arc<CatalogEntry>| {
            if entry.withheld.is_some() || !entry.names().iter().any(|name| is_contested(name)) {
                return entry.clone();
            }
            let withheld = Some("its name collides with another upstream's".to_owned());
            Arc::new(CatalogEntry { withheld, ..CatalogEntry::clone(entry) })
        };
        Self::of(self.source.clone(), self.entries.iter().map(withhold).collect())
    }
}

fn why_withheld(member: &Member, tool: &Tool, full_name: &str, pins: &Pins) -> Option<String> {
    if !member.config.tools.admits_any(&[&tool.name, full_name]) {
        return Some("hidden by the tools filter".to_owned());
    }
    let difference = pins.withholds(&member.config.name, tool).filter(|_| !member.is_stop(&tool.name))?;
    tracing::warn!(
        "tool '{full_name}' is withheld: it is {difference} since it was pinned; review it with `reeflex-mcp pin --check`"
    );
    Some(format!("{difference} since it was pinned"))
}

/// A pin never withholds a stop. If one is no longer as it was pinned, this says why nothing may be set going.
fn doubted_stop(member: &Member, tools: &[Arc<Tool>], pins: &Pins) -> Option<String> {
    let (upstream, mapping) = (&member.config.name, member.settings.mapping.as_ref()?);
    let pinned = pins.upstreams.get(upstream).filter(|_| !tools.is_empty())?;
    let difference = |stop: &str| match tools.iter().find(|tool| tool.name == stop) {
        Some(tool) => pins.withholds(upstream, tool),
        None => pinned.contains_key(stop).then_some("gone"),
    };
    let (stop, difference) = mapping.stops().find_map(|stop| Some((stop, difference(stop)?)))?;
    let why = format!("the stop '{}' is {difference} since it was pinned", member.full_name(stop));
    tracing::warn!(
        "the tools of '{upstream}' that change things are withheld: {why}; review it with `reeflex-mcp pin --check`"
    );
    Some(why)
}
