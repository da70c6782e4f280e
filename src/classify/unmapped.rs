//! Classifies the tools that have no mapping entry: by trusted annotations, else by name, else at the floor.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::arguments::{self, Arguments};
use super::class::{self, Class, Source};
use super::impact::Impact;
use super::names::{self, Bucket, NameRule};
use super::settings::Settings;
use super::{count, disguise, sweep};
use crate::decision::{Axes, BlastRadius, Externality, Fact, Facts, Reversibility, Verb};
use crate::wire::Tool;

#[derive(Debug)]
pub(super) struct Unmapped {
    tiers: HashMap<String, Tier>,
    floor: BlastRadius,
}

/// How a listed tool is classified, and why.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Tier {
    source: Source,
    why: &'static str,
    facts: Facts,
    reads_the_web: bool,
    takes_a_filter: bool,
    is_declared_destructive: bool,
}

impl Tier {
    fn new(source: Source, why: &'static str) -> Self {
        Self {
            source,
            why,
            facts: Facts::NONE,
            reads_the_web: false,
            takes_a_filter: false,
            is_declared_destructive: false,
        }
    }
}

impl Unmapped {
    pub(super) fn new(settings: &Settings, tools: &[Arc<Tool>]) -> Self {
        let name_rule = NameRule::new(tools.iter().map(|tool| &*tool.name));
        let hints_say_something = hints_say_something(tools);
        let mut tiers = HashMap::with_capacity(tools.len());
        for tool in tools {
            let mut tier = by_name(&name_rule, tool, settings.has_profile);
            match settings.trust_annotations.then(|| by_annotations(tool)).flatten() {
                Some((source, why)) => tier = Tier { source, why, ..tier },
                None if hints_say_something => tier = tightened(tier, tool),
                None => {}
            }
            if tiers.insert(tool.name.to_string(), tier).is_some_and(|earlier| earlier != tier) {
                tiers.insert(tool.name.to_string(), Tier::new(Source::Floor, "it is listed twice, in different ways"));
            }
        }
        Self { tiers, floor: settings.floor() }
    }

    /// The class of a call on one object, before any argument changes it.
    pub(super) fn usual_class(&self, tool: &str) -> Class {
        let tier = self.tier(tool);
        let sweep = (tier.source == Source::NamedDelete).then(|| sweep::by_name(Verb::Delete, tool)).flatten();
        self.class(tier, 1, sweep)
    }

    pub(super) fn classify(&self, tool: &str, arguments: Arguments<'_>) -> Class {
        let mut tier = self.tier(tool);
        let disguise = (tier.source == Source::NamedRead).then(|| disguise::of_read(tool, arguments)).flatten();
        if let Some(why) = disguise {
            tier = Tier { source: Source::Floor, why, facts: tier.facts | Fact::Unreadable, ..tier };
        }
        let sweep = match tier.source {
            Source::NamedDelete | Source::DeclaredDestructive => {
                sweep::of_call(Verb::Delete, tool, arguments, tier.takes_a_filter)
            }
            Source::NamedChange | Source::NamedEdit => {
                sweep::of_call(Verb::Update, tool, arguments, tier.takes_a_filter)
            }
            _ => None,
        };
        self.class(tier, count::of_call(arguments), sweep)
    }

    pub(super) fn is_at_floor(&self, tool: &str) -> bool {
        self.tier(tool).source.is_unmapped_floor()
    }

    fn tier(&self, tool: &str) -> Tier {
        self.tiers.get(tool).copied().unwrap_or(Tier::new(Source::Floor, "it is not listed"))
    }

