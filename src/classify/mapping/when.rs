//! `when:`: conditions on arguments that override an entry's verb or axes.
//!
//! We cannot know how a server reads an odd spelling of a value. So a doubtful match counts both
//! ways and the worse class stands: doubt can tighten a class, and never relax it.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::axes::PartialAxes;
use super::pattern::Pattern;
use crate::classify::arguments::{self, Arguments};
use crate::classify::class::Impact;
use crate::decision::Verb;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    No,
    Doubtful,
    Yes,
}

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
    arguments: &Arguments,
    base: Impact,
    count: u64,
) -> Option<(Impact, &'c Condition)> {
    let mut unsettled: HashMap<&str, Vec<&Value>> = HashMap::new();
    let mut outcome: Option<(Impact, &Condition)> = None;
    for condition in conditions {
        let items = unsettled.entry(&condition.argument).or_insert_with(|| {
            arguments::find(arguments, &condition.argument).into_iter().flat_map(arguments::items).collect()
        });
        let mut matched = false;
        items.retain(|item| {
            let found = condition.test.check(item);
            matched |= found != Match::No;
            found != Match::Yes
        });
        if matched {
            let impact =
                Impact { verb: condition.verb.unwrap_or(base.verb), axes: condition.axes.over(base.axes, count) };
            outcome = Some(outcome.map_or((impact, condition), |(earlier, first)| (earlier.worst(impact), first)));
            if items.is_empty() {
                return outcome;
            }
        }
    }
    outcome.map(|(impact, first)| (impact.worst(base), first))
}

impl Test {
    fn check(&self, value: &Value) -> Match {
        let direct = match (self, value) {
            (_, Value::Array(list)) => return self.check_inside(list.iter()),
            (_, Value::Object(object)) => return self.check_inside(object.values()),
            (_, Value::Null) => return Match::No,
            (Self::OneOf(literals), _) => literals.iter().map(|literal| literal.check(value)).fold(Match::No, Ord::max),
            (Self::Glob(pattern), Value::String(text)) => pattern.check(text),
            (Self::Glob(pattern), _) => pattern.check(&value.to_string()).min(Match::Doubtful),
        };
        match arguments::quoted_list(value) {
            Some(list) => direct.min(Match::Doubtful).max(self.check_inside(list.iter())),
            None => direct,
        }
    }

    fn check_inside<'v>(&self, mut values: impl Iterator<Item = &'v Value>) -> Match {
        if values.any(|value| self.check(value) != Match::No) { Match::Doubtful } else { Match::No }
    }
}

impl Literal {
    fn check(&self, value: &Value) -> Match {
        let same = match self {
            Self::Switch(on) => value.as_bool() == Some(*on),
            Self::Number(number) => value.as_f64() == Some(*number),
            Self::Text(text) => value.as_str() == Some(text),
        };
        if same {
            return Match::Yes;
        }
        let spelling = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        let number = spelling.parse::<f64>().ok().or(value.as_bool().map(f64::from));
        let alike = match self {
            // To JavaScript every string but the empty one is true, "false" among them.
            Self::Switch(true) => value.as_str().map_or(number != Some(0.0), |text| !text.is_empty()) && value != false,
            Self::Switch(false) => {
                number == Some(0.0) || ["", "false", "f", "no", "n", "off"].contains(&&*spelling.to_lowercase())
            }
            Self::Number(expected) => number == Some(*expected),
            Self::Text(text) => text.trim().to_lowercase() == spelling.to_lowercase(),
        };
        if alike { Match::Doubtful } else { Match::No }
    }
}
