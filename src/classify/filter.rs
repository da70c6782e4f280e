//! Whether a filter picks given things, or may pick any number of them. It must show that it picks given ones.

use super::arguments::{self, Arguments};
use super::names::split;
use super::sql;
use super::vocabulary::Vocabulary;
use crate::wire::{JsonRef, Kind};

/// Past any of these limits a filter is open.
const LONGEST: usize = 64 << 10;
const DEEPEST: u8 = 16;
const MOST_CLAUSES: u8 = 16;

static EQUALS: Vocabulary = Vocabulary::new("= == eq equal equals is in oid uuid date numberlong numberint binary");
/// Operators of MongoDB, Prisma, Hasura, Elasticsearch and their like that leave the number of matches open.
static OPEN_OPERATORS: Vocabulary = Vocabulary::new(
    "gt gte ge lt lte le ne neq nin not nor like ilike regex regexp contains icontains startswith endswith starts ends
     between range exists isnull wildcard prefix fuzzy greater less except min max",
);
static TIMES: Vocabulary = Vocabulary::new("time date timestamp ts age days");
static ENDS: Vocabulary = Vocabulary::new("start end from to min max retention");
static BOUNDS: Vocabulary = Vocabulary::new("before after older newer since until cutoff");
/// These name the field that a sibling tests.
static LABELS: Vocabulary = Vocabulary::new("key field property column path attribute");
static OPTIONS: Vocabulary =
    Vocabulary::new("limit offset skip sort order boost mode query_string match_all minimum_should_match");

/// Whether the filter in the argument `name` is absent, empty, a range, or in a form that is not known.
pub(super) fn is_open(arguments: Arguments<'_>, name: &str) -> bool {
    let mut reader = FilterReader::default();
    let mut all_pick = None;
    arguments::visit(arguments, name, &mut |value, _| all_pick = Some(all_pick != Some(false) && reader.picks(value)));
    all_pick != Some(true)
}

/// Whether the words of a name are those of `older_than` or `start_date`.
pub(super) fn bounds_a_time(name: &[String]) -> bool {
    BOUNDS.has_any(name) || TIMES.has_any(name) && ENDS.has_any(name)
}

/// Reads the filters of one call.
#[derive(Default)]
pub(super) struct FilterReader {
    clauses: u8,
}

/// Where a value lies within a filter.
#[derive(Clone, Copy)]
struct Nesting {
    depth: u8,
    /// As one of several alternatives a truth value shows nothing, since two of them cover a field.
    is_alternative: bool,
    /// Inside a field, `from` and `to` are the ends of a range.
    is_in_a_field: bool,
}

impl FilterReader {
    pub(super) fn picks(&mut self, filter: JsonRef<'_>) -> bool {
        filter.bytes().len() <= LONGEST
            && self.filter(filter, Nesting { depth: DEEPEST, is_alternative: false, is_in_a_field: false })
    }

    fn filter(&mut self, filter: JsonRef<'_>, nesting: Nesting) -> bool {
        let Some(depth) = nesting.depth.checked_sub(1) else { return false };
        let nesting = Nesting { depth, ..nesting };
        match filter.kind() {
            Kind::Object => self.object(filter, nesting),
            Kind::Array => match Vec::from_iter(filter.items().take(4)).as_slice() {
                [field, operator, value] if field.is(Kind::String) => {
                    is_equality(*operator) && is_given(*value, nesting)
                }
                // Odoo and others put their operators in the list too.
                _ if filter.items().any(|item| ["|", "!", "or", "OR"].iter().any(|word| item.is_text(word))) => false,
                _ => filter.items().any(|item| self.filter(item, nesting)),
            },
            _ => match arguments::quoted_json(filter) {
                Some(json) => self.filter(json.view().without_repeats().view(), nesting),
                None => filter.as_text().is_some_and(|text| self.clause(text.trim())),
            },
        }
    }

    fn object(&mut self, object: JsonRef<'_>, nesting: Nesting) -> bool {
        if let Some(operator) = ["op", "operator", "comparator"].into_iter().find_map(|key| object.get(key)) {
            let mut values =
                object.members().filter(|(key, _)| key.as_text().is_some_and(|key| key.starts_with("value")));
            return is_equality(operator) && values.any(|(_, value)| is_given(value, nesting));
        }
        // In `{key: "age", range: {gt: 1}}` the first member is no test of its own.
        let has_labels = object.members().any(|(key, value)| {
            let key = key.as_text().unwrap_or_default();
            value.is(Kind::Object) || key == "value" || OPEN_OPERATORS.has(&key)
        });
        object.members().any(|(key, value)| {
            let key = key.as_text().unwrap_or_default();
            !(has_labels && LABELS.has(&key) && value.is(Kind::String)) && self.member(&key, value, nesting)
        })
    }

    fn member(&mut self, key: &str, value: JsonRef<'_>, nesting: Nesting) -> bool {
        let word = key.trim_start_matches(['$', '_']).to_ascii_lowercase();
        match word.as_str() {
            "or" | "should" => {
                let nesting = Nesting { is_alternative: true, ..nesting };
                value.items().next().is_some() && value.items().all(|way| self.filter(way, nesting))
            }
            "and" | "must" | "filter" | "where" | "query" | "elemmatch" if key != "$where" => {
                self.filter(value, nesting)
            }
            _ if key.starts_with('$') => EQUALS.has(&word) && self.value(value, nesting),
            _ if OPTIONS.has(&word) || nesting.is_in_a_field && ENDS.has(&word) => false,
            _ => {
                let name = split(key);
                !OPEN_OPERATORS.has_any(&name) && !bounds_a_time(&name) && self.value(value, nesting)
            }
        }
    }

