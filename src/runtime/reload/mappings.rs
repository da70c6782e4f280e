//! What a reload takes away in an upstream's mapping. No order ranks two entries, so each one that changed is named.

use std::collections::BTreeSet;

use serde_yaml::Value;

use crate::classify::Mapping;
use crate::config::mappings::Mappings;
use crate::config::yaml;
use crate::decision::canonical::sha256;

/// The tools whose entries in the operator's own files differ between two loads.
pub(super) struct EditedTools(BTreeSet<String>);

impl EditedTools {
    pub(super) fn between(old: &Mappings, new: &Mappings) -> Self {
        let systems = BTreeSet::from_iter(old.files().keys().chain(new.files().keys()));
        let mut edited = BTreeSet::new();
        for system in systems.into_iter().filter(|system| old.written(system) != new.written(system)) {
            edited
                .extend(entries(old, system).symmetric_difference(&entries(new, system)).map(|(tool, _)| tool.clone()));
        }
        Self(edited)
    }

    /// `before` is an upstream's mapping from the old load, and `after` from the new one.
    pub(super) fn weakened(&self, before: Option<&Mapping>, after: Option<&Mapping>) -> Vec<String> {
        let tools = || before.into_iter().flat_map(Mapping::tools);
        let unmapped = tools().filter(|tool| !after.is_some_and(|after| after.has(tool)));
        let is_changed = |tool: &&str| match before.zip(after).filter(|(_, after)| after.has(tool)) {
            None => false,
            Some((before, after)) => match (before.has_own(tool), after.has_own(tool)) {
                (true, true) => self.0.contains(*tool),
                (false, false) => before.starter() != after.starter(),
                _ => true,
            },
        };
        let was_exempt = BTreeSet::from_iter(before.into_iter().flat_map(Mapping::observe_only_tools));
        let exempt = after.into_iter().flat_map(Mapping::observe_only_tools).filter(|tool| !was_exempt.contains(tool));
        let lists = [
            ("its mapping no longer has", Vec::from_iter(unmapped)),
            ("its mapping has changed, and may allow more, for", tools().filter(is_changed).collect()),
            ("its mapping now exempts from enforcement", exempt.collect()),
        ];
        let named = lists.into_iter().filter(|(_, tools)| !tools.is_empty());
        named.map(|(change, tools)| format!("{change}: {}", tools.join(", "))).collect()
    }
}

/// Each tool in the operator's file for `system`, with a digest of its entry.
fn entries(mappings: &Mappings, system: &str) -> BTreeSet<(String, String)> {
    let file = mappings.written(system).and_then(|(path, text)| yaml::parse::<Value>(text, path).ok());
    let file = file.unwrap_or_default();
    let as_text = |value: &Value| serde_yaml::to_string(value).unwrap_or_default();
    let digested = |(tool, entry): (&Value, &Value)| {
        let tool = tool.as_str().map_or_else(|| as_text(tool).trim().to_owned(), str::to_owned);
        // The file's own `magnitude` is part of each of its entries.
        (tool, sha256(&[entry, &file["magnitude"]].map(as_text)))
    };
    file["tools"].as_mapping().into_iter().flatten().map(digested).collect()
}
