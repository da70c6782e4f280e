//! One `<system>.yaml`: the operator's statement of what each tool does.

mod amount;
mod axes;
mod pattern;
#[cfg(test)]
mod tests;
mod when;

use std::borrow::Cow;
use std::time::Duration;

use serde::Deserialize;

use self::amount::Amount;
use self::axes::PartialAxes;
use self::when::Condition;
use super::arguments::{self, Arguments};
use super::class::{Class, Guards, Impact, Source};
use super::sql;
use crate::decision::{Axes, BlastRadius, Externality, Mode, Reversibility, Verb};
use crate::support::scalars::UniqueMap;
use crate::wire::JsonRef;

/// What core assumes of an axis that it is not told.
const OMITTED: Axes = Axes {
    blast_radius: BlastRadius::Systemic,
    externality: Externality::Physical,
    reversibility: Reversibility::Irreversible,
};

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with a `tools:` key")]
pub(crate) struct Mapping {
    pub version: Option<u32>,
    #[serde(deserialize_with = "Option::deserialize")]
    tools: Option<UniqueMap<MappingEntry>>,
    magnitude: Option<Magnitude>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with a `verb:` key")]
struct MappingEntry {
    verb: Verb,
    axes: Option<PartialAxes>,
    magnitude: Option<Magnitude>,
    #[serde(default)]
    when: Vec<Condition>,
    amount: Option<Amount>,
    sql: Option<SqlArgument>,
    confirm: Option<String>,
    cooldown_ms: Option<u32>,
    mode: Option<Mode>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Magnitude {
    from_arg: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct SqlArgument {
    from_arg: String,
    #[serde(default)]
    dialect: sql::Dialect,
}

impl Mapping {
    fn entries(&self) -> impl Iterator<Item = (&str, &MappingEntry)> {
        self.tools.iter().flat_map(|tools| &tools.0).map(|(name, entry)| (name.as_str(), entry))
    }

    fn entry(&self, tool: &str) -> Option<&MappingEntry> {
        self.tools.as_ref()?.0.get(tool)
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = &str> {
        self.entries().map(|(name, _)| name)
    }

    pub(crate) fn observe_only_tools(&self) -> impl Iterator<Item = &str> {
        self.entries().filter(|(_, entry)| entry.guards().observe_only).map(|(name, _)| name)
    }

    pub(crate) fn tools_without_externality(&self) -> impl Iterator<Item = &str> {
        self.entries().filter(|(_, entry)| entry.axes.unwrap_or_default().externality.is_none()).map(|(name, _)| name)
    }

    /// The arguments that this tool's own entry reads.
    pub(crate) fn arguments_of(&self, tool: &str) -> Vec<&str> {
        let Some(entry) = self.entry(tool) else { return Vec::new() };
        let counted = entry.magnitude.iter().map(|magnitude| &magnitude.from_arg);
        let tested = entry.when.iter().map(|condition| &condition.argument);
        let money =
            entry.amount.iter().flat_map(|amount| std::iter::once(&amount.from_arg).chain(&amount.currency_arg));
        let all = counted.chain(tested).chain(money).chain(entry.sql.iter().map(|sql| &sql.from_arg));
        all.map(String::as_str).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    pub(super) fn usual_class(&self, tool: &str) -> Option<Class> {
        let entry = self.entry(tool)?;
        Some(Class { guards: entry.guards(), ..entry.classify(Arguments::EMPTY_OBJECT, 1, false) })
    }

    pub(super) fn classify(
        &self,
        tool: &str,
        arguments: Arguments<'_>,
        inspect_sql: bool,
        floor: BlastRadius,
    ) -> Option<Class> {
        let entry = self.entry(tool)?;
        let count = match entry.magnitude.as_ref().or(self.magnitude.as_ref()) {
            Some(magnitude) => arguments::count(arguments, &magnitude.from_arg),
            // Or a thousand objects would pass as a single one.
            None if entry.follows_the_count() => arguments::longest_list(arguments),
            None => 1,
        };
        let class = match entry.amount.as_ref().map(|amount| amount.read(arguments)).transpose() {
            Ok(money) => Class { money, ..entry.classify(arguments, count, inspect_sql) },
            Err(why) => Class { count, ..Class::at_floor(floor, Source::MappingFloor, why) },
        };
        Some(Class { guards: entry.guards(), ..class })
    }
}

impl MappingEntry {
    fn classify(&self, arguments: Arguments<'_>, mut count: u64, inspect_sql: bool) -> Class {
        let mut impact = Impact { verb: self.verb, axes: self.axes.unwrap_or_default().over(OMITTED, count) };
        let mut why = Cow::Borrowed("the mapping has an entry for it");
        if let Some(argument) = self.sql.as_ref().filter(|_| inspect_sql) {
            let finding = argument.inspect(arguments);
            impact = finding.impact(impact);
            count = count.max(finding.writes);
            why = format!("the SQL in `{}` {}", argument.from_arg, finding.why()).into();
        }
        if let Some((overridden, condition)) = when::apply(&self.when, arguments, impact, count) {
            impact = overridden;
            why = format!("{why}, and its condition on `{}` matches", condition.argument).into();
        }
        Class { count, ..Class::new(impact.verb, impact.axes, Source::Mapping, why) }
    }

    fn follows_the_count(&self) -> bool {
        self.axes.into_iter().chain(self.when.iter().map(|condition| condition.axes)).any(PartialAxes::follow_the_count)
    }

    fn guards(&self) -> Guards {
        Guards {
            confirm: self.confirm.clone(),
            cooldown: self.cooldown_ms.filter(|ms| *ms > 0).map(|ms| Duration::from_millis(ms.into())),
            observe_only: self.mode == Some(Mode::Observe),
        }
    }
}

impl SqlArgument {
    fn inspect(&self, arguments: Arguments<'_>) -> sql::Finding {
        let values = arguments::find(arguments, &self.from_arg).flat_map(JsonRef::flattened);
        sql::inspect(values.map(JsonRef::as_text), self.dialect)
    }
}