    /// `sweep` says why the call reaches further than its count.
    fn class(&self, tier: Tier, count: u64, sweep: Option<&'static str>) -> Class {
        use {Externality::*, Reversibility::*};

        let by_count = class::blast_radius_of(count);
        let impact = |verb, reversibility, blast_radius, externality| Impact {
            verb,
            axes: Axes { blast_radius, externality, reversibility },
        };
        let impact = match tier.source {
            Source::DeclaredRead | Source::NamedRead => {
                impact(Verb::Read, Reversible, by_count, if tier.reads_the_web { Outbound } else { Internal })
            }
            Source::DeclaredDestructive => impact(Verb::Delete, Irreversible, BlastRadius::Systemic, Internal),
            Source::NamedDelete => impact(Verb::Delete, Irreversible, by_count, Internal),
            Source::NamedCreate if tier.is_declared_destructive => {
                impact(Verb::Create, Irreversible, by_count, Outbound)
            }
            Source::NamedCreate => impact(Verb::Create, Recoverable, by_count, Outbound),
            Source::NamedEdit => impact(Verb::Update, Recoverable, by_count, Outbound),
            Source::NamedChange | Source::NamedQuery | Source::Floor | Source::Mapping | Source::MappingFloor => {
                let floor = Class::at_floor(self.floor, tier.source, tier.why);
                Impact { verb: floor.verb, axes: floor.axes }
            }
        };
        let (Impact { verb, axes }, facts) = match sweep {
            Some(_) => (impact.at_least_grave(), tier.facts | Fact::Destroys),
            None => (impact, tier.facts),
        };
        Class { count, ..Class::new(verb, axes, tier.source, sweep.unwrap_or(tier.why)).noting(facts) }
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

/// Some libraries, such as mcp-go, fill in the same hints for every tool whose author gave none.
fn hints_say_something(tools: &[Arc<Tool>]) -> bool {
    let hints = |tool: &Tool| (tool.read_only_hint, tool.destructive_hint);
    match tools {
        [] => false,
        [only] => hints(only) != (Some(false), Some(true)),
        [first, rest @ ..] => rest.iter().any(|tool| hints(tool) != hints(first)),
    }
}

/// A server that is not trusted is still believed when it says that a tool does more than its name does.
fn tightened(tier: Tier, tool: &Tool) -> Tier {
    // Beside `readOnlyHint: true`, MCP gives the other hint no meaning.
    let is_destructive = tool.destructive_hint == Some(true) && tool.read_only_hint != Some(true);
    match tier.source {
        Source::NamedRead if is_destructive || tool.read_only_hint == Some(false) => Tier {
            source: Source::Floor,
            why: "its name says that it reads, but the upstream declares that it does more",
            ..tier
        },
        Source::NamedCreate if is_destructive => Tier {
            is_declared_destructive: true,
            why: "its name says that it creates or sends, and the upstream declares destructiveHint",
            ..tier
        },
        _ => tier,
    }
}

fn by_name(rule: &NameRule, tool: &Tool, has_profile: bool) -> Tier {
    let arguments = arguments::declared_names(tool.input_schema());
    let arguments = Vec::from_iter(arguments.iter().map(AsRef::as_ref));
    let bucket = rule.bucket(&tool.name, &arguments);
    let facts = names::facts(&tool.name, &arguments);
    let may_be_everyday = has_profile && facts.is_empty() && matches!(bucket, Bucket::Change | Bucket::Floor(_));
    let everyday = may_be_everyday.then(|| names::everyday_verb(&tool.name, &arguments)).flatten();
    let tier = match bucket {
        _ if everyday == Some(Verb::Create) => {
            Tier::new(Source::NamedCreate, "its name says that it adds an everyday thing")
        }
        _ if everyday.is_some() => Tier::new(Source::NamedEdit, "its name says that it edits an everyday thing"),
        Bucket::Read => Tier::new(Source::NamedRead, "its name says that it reads, and names no change"),
        Bucket::Create => Tier::new(Source::NamedCreate, "its name says that it creates or sends"),
        Bucket::Delete => Tier::new(Source::NamedDelete, "its name says that it deletes"),
        Bucket::Change => Tier::new(Source::NamedChange, "its name says that it changes something, but not how much"),
        Bucket::Floor(why) => Tier::new(Source::Floor, why),
    };
    Tier {
        facts,
        reads_the_web: names::reads_the_web(&tool.name),
        takes_a_filter: arguments.iter().any(|argument| sweep::is_filter(argument)),
        ..tier
    }
}
