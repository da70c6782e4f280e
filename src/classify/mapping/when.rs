//! `when:`: conditions on arguments that override an entry's verb or axes.
//!
//! We cannot know how a server reads an odd spelling of a value. So a doubtful match counts both
//! ways and the worse class stands: doubt can tighten a class, and never relax it.

use std::collections::HashMap;

use serde::Deserialize;

use super::axes::PartialAxes;
use super::pattern::{ArgumentKind, Match, Pattern};
use super::places::PathUse;
use crate::classify::arguments::{self, Arguments, Found};
use crate::classify::impact::Impact;
use crate::classify::paths::Folders;
use crate::decision::{Facts, Verb};
use crate::support::scalars::{Switch, UniqueMap, Words};
use crate::wire::{JsonRef, Kind};

#[derive(Debug, Deserialize)]
#[serde(try_from = "WrittenCondition")]
pub(super) struct Condition {
    pub argument: String,
    test: Test,
    verb: Option<Verb>,
    pub axes: PartialAxes,
    facts: Option<Facts>,
}

/// What a condition can override.
#[derive(Debug, Clone, Copy)]
pub(super) struct Consequences {
    pub impact: Impact,
    pub facts: Facts,
}

impl Consequences {
    fn worst(self, other: Self) -> Self {
        Self { impact: self.impact.worst(other.impact), facts: self.facts | other.facts }
    }
}

/// The call that conditions are tried on, and what its entry says of the arguments.
pub(super) struct TestedCall<'a> {
    pub arguments: Arguments<'a>,
    pub count: u64,
    pub folders: &'a Folders,
    pub paths: &'a UniqueMap<PathUse>,
    pub urls: &'a Words,
}

impl TestedCall<'_> {
    fn kind_of(&self, argument: &str) -> Option<ArgumentKind> {
        match (self.paths.0.contains_key(argument), self.urls.0.iter().any(|name| name == argument)) {
            (true, true) => Some(ArgumentKind::PathOrUrl),
            (true, false) => Some(ArgumentKind::Path),
            (false, true) => Some(ArgumentKind::Url),
            (false, false) => None,
        }
    }
}

#[derive(Debug)]
enum Test {
    OneOf(Vec<Literal>),
    Globs(Vec<Pattern>),
    Present(bool),
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "`equals` and `in` take text, numbers, true or false")]
enum Literal {
    Switch(bool),
    Number(f64),
    Text(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenCondition {
    arg: String,
    equals: Option<Literal>,
    #[serde(rename = "in")]
    one_of: Option<Vec<Literal>>,
    matches: Option<Words>,
    present: Option<Switch>,
    verb: Option<Verb>,
    axes: Option<PartialAxes>,
    facts: Option<Facts>,
}

impl TryFrom<WrittenCondition> for Condition {
    type Error = String;

    fn try_from(
        WrittenCondition { arg, equals, one_of, matches, present, verb, axes, facts }: WrittenCondition,
    ) -> Result<Self, String> {
        let test = match (equals, one_of, matches, present) {
            (Some(literal), None, None, None) => Test::OneOf(vec![literal]),
            (None, Some(literals), None, None) => Test::OneOf(literals),
            (None, None, Some(Words(globs)), None) => {
                Test::Globs(globs.iter().map(|glob| Pattern::new(glob)).collect::<Result<_, _>>()?)
            }
            (None, None, None, Some(Switch(present))) => Test::Present(present),
            _ => {
                return Err(format!(
                    "the condition on `{arg}` needs exactly one of `equals`, `in`, `matches` and `present`"
                ));
            }
        };
        if verb.is_none() && axes.is_none() && facts.is_none() {
            return Err(format!("the condition on `{arg}` changes nothing: give it a `verb`, `axes` or `facts`"));
        }
        Ok(Self { argument: arg, test, verb, axes: axes.unwrap_or_default(), facts })
    }
}

/// The outcome under these conditions, with the first that matched; `None` if none did.
///
/// Each item of a list takes its own first match, and the worst item stands for the call. A later condition that
/// matches, and would give the same class, adds its facts.
pub(super) fn apply<'c>(
    conditions: &'c [Condition],
    base: Consequences,
    call: &TestedCall<'_>,
) -> Option<(Consequences, &'c Condition)> {
    let mut sortings: HashMap<&str, Sorting> = HashMap::new();
    let mut outcome: Option<(Consequences, &Condition)> = None;
    let mut is_settled = false;
    for (index, condition) in conditions.iter().enumerate() {
        let axes = condition.axes.over(base.impact.axes, call.count);
        let impact = Impact { verb: condition.verb.unwrap_or(base.impact.verb), axes };
        let agrees = |(settled, _): (Consequences, _)| settled.impact == impact && !settled.facts.is_empty();
        if is_settled && !(condition.facts.is_some() && outcome.is_some_and(agrees)) {
            continue;
        }
        let argument = condition.argument.as_str();
        let sorting = sortings.entry(argument).or_insert_with(|| Sorting::of(argument, conditions, call));
        if sorting.matched[index] {
            let this = Consequences { impact, facts: condition.facts.unwrap_or(base.facts) };
            outcome = Some(outcome.map_or((this, condition), |(earlier, first)| (earlier.worst(this), first)));
            is_settled |= sorting.all_settled_by == Some(index);
        }
    }
    outcome.map(|(outcome, first)| (if is_settled { outcome } else { outcome.worst(base) }, first))
}

/// How the items of one argument fall among the conditions on it.
struct Sorting {
    /// For each condition, whether it matches an item that no earlier one has surely matched.
    matched: Vec<bool>,
    /// The condition by which every item has had a sure match.
    all_settled_by: Option<usize>,
}

impl Sorting {
    fn of(argument: &str, conditions: &[Condition], call: &TestedCall<'_>) -> Self {
        let mut sorting = Self { matched: vec![false; conditions.len()], all_settled_by: Some(0) };
        let (kind, mut is_absent) = (call.kind_of(argument), true);
        let mut sort = |item: JsonRef<'_>, at_most: Match| {
            let settled_by = conditions.iter().zip(&mut sorting.matched).position(|(condition, matched)| {
                let is_on_it = condition.argument == argument;
                let found =
                    if is_on_it { condition.test.check(item, kind, call.folders).min(at_most) } else { Match::No };
                *matched |= found != Match::No;
                found == Match::Yes
            });
            sorting.all_settled_by = sorting.all_settled_by.zip(settled_by).map(|(others, this)| others.max(this));
        };
        arguments::visit(call.arguments, argument, &mut |value, found| {
            for item in value.flattened() {
                is_absent = false;
                sort(item, if found == Found::Plainly { Match::Yes } else { Match::Doubtful });
            }
        });
        if is_absent {
            sort(JsonRef::NULL, Match::Yes);
        }
        sorting
    }
}

