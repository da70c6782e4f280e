//! Chooses the tier that classifies a call, and classifies the tools that have no mapping entry.

use std::collections::HashMap;
use std::sync::Arc;

use super::arguments::{self, Arguments};
use super::class::{self, Class, Source};
use super::names::{Bucket, NameRule};
use super::settings::Rules;
use crate::decision::{Axes, BlastRadius, Externality, Reversibility, Verb};
use crate::support::offload::Effort;
use crate::wire::Tool;

/// Classifies the calls of one upstream.
#[derive(Debug)]
pub(crate) struct Classifier {
    rules: Rules,
    /// How each listed tool is classified if it has no mapping entry, and why.
    fallbacks: HashMap<String, (Source, &'static str)>,
}

impl Classifier {
    pub(crate) fn new(rules: Rules, tools: &[Arc<Tool>]) -> Self {
        let name_rule = NameRule::new(tools.iter().map(|tool| &*tool.name));
        let mut fallbacks = HashMap::with_capacity(tools.len());
        for tool in tools {
            let declared = rules.trust_annotations.then(|| by_annotations(tool)).flatten();
            let fallback = declared.unwrap_or_else(|| by_name(&name_rule, tool));
            if fallbacks.insert(tool.name.to_string(), fallback).is_some_and(|earlier| earlier != fallback) {
                fallbacks.insert(tool.name.to_string(), (Source::Floor, "it is listed twice, in different ways"));
            }
        }
        Self { rules, fallbacks }
    }

    pub(crate) fn classify(&self, tool: &str, arguments: Arguments<'_>) -> Class {
        let mapped = self
            .rules
            .mapping
            .as_ref()
            .and_then(|mapping| mapping.classify(tool, arguments, self.rules.inspect_sql, self.rules.floor()));
        mapped.unwrap_or_else(|| self.classify_unmapped(tool, arguments))
    }

    /// What it takes to classify a call whose arguments are this long.
    pub(crate) fn effort(&self, bytes: usize) -> Effort {
        if self.rules.inspect_sql { Effort::parsing(bytes) } else { Effort::walking(bytes) }
    }

    /// The class of a call on one object, before any argument changes it.
    pub(crate) fn usual_class(&self, tool: &str) -> Class {
        let mapped = self.rules.mapping.as_ref().and_then(|mapping| mapping.usual_class(tool));
        mapped.unwrap_or_else(|| self.classify_unmapped(tool, Arguments::EMPTY_OBJECT))
    }

    /// Whether its mapping entry only repeats the floor, as that of a draft does until someone reviews it.
    pub(crate) fn is_mapped_to_floor(&self, tool: &str) -> bool {
        let (mapped, unmapped) = (self.usual_class(tool), self.classify_unmapped(tool, Arguments::EMPTY_OBJECT));
        mapped.source == Source::Mapping
            && unmapped.source.is_unmapped_floor()
            && (mapped.verb, mapped.axes) == (unmapped.verb, unmapped.axes)
    }

    fn classify_unmapped(&self, tool: &str, arguments: Arguments<'_>) -> Class {
        use {Externality::*, Reversibility::*};

        let (source, why) = self.fallbacks.get(tool).copied().unwrap_or((Source::Floor, "it is not listed"));
        let count = match source {
            // A short list in front must not hide the list of what is deleted.
            Source::NamedDelete | Source::DeclaredDestructive => arguments::longest_list(arguments),
            _ => arguments::first_list(arguments),
        };
        let by_count = class::blast_radius_of(count);
        let class = |verb, reversibility, blast_radius, externality| {
            Class::new(verb, Axes { blast_radius, externality, reversibility }, source, why)
        };
        let class = match source {
            Source::DeclaredRead | Source::NamedRead => class(Verb::Read, Reversible, by_count, Internal),
            Source::DeclaredDestructive => class(Verb::Delete, Irreversible, BlastRadius::Systemic, Internal),
            Source::NamedDelete => class(Verb::Delete, Irreversible, by_count, Internal),
            Source::NamedCreate => class(Verb::Create, Recoverable, by_count, Outbound),
            Source::Floor | Source::Mapping | Source::MappingFloor => Class::at_floor(self.rules.floor(), source, why),
        };
        Class { count, ..class }
    }
}

/// Only an explicit `true` counts: an absent hint says nothing.
fn by_annotations(tool: &Tool) -> Option<(Source, &'static str)> {
    match (tool.read_only_hint, tool.destructive_hint) {
        (Some(true), _) => Some((Source::DeclaredRead, "the trusted upstream declares readOnlyHint")),
        (_, Some(true)) => Some((Source::DeclaredDestructive, "the trusted upstream declares destructiveHint")),
        _ => None,
    }
}

fn by_name(rule: &NameRule, tool: &Tool) -> (Source, &'static str) {
    let arguments = arguments::declared_names(tool.input_schema());
    match rule.bucket(&tool.name, &Vec::from_iter(arguments.iter().map(AsRef::as_ref))) {
        Bucket::Read => (Source::NamedRead, "its name says that it reads, and names no change"),
        Bucket::Create => (Source::NamedCreate, "its name says that it creates or sends"),
        Bucket::Delete => (Source::NamedDelete, "its name says that it deletes"),
        Bucket::Floor(why) => (Source::Floor, why),
    }
}
