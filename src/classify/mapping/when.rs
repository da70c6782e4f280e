//! `when:`: conditions on arguments that override an entry's verb or axes.
//!
//! We cannot know how a server reads an odd spelling of a value. So a doubtful match counts both
//! ways and the worse class stands: doubt can tighten a class, and never relax it.

use std::collections::HashMap;

use serde::Deserialize;

use super::axes::PartialAxes;
use super::pattern::{Match, Pattern};
use crate::classify::arguments::{self, Arguments};
use crate::classify::class::Impact;
use crate::decision::Verb;
use crate::wire::{JsonRef, Kind};

#[derive(Debug, Deserialize)]
#[serde(try_from = "Written")]
pub(super) struct Condition {
    pub argument: String,
    test: Test,
    verb: Option<Verb>,
    pub axes: PartialAxes,
}

#[derive(Debug)]
enum Test {
    OneOf(Vec<Literal>),
    Glob(Box<Pattern>),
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
struct Written {
    arg: String,
    equals: Option<Literal>,
    #[serde(rename = "in")]
    one_of: Option<Vec<Literal>>,
    matches: Option<String>,
    verb: Option<Verb>,
    axes: Option<PartialAxes>,
}

impl TryFrom<Written> for Condition {
    type Error = String;

    fn try_from(Written { arg, equals, one_of, matches, verb, axes }: Written) -> Result<Self, String> {
        let test = match (equals, one_of, matches) {
            (Some(literal), None, None) => Test::OneOf(vec![literal]),
            (None, Some(literals), None) => Test::OneOf(literals),
            (None, None, Some(glob)) => Test::Glob(Box::new(Pattern::new(&glob).map_err(|cause| cause.to_string())?)),
            _ => return Err(format!("the condition on `{arg}` needs exactly one of `equals`, `in` and `matches`")),
        };
        if verb.is_none() && axes.is_none() {
            return Err(format!("the condition on `{arg}` changes nothing: give it a `verb` or `axes`"));
        }
        Ok(Self { argument: arg, test, verb, axes: axes.unwrap_or_default() })
    }
}

/// The impact under these conditions, with the first that matched; `None` if none did.
///
/// Each item of a list takes its own first match, and the worst item stands for the call.
pub(super) fn apply<'c>(
    conditions: &'c [Condition],
    arguments: Arguments<'_>,
    base: Impact,
    count: u64,
) -> Option<(Impact, &'c Condition)> {
    let mut sortings: HashMap<&str, Sorting> = HashMap::new();
    let mut outcome: Option<(Impact, &Condition)> = None;
    for (index, condition) in conditions.iter().enumerate() {
        let argument = condition.argument.as_str();
        let sorting = sortings.entry(argument).or_insert_with(|| Sorting::of(argument, arguments, conditions));
        if sorting.matched[index] {
            let impact =
                Impact { verb: condition.verb.unwrap_or(base.verb), axes: condition.axes.over(base.axes, count) };
            outcome = Some(outcome.map_or((impact, condition), |(earlier, first)| (earlier.worst(impact), first)));
            if sorting.all_settled_by == Some(index) {
                return outcome;
            }
        }
    }
    outcome.map(|(impact, first)| (impact.worst(base), first))
}

/// How the items of one argument fall among the conditions on it.
struct Sorting {
    /// For each condition, whether it matches an item that no earlier one has surely matched.
    matched: Vec<bool>,
    /// The condition by which every item has had a sure match.
    all_settled_by: Option<usize>,
}

impl Sorting {
    fn of(argument: &str, arguments: Arguments<'_>, conditions: &[Condition]) -> Self {
        let mut sorting = Self { matched: vec![false; conditions.len()], all_settled_by: Some(0) };
        for item in arguments::find(arguments, argument).flat_map(JsonRef::flattened) {
            let settled_by = conditions.iter().zip(&mut sorting.matched).position(|(condition, matched)| {
                let found = if condition.argument == argument { condition.test.check(item) } else { Match::No };
                *matched |= found != Match::No;
                found == Match::Yes
            });
            sorting.all_settled_by = sorting.all_settled_by.zip(settled_by).map(|(others, this)| others.max(this));
        }
        sorting
    }
}

impl Test {
    fn check(&self, value: JsonRef<'_>) -> Match {
        let direct = match (self, value.kind()) {
            (_, Kind::Array | Kind::Object) => return self.check_inside(value),
            (_, Kind::Null) => return Match::No,
            (Self::OneOf(literals), _) => literals.iter().map(|literal| literal.check(value)).fold(Match::No, Ord::max),
            (Self::Glob(pattern), _) => match value.as_text() {
                Some(text) => pattern.check(&text),
                None => pattern.check(value.spelling()).min(Match::Doubtful),
            },
        };
        match arguments::quoted_list(value) {
            Some(list) => direct.min(Match::Doubtful).max(self.check_inside(list.view())),
            None => direct,
        }
    }

    fn check_inside(&self, container: JsonRef<'_>) -> Match {
        if container.scalars().any(|value| self.check(value) != Match::No) { Match::Doubtful } else { Match::No }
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
