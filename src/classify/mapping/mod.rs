//! One `<system>.yaml`: the operator's statement of what each tool does.

mod amount;
mod axes;
mod entry;
mod languages;
mod pattern;
mod places;
#[cfg(test)]
mod tests;
mod when;

use std::sync::Arc;

use serde::{Deserialize, Deserializer};

pub(super) use self::entry::Inspection;
use self::entry::{FromArgument, MappingEntry};
use super::arguments::Arguments;
use super::class::Class;
use crate::support::scalars::{UniqueMap, written};

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with a `tools:` key")]
pub(crate) struct Mapping {
    pub version: Option<u32>,
    /// Only a starter has it.
    server: Option<serde::de::IgnoredAny>,
    #[serde(default, deserialize_with = "written")]
    pub extends: Option<String>,
    #[serde(default, deserialize_with = "even_if_empty")]
    tools: Option<UniqueMap<MappingEntry>>,
    magnitude: Option<FromArgument>,
    /// The mapping that `extends` names.
    #[serde(skip)]
    pub base: Option<Arc<Mapping>>,
    /// Its name, if it is a starter and not a file of the operator's.
    #[serde(skip)]
    pub built_in_as: Option<&'static str>,
}

impl Mapping {
    /// This mapping, then each one that it extends.
    fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |layer| layer.base.as_deref())
    }

    fn written_entries(&self) -> impl Iterator<Item = (&str, &MappingEntry)> {
        self.tools.iter().flat_map(|tools| &tools.0).map(|(name, entry)| (name.as_str(), entry))
    }

    /// Without those that are replaced.
    fn entries(&self) -> impl Iterator<Item = (&str, &MappingEntry)> {
        let mut seen = std::collections::HashSet::new();
        self.layers().flat_map(Self::written_entries).filter(move |(name, _)| seen.insert(*name))
    }

    /// A tool's entry, and the layer that it is written in.
    fn find(&self, tool: &str) -> Option<(&MappingEntry, &Self)> {
        self.layers().find_map(|layer| Some((layer.tools.as_ref()?.0.get(tool)?, layer)))
    }

    fn entry(&self, tool: &str) -> Option<&MappingEntry> {
        self.find(tool).map(|(entry, _)| entry)
    }

    pub(crate) fn says_nothing(&self) -> bool {
        self.tools.is_none() && self.extends.is_none()
    }

    /// The starter that this mapping is, or extends.
    pub(crate) fn starter(&self) -> Option<&'static str> {
        self.layers().find_map(|layer| layer.built_in_as)
    }

    pub(crate) fn has(&self, tool: &str) -> bool {
        self.find(tool).is_some()
    }

    /// Whether the operator wrote this tool's entry.
    pub(crate) fn has_own(&self, tool: &str) -> bool {
        self.find(tool).is_some_and(|(_, layer)| layer.built_in_as.is_none())
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = &str> {
        self.entries().map(|(name, _)| name)
    }

    pub(crate) fn observe_only_tools(&self) -> impl Iterator<Item = &str> {
        self.entries().filter(|(_, entry)| entry.guards().observe_only).map(|(name, _)| name)
    }

    pub(crate) fn stops(&self) -> impl Iterator<Item = &str> {
        self.entries().filter(|(_, entry)| entry.stop).map(|(name, _)| name)
    }

    pub(crate) fn is_stop(&self, tool: &str) -> bool {
        self.entry(tool).is_some_and(|entry| entry.stop)
    }

    pub(super) fn may_change_things(&self, tool: &str) -> Option<bool> {
        self.entry(tool).map(MappingEntry::may_change_things)
    }

    pub(crate) fn tools_with_sql(&self) -> impl Iterator<Item = &str> {
        self.entries().filter(|(_, entry)| entry.has_sql()).map(|(name, _)| name)
    }

    pub(crate) fn tools_without_externality(&self) -> impl Iterator<Item = &str> {
        self.written_entries().filter(|(_, entry)| entry.lacks_externality()).map(|(name, _)| name)
    }

    /// The arguments that this tool's own entry reads.
    pub(crate) fn arguments_of(&self, tool: &str) -> Vec<&str> {
        let all = self.entry(tool).into_iter().flat_map(MappingEntry::arguments);
        all.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    pub(crate) fn takes_a_line(&self, tool: &str) -> bool {
        self.entry(tool).is_some_and(MappingEntry::takes_a_line)
    }

    pub(super) fn programs_of(&self, tool: &str) -> impl Iterator<Item = &str> {
        self.entry(tool).into_iter().flat_map(MappingEntry::programs)
    }

    pub(super) fn usual_class(&self, tool: &str) -> Option<Class> {
        self.entry(tool).map(|entry| entry.usual_class(tool))
    }

    pub(super) fn classify(&self, tool: &str, arguments: Arguments<'_>, inspection: Inspection<'_>) -> Option<Class> {
        let (entry, layer) = self.find(tool)?;
        Some(entry.classify(tool, arguments, inspection, layer.magnitude.as_ref(), layer.server.is_some()))
    }
}

/// `tools:` with nothing under it is an empty map, and not a missing key.
fn even_if_empty<'de, D: Deserializer<'de>>(tools: D) -> Result<Option<UniqueMap<MappingEntry>>, D::Error> {
    Option::deserialize(tools).map(|tools| Some(tools.unwrap_or_default()))
}
