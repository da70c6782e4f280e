//! Chooses the tier that classifies a call.

use std::sync::Arc;

use super::arguments::Arguments;
use super::class::{Class, Source};
use super::mentions::MentionSearch;
use super::names;
use super::paths::Folders;
use super::secrets;
use super::settings::Settings;
use super::undeclared_sql;
use super::unmapped::Unmapped;
use crate::decision::{Externality, Fact, Reversibility, Verb};
use crate::support::offload::Effort;
use crate::wire::Tool;

/// Classifies the calls of one upstream.
#[derive(Debug)]
pub(crate) struct Classifier {
    settings: Settings,
    unmapped: Unmapped,
}

impl Classifier {
    pub(crate) fn new(settings: Settings, tools: &[Arc<Tool>]) -> Self {
        Self { unmapped: Unmapped::new(&settings, tools), settings }
    }

    pub(crate) fn classify(&self, tool: &str, arguments: Arguments<'_>) -> Class {
        let mapped = self
            .settings
            .mapping
            .as_ref()
            .and_then(|mapping| mapping.classify(tool, arguments, self.settings.inspection()));
        secrets::noted(
            with_loss_noted(tool, mapped.unwrap_or_else(|| self.classify_unmapped(tool, arguments))),
            arguments,
        )
    }

    /// The arguments in which this tool's mapping expects a command line or SQL.
    pub(crate) fn programs_of(&self, tool: &str) -> Vec<&str> {
        self.settings.mapping.iter().flat_map(|mapping| mapping.programs_of(tool)).collect()
    }

    pub(crate) fn folders(&self) -> &Folders {
        &self.settings.folders
    }

    /// Whether this tool's mapping entry names any argument.
    pub(crate) fn reads_arguments_of(&self, tool: &str) -> bool {
        self.settings.mapping.as_ref().is_some_and(|mapping| !mapping.arguments_of(tool).is_empty())
    }

    /// What it takes to classify a call whose arguments are this long.
    pub(crate) fn effort(&self, tool: &str, bytes: usize) -> Effort {
        let has_a_program =
            self.settings.mapping.as_ref().is_some_and(|mapping| mapping.programs_of(tool).next().is_some());
        if has_a_program || self.settings.inspect_sql && self.unmapped.is_at_floor(tool) {
            Effort::parsing(bytes)
        } else {
            Effort::walking(bytes)
        }
    }

    /// The class of a call on one object, before any argument changes it.
    pub(crate) fn usual_class(&self, tool: &str) -> Class {
        let mapped = self.settings.mapping.as_ref().and_then(|mapping| mapping.usual_class(tool));
        with_loss_noted(tool, mapped.unwrap_or_else(|| self.unmapped.usual_class(tool)))
    }

    /// Whether a call of it can be more than a read.
    pub(crate) fn may_change_things(&self, tool: &str) -> bool {
        let mapped = self.settings.mapping.as_ref().and_then(|mapping| mapping.may_change_things(tool));
        mapped.unwrap_or_else(|| self.unmapped.usual_class(tool).verb != Verb::Read)
    }

    /// Whether its mapping entry only repeats the floor, as that of a draft does until someone reviews it.
    pub(crate) fn is_mapped_to_floor(&self, tool: &str) -> bool {
        let (mapped, unmapped) = (self.usual_class(tool), self.unmapped.usual_class(tool));
        mapped.source == Source::Mapping
            && unmapped.source.is_unmapped_floor()
            && (mapped.verb, mapped.axes) == (unmapped.verb, unmapped.axes)
    }

    fn classify_unmapped(&self, tool: &str, arguments: Arguments<'_>) -> Class {
        let mut class = self.unmapped.classify(tool, arguments);
        if self.settings.has_profile && self.settings.inspect_sql && class.source.is_unmapped_floor() {
            class = undeclared_sql::class_of(tool, arguments, &class).unwrap_or(class);
        }
        if let Some(part) = class.parts.first_mut() {
            let folders = &self.settings.folders;
            MentionSearch { part, folders, declared: &|_| false, takes_relative_paths: true }.through(arguments);
            // A URL can carry data out, whatever comes back.
            if class.verb == Verb::Read && part.hosts.iter().any(|host| !host.is_local) {
                class.axes.externality = Externality::Outbound;
                part.impact.axes = class.axes;
            }
        }
        class
    }
}

/// Even where it can be restored, other people are without it meanwhile.
fn with_loss_noted(tool: &str, class: Class) -> Class {
    match class.axes.reversibility {
        _ if class.verb != Verb::Delete || !names::names_shared_work(tool) => class,
        Reversibility::Irreversible => class.noting(Fact::Destroys),
        _ => class.noting(Fact::FarReaching),
    }
}