impl Test {
    fn check(&self, value: JsonRef<'_>, declared: Option<ArgumentKind>, folders: &Folders) -> Match {
        let inside = |container: JsonRef<'_>| {
            let has_one = container.scalars().any(|value| self.check(value, declared, folders) != Match::No);
            if has_one { Match::Doubtful } else { Match::No }
        };
        let direct = match (self, value.kind()) {
            (Self::Present(wanted), _) => return presence(value, *wanted),
            (_, Kind::Array | Kind::Object) => return inside(value),
            (_, Kind::Null) => return Match::No,
            (Self::OneOf(literals), _) => literals.iter().map(|literal| literal.check(value)).fold(Match::No, Ord::max),
            (Self::Globs(patterns), kind) => {
                let text = value.as_text().unwrap_or(value.spelling().into());
                let best =
                    patterns.iter().map(|pattern| pattern.check(&text, declared, folders)).fold(Match::No, Ord::max);
                if kind == Kind::String { best } else { best.min(Match::Doubtful) }
            }
        };
        match arguments::quoted_json(value) {
            Some(json) => direct.min(Match::Doubtful).max(inside(json.view())),
            None => direct,
        }
    }
}

/// Servers differ on whether a value that is there but says nothing counts as given.
fn presence(value: JsonRef<'_>, wanted: bool) -> Match {
    let says_nothing = match value.as_text() {
        Some(text) => matches!(text.trim(), "" | "{}" | "[]" | "null"),
        None => value.is(Kind::Object) && value.members().next().is_none(),
    };
    let is_given = !value.is(Kind::Null) && !value.is_text("");
    match is_given == wanted {
        _ if says_nothing && is_given => Match::Doubtful,
        true => Match::Yes,
        false => Match::No,
    }
}

impl Literal {
    fn check(&self, value: JsonRef<'_>) -> Match {
        let text = value.as_text();
        let same = match self {
            Self::Switch(on) => value.as_bool() == Some(*on),
            Self::Number(number) => value.as_f64() == Some(*number),
            Self::Text(expected) => text.as_deref() == Some(expected),
        };
        if same {
            return Match::Yes;
        }
        let spelling = text.as_deref().map_or(value.spelling(), str::trim);
        let number = spelling.parse::<f64>().ok().or(value.as_bool().map(f64::from));
        let alike = match self {
            // To JavaScript every string but the empty one is true, "false" among them.
            Self::Switch(true) => text.as_ref().map_or(number != Some(0.0), |text| !text.is_empty()),
            Self::Switch(false) => {
                number == Some(0.0) || ["", "false", "f", "no", "n", "off"].contains(&&*spelling.to_lowercase())
            }
            Self::Number(expected) => number == Some(*expected),
            Self::Text(text) => text.trim().to_lowercase() == spelling.to_lowercase(),
        };
        if alike { Match::Doubtful } else { Match::No }
    }
}
