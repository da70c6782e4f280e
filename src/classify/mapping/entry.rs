//! One tool's entry, and the class that it gives a call.

use std::borrow::Cow;
use std::time::Duration;

use serde::Deserialize;

use super::amount::Amount;
use super::axes::PartialAxes;
use super::languages::{self, ShellArgument, SqlArgument};
use super::places::{self, PathUse};
use super::when::{self, Condition, Consequences};
use crate::classify::arguments::{self, Arguments};
use crate::classify::class::{Class, Guards, Source};
use crate::classify::impact::Impact;
use crate::classify::mentions::MentionSearch;
use crate::classify::parts::Part;
use crate::classify::paths::Folders;
use crate::classify::{count, filter, sweep};
use crate::decision::{Axes, BlastRadius, Externality, Fact, Facts, Mode, Reversibility, Verb};
use crate::support::scalars::{OneOrMany, UniqueMap, Words};

/// What core assumes of an axis that it is not told.
pub(super) const OMITTED: Axes = Axes {
    blast_radius: BlastRadius::Systemic,
    externality: Externality::Physical,
    reversibility: Reversibility::Irreversible,
};
const STATED: &str = "the mapping has an entry for it";

/// What an upstream's settings add to its mapping.
#[derive(Clone, Copy)]
pub(in crate::classify) struct Inspection<'a> {
    pub reads_sql: bool,
    pub floor: BlastRadius,
    pub folders: &'a Folders,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with a `verb:` key")]
pub(super) struct MappingEntry {
    verb: Verb,
    axes: Option<PartialAxes>,
    #[serde(default)]
    facts: Facts,
    magnitude: Option<FromArgument>,
    #[serde(default)]
    when: Vec<Condition>,
    amount: Option<Amount>,
    filter: Option<FromArgument>,
    #[serde(default)]
    sql: OneOrMany<SqlArgument>,
    #[serde(default)]
    shell: OneOrMany<ShellArgument>,
    #[serde(default)]
    paths: UniqueMap<PathUse>,
    #[serde(default)]
    urls: Words,
    cwd_arg: Option<String>,
    confirm: Option<String>,
    cooldown_ms: Option<u32>,
    mode: Option<Mode>,
    #[serde(default)]
    pub stop: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FromArgument {
    from_arg: String,
}

impl MappingEntry {
    pub(super) fn usual_class(&self, tool: &str) -> Class {
        let sweeps = self.leaves_its_reach_open() && sweep::by_name(self.verb, tool).is_some();
        let Impact { verb, axes } = if sweeps { self.stated(1).at_least_grave() } else { self.stated(1) };
        Class { guards: self.guards(), ..Class::new(verb, axes, Source::Mapping, STATED).noting(self.facts) }
    }

    /// `magnitude` is the file's, for an entry that has none.
    pub(super) fn classify(
        &self,
        tool: &str,
        arguments: Arguments<'_>,
        inspection: Inspection<'_>,
        magnitude: Option<&FromArgument>,
        is_of_starter: bool,
    ) -> Class {
        let count = match self.magnitude.as_ref().or(magnitude) {
            Some(magnitude) => count::of_argument(arguments, &magnitude.from_arg),
            // Or a thousand objects would pass as a single one.
            None if self.follows_the_count() => count::of_call(arguments),
            None => 1,
        };
        let named_folder = self.cwd_arg.as_ref().and_then(|name| arguments::text(arguments, name));
        let moved = named_folder.map(|folder| inspection.folders.working_in(&folder));
        let folders = moved.as_ref().unwrap_or(inspection.folders);
        let mut class = match self.amount.as_ref().map(|amount| amount.read(arguments)).transpose() {
            Ok(money) => Class { money, ..self.judge(tool, arguments, count, Inspection { folders, ..inspection }) },
            Err(why) => {
                Class { count, ..Class::at_floor(inspection.floor, Source::MappingFloor, why).noting(self.facts) }
            }
        };
        if self.amount.is_some() {
            class = class.noting(Fact::Money);
        }
        if let Some(part) = class.parts.first_mut() {
            // A query or a command that only reads may still have its output saved to a path.
            let holds_a_program = self.has_sql() || self.takes_a_line();
            let is_dry_run = class.verb == Verb::Read && self.verb != Verb::Read && !holds_a_program;
            places::touch(part, arguments, (&self.paths, &self.urls), is_dry_run, folders);
            moved.iter().for_each(|moved| places::touch_working_folder(part, moved));
            let declared = &|name: &str| self.places_and_programs().any(|declared| declared == name);
            MentionSearch { part, folders, declared, takes_relative_paths: !is_of_starter }.through(arguments);
        }
        Class { guards: self.guards(), ..class }
    }

    fn stated(&self, count: u64) -> Impact {
        Impact { verb: self.verb, axes: self.axes.unwrap_or_default().over(OMITTED, count) }
    }