    fn value(&mut self, value: JsonRef<'_>, nesting: Nesting) -> bool {
        match value.kind() {
            Kind::Object => self.filter(value, Nesting { is_in_a_field: true, ..nesting }),
            Kind::Array if value.items().any(|item| item.is(Kind::Object)) => value
                .items()
                .all(|item| item.is(Kind::Object) && self.filter(item, Nesting { is_alternative: true, ..nesting })),
            _ => is_given(value, nesting),
        }
    }

    /// A label selector, a WHERE or an OData filter.
    fn clause(&mut self, text: &str) -> bool {
        if is_selector_of_given_labels(text) {
            return true;
        }
        self.clauses = self.clauses.saturating_add(1);
        let keyword = text.split_at_checked("where ".len()).filter(|(start, _)| start.eq_ignore_ascii_case("where "));
        let condition = keyword.map_or(text, |(_, rest)| rest).replace(" eq ", " = ").replace("==", "=");
        self.clauses <= MOST_CLAUSES && !condition.is_empty() && sql::picks_given_rows(&condition)
    }
}

fn is_equality(operator: JsonRef<'_>) -> bool {
    operator.as_text().is_some_and(|text| EQUALS.has(&text.trim_start_matches('$').to_ascii_lowercase()))
}

/// A null is not one, since it matches whatever lacks the field.
fn is_given(value: JsonRef<'_>, nesting: Nesting) -> bool {
    let may_be_a_truth_value = !nesting.is_alternative && !value.is(Kind::Array);
    let is_one = |item: JsonRef<'_>| match item.as_text() {
        Some(text) => is_plain_value(&text),
        None => item.as_f64().is_some() || item.as_bool().is_some() && may_be_a_truth_value,
    };
    value.flattened().next().is_some() && value.flattened().all(is_one)
}

/// It is no pattern, and does not start with an operator, as `>5` and PostgREST's `gt.5` do.
fn is_plain_value(text: &str) -> bool {
    let has_operator = text.split_once('.').is_some_and(|(start, _)| OPEN_OPERATORS.has(start) || start == "is");
    !text.is_empty() && !text.contains(['*', '%']) && !text.starts_with(['<', '>', '!', '~', '^']) && !has_operator
}

/// As in `app=web,tier!=db` or `env in (qa)`, all of whose terms must hold.
fn is_selector_of_given_labels(text: &str) -> bool {
    let is_label = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    let is_key = |key: &str| key.starts_with(|c: char| c.is_ascii_alphabetic()) && is_label(key);
    if let Some((key, values)) = text.strip_suffix(')').and_then(|text| text.split_once(" in (")) {
        return is_key(key)
            && values.split(',').map(str::trim).all(|value| is_label(value) && is_plain_value(value) && value != key);
    }
    let pins = |term: &str| {
        let sides = term.split_once("==").or_else(|| term.split_once('='));
        sides.is_some_and(|(key, value)| is_key(key) && is_label(value) && is_plain_value(value) && key != value)
    };
    let terms = || text.split(',').map(str::trim);
    terms().all(|term| !term.contains(char::is_whitespace)) && terms().any(pins)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::wire::Json;

    fn check(filters: Value, expected: bool) {
        for filter in filters.as_array().unwrap() {
            let as_text = Some(json!(filter.to_string())).filter(|_| filter.is_object());
            for filter in as_text.iter().chain([filter]) {
                assert_eq!(is_open(Json::of(&json!({"f": filter})).view(), "f"), expected, "{filter}");
            }
        }
    }

    #[test]
    fn equality_with_given_values_is_scoped() {
        let filters = json!([
            {"_id": {"$oid": "65a1"}}, {"status": "draft", "age": {"$gt": 3}}, {"id": {"$in": [1, 2]}},
            {"$or": [{"id": 1}, {"owner": {"email": "a@example.com"}}]}, {"term": {"user": "ada"}},
            {"must": [{"key": "city", "match": {"value": "Oslo"}}]}, [{"field": "id", "op": "eq", "value": 7}],
            [["id", "=", 7]], "id = 7 AND seen < now()", "WHERE name == \"ada\"", "id eq 7", "app=web,tier!=db",
            "env in (qa, dev)",
        ]);
        check(filters, false);
    }

    #[test]
    fn all_else_is_open() {
        let filters = json!([
            null, {}, [], "", " { } ", "*", true, {"a": {}}, {"gone": null}, {"_id": {"$exists": true}},
            {"age": {"$gte": 0}}, {"id": {"$ne": 1}}, {"$or": [{"id": 1}, {}]}, {"$or": [{"a": true}, {"a": false}]},
            {"$and": []}, {"$where": "id = 1"}, {"$comment": "x"}, {"$nor": [{"id": 1}]}, {"name": {"$regex": "a"}},
            {"age__gt": 1}, {"createdBefore": "2024"}, {"id": "gt.0"}, {"match_all": {}}, {"limit": 5},
            {"must": [{"key": "age", "range": {"gt": 1}}]}, {"must_not": [{"id": 1}]},
            {"field": "id", "operator": ">", "value": 0}, [["id", ">", 0]], "1=1", "id=id", "id > 5", "id = 1 OR true",
            {"made": {"from": 1, "to": 9}}, {"start_date": "2020-01-01"},
            "id = 1; DELETE FROM t WHERE id = 2", "app", "app!=web", "{\"a\": 1, \"a\": {\"$gt\": 0}}",
        ]);
        check(filters, true);
        assert!(is_open(Arguments::EMPTY_OBJECT, "f"));
    }
}