    fn judge(&self, tool: &str, arguments: Arguments<'_>, mut count: u64, inspection: Inspection<'_>) -> Class {
        let mut own = Consequences { impact: self.stated(count), facts: self.facts };
        let mut why = Cow::Borrowed(STATED);
        if let Some(first) = self.sql.0.first().filter(|_| inspection.reads_sql) {
            let finding = languages::inspect_sql(&self.sql.0, arguments);
            own = Consequences { impact: finding.impact(own.impact), facts: finding.facts() };
            count = count.max(finding.writes);
            why = format!("the SQL in `{}` {}", first.from_arg, finding.why()).into();
        }
        if let Some(filter) = self.filter.as_ref().filter(|filter| filter::is_open(arguments, &filter.from_arg)) {
            own = Consequences { impact: own.impact.at_least_grave(), facts: own.facts | Fact::Destroys };
            why = format!("its filter, `{}`, may pick everything", filter.from_arg).into();
        }
        if let Some(reason) =
            self.leaves_its_reach_open().then(|| sweep::of_call(self.verb, tool, arguments, false)).flatten()
        {
            own = Consequences { impact: own.impact.at_least_grave(), facts: own.facts | Fact::Destroys };
            why = format!("{why}, and {reason}").into();
        }
        let mut commands = Vec::new();
        if let Some(first) = self.shell.0.first() {
            let finding = languages::inspect_shell(&self.shell.0, arguments, inspection.folders, own.impact);
            let named = self.shell.0.iter().find(|shell| arguments.get(&shell.from_arg).is_some()).unwrap_or(first);
            why = format!("the line in `{}` {}", named.from_arg, finding.why()).into();
            (count, commands) = (count.max(finding.lost_files), finding.parts);
            // The tool only passes the line on.
            if self.sql.0.is_empty() {
                own = Consequences { impact: Impact::READ, facts: Facts::NONE };
            }
        }
        let mut whole = commands.iter().fold(own.impact, |worst, part| worst.worst(part.impact));
        let call =
            when::TestedCall { arguments, count, folders: inspection.folders, paths: &self.paths, urls: &self.urls };
        if let Some((overridden, condition)) = when::apply(&self.when, Consequences { impact: whole, ..own }, &call) {
            (own, whole) = (overridden, overridden.impact);
            commands.iter_mut().for_each(|command| command.impact = command.impact.mildest(whole));
            why = format!("{why}, and its condition on `{}` matches", condition.argument).into();
        }
        let parts = std::iter::once(Part::new(own.impact, own.facts)).chain(commands).collect();
        Class { count, parts, ..Class::new(whole.verb, whole.axes, Source::Mapping, why) }
    }

    /// A fixed radius, a filter or a program is the operator's own word on how far a call reaches.
    fn leaves_its_reach_open(&self) -> bool {
        self.axes.is_some_and(PartialAxes::follow_the_count)
            && self.filter.is_none()
            && self.programs().next().is_none()
    }

    fn follows_the_count(&self) -> bool {
        self.axes.into_iter().chain(self.when.iter().map(|condition| condition.axes)).any(PartialAxes::follow_the_count)
    }

    /// Whether some arguments could make it more than a read.
    pub(super) fn may_change_things(&self) -> bool {
        self.verb != Verb::Read || !self.when.is_empty() || self.programs().next().is_some()
    }

    pub(super) fn has_sql(&self) -> bool {
        !self.sql.0.is_empty()
    }

    pub(super) fn takes_a_line(&self) -> bool {
        !self.shell.0.is_empty()
    }

    pub(super) fn lacks_externality(&self) -> bool {
        self.axes.unwrap_or_default().externality.is_none()
    }

    fn places_and_programs(&self) -> impl Iterator<Item = &str> {
        let places = self.paths.0.keys().chain(&self.urls.0).chain(&self.cwd_arg);
        places.map(String::as_str).chain(self.programs())
    }

    pub(super) fn programs(&self) -> impl Iterator<Item = &str> {
        let sql = self.sql.0.iter().map(|sql| &sql.from_arg);
        sql.chain(self.shell.0.iter().flat_map(ShellArgument::arguments)).map(String::as_str)
    }

    pub(super) fn arguments(&self) -> impl Iterator<Item = &str> {
        let counted = self.magnitude.iter().chain(&self.filter).map(|named| &named.from_arg);
        let tested = self.when.iter().map(|condition| &condition.argument).filter(|name| *name != "*");
        let money = self.amount.iter().flat_map(|amount| std::iter::once(&amount.from_arg).chain(&amount.currency_arg));
        counted.chain(tested).chain(money).map(String::as_str).chain(self.places_and_programs())
    }

    pub(super) fn guards(&self) -> Guards {
        Guards {
            confirm: self.confirm.clone(),
            cooldown: self.cooldown_ms.filter(|ms| *ms > 0).map(|ms| Duration::from_millis(ms.into())),
            observe_only: self.stop || self.mode == Some(Mode::Observe),
            is_stop: self.stop,
        }
    }
}
