//! Whether a WHERE really picks some rows. It must show that it does: any form not known here picks all.

use std::collections::{HashMap, HashSet};

use sqlparser::ast::*;

use super::columns::{Column, folded, number, text};

/// A bound on a key beyond this excludes nothing in practice.
const BEYOND_ANY_KEY: f64 = 999_999.0;

/// How much of a column's range a condition lets through.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Share {
    Point,
    Half,
    AllBut,
}

/// The alternatives that a condition allows. `None` stands for every row.
type Picks = Option<Vec<(String, Share)>>;

#[derive(Clone)]
pub(super) struct Scope<'a> {
    /// The table being changed. With `None`, a condition on any table counts.
    target: Option<String>,
    joined: Joined,
    narrow_tables: &'a HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Joined {
    Nothing,
    WholeTables,
    /// Only some rows, so matching against them picks some rows too.
    Narrow,
}

impl<'a> Scope<'a> {
    pub(super) fn anywhere(narrow_tables: &'a HashSet<String>) -> Self {
        Self { target: None, joined: Joined::Nothing, narrow_tables }
    }

    pub(super) fn of(table: &TableWithJoins, others: &[TableWithJoins], narrow_tables: &'a HashSet<String>) -> Self {
        let others = others.iter().map(|other| &other.relation).chain(table.joins.iter().map(|join| &join.relation));
        Self::anywhere(narrow_tables).aimed_at(&table.relation).joined_with(others)
    }

    pub(super) fn of_merge(table: &TableFactor, source: &TableFactor, narrow_tables: &'a HashSet<String>) -> Self {
        Self::anywhere(narrow_tables).aimed_at(table).joined_with(std::iter::once(source))
    }

    fn aimed_at(self, table: &TableFactor) -> Self {
        let name = match table {
            TableFactor::Table { alias: Some(alias), .. } => Some(&alias.name),
            TableFactor::Table { name, .. } => name.0.last().and_then(ObjectNamePart::as_ident),
            _ => None,
        };
        Self { target: Some(name.map(folded).unwrap_or_default()), ..self }
    }

    fn joined_with<'t>(self, others: impl Iterator<Item = &'t TableFactor>) -> Self {
        let all_narrow = others.map(|other| self.is_narrow_table(other)).reduce(|all, narrow| all && narrow);
        let joined = all_narrow.map_or(self.joined, |narrow| if narrow { Joined::Narrow } else { Joined::WholeTables });
        Self { joined, ..self }
    }

    /// Whether these conditions, which must all hold, leave out some of the target's rows.
    pub(super) fn is_restricted_by<'e>(&self, conditions: impl IntoIterator<Item = &'e Expr>) -> bool {
        self.all_of(conditions.into_iter().flat_map(|condition| parts(condition, false, true)).collect()).is_some()
    }

    pub(super) fn is_narrow(&self, query: &Query) -> bool {
        let limit = match &query.limit_clause {
            Some(LimitClause::LimitOffset { limit, .. }) => limit.as_ref(),
            _ => query.fetch.as_ref().and_then(|fetch| fetch.quantity.as_ref()),
        };
        limit.and_then(number).is_some_and(|rows| (0.0..BEYOND_ANY_KEY).contains(&rows))
            || match &*query.body {
                SetExpr::Values(_) => true,
                SetExpr::Query(inner) => self.is_narrow(inner),
                SetExpr::Select(select) => {
                    Self::anywhere(self.narrow_tables).is_restricted_by(&select.selection)
                        || matches!(select.from.as_slice(), [only] if only.joins.is_empty() && self.is_narrow_table(&only.relation))
                }
                _ => false,
            }
    }

    /// Nothing is in an empty list, so `NOT IN` one picks every row.
    fn may_have_rows(&self, query: &Query) -> bool {
        let reads_a_table = query.body.as_select().filter(|select| !select.from.is_empty());
        reads_a_table.is_some_and(|select| select.selection.is_none() || self.is_narrow(query))
    }

    fn is_narrow_table(&self, table: &TableFactor) -> bool {
        match table {
            TableFactor::Derived { subquery, .. } => self.is_narrow(subquery),
            TableFactor::Table { name, .. } => self.narrow_tables.contains(&name.to_string().to_lowercase()),
            _ => false,
        }
    }

    fn all_of(&self, conditions: Vec<(&Expr, bool)>) -> Picks {
        let narrowest = |scope: &Self| {
            let picks = conditions.iter().filter_map(|&(condition, negated)| scope.one(condition, negated));
            picks.min_by_key(|picks| picks.iter().map(|(_, share)| *share).max())
        };
        narrowest(self).or_else(|| {
            let link = conditions.iter().find_map(|&(condition, negated)| self.link(condition).filter(|_| !negated))?;
            let other_is_filtered =
                || self.target.is_some() && narrowest(&Self::anywhere(self.narrow_tables)).is_some();
            (self.joined == Joined::Narrow || other_is_filtered()).then(|| vec![(link.name, Share::Half)])
        })
    }

    /// The target's column, if `condition` equates it with another table's.
    fn link(&self, condition: &Expr) -> Option<Column> {
        let Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = condition else { return None };
        let (left, right) = (Column::behind(left)?, Column::behind(right)?);
        let is_link = self.joined != Joined::Nothing && left.table != right.table;
        [left, right].into_iter().find(|column| is_link && column.table == self.target)
    }

    fn one(&self, condition: &Expr, negated: bool) -> Picks {
        let alternatives = parts(condition, negated, false);
        if alternatives.len() == 1 {
            return self.comparison(condition, negated);
        }
        let mut picks = Vec::new();
        for (alternative, negated) in alternatives {
            picks.extend(self.all_of(parts(alternative, negated, true))?);
        }
        // Alternatives on one column may cover it between them, as in `a < 5 OR a >= 5`.
        let mut seen: HashMap<&str, Share> = HashMap::new();
        for (column, share) in &picks {
            let earlier = seen.insert(column, seen.get(column.as_str()).map_or(*share, |earlier| *earlier.max(share)));
            if earlier.is_some_and(|earlier| earlier.max(*share) == Share::AllBut || earlier.min(*share) == Share::Half)
            {
                return None;
            }
        }
        Some(picks)
    }

    fn column(&self, side: &Expr) -> Option<Column> {
        Column::behind(side)
            .filter(|column| self.target.is_none() || self.joined == Joined::Nothing || column.table == self.target)
    }

    fn comparison(&self, condition: &Expr, negated: bool) -> Picks {
        let (column, share) = match condition {
            Expr::BinaryOp { left, op, right } => {
                self.binary(left, op, right, negated, false).or_else(|| self.binary(right, op, left, negated, true))?
            }
            Expr::IsNull(side) => (self.column(side)?, point(negated)),
            Expr::IsNotNull(side) => (self.column(side)?, point(!negated)),
            Expr::IsNotDistinctFrom(left, right) => self.binary(left, &BinaryOperator::Eq, right, negated, false)?,
            Expr::IsDistinctFrom(left, right) => self.binary(left, &BinaryOperator::Eq, right, !negated, false)?,
            Expr::In { expr, target: InTarget::List(list), negated: not, .. } => {
                let column = self.column(expr).filter(|column| !list.iter().any(|item| column.appears_in(item)))?;
                let both_ways =
                    ["true", "false"].iter().all(|way| list.iter().any(|item| text(item).as_deref() == Some(way)));
                (Some(column).filter(|_| !both_ways)?, point(negated != *not))
            }
            Expr::In { expr, target: InTarget::Subquery(query), negated: not, .. } => {
                let picks_some = if negated == *not { self.is_narrow(query) } else { self.may_have_rows(query) };
                (self.column(expr).filter(|_| picks_some)?, Share::Half)
            }
            Expr::AnyOp { left, compare_op: BinaryOperator::Eq, right, .. } => match &**right {
                Expr::Subquery(query) => {
                    (self.column(left).filter(|_| !negated && self.is_narrow(query))?, Share::Half)
                }
                _ => self
                    .binary(left, &BinaryOperator::Eq, right, negated, false)
                    .or_else(|| Some((self.column(right)?, point(negated))).filter(|_| text(left).is_some()))?,
            },
            Expr::Between { expr, negated: not, low, high } if negated == *not => self
                .binary(expr, &BinaryOperator::GtEq, low, false, false)
                .or_else(|| self.binary(expr, &BinaryOperator::LtEq, high, false, false))?,
            Expr::Like { expr, pattern, negated: not, .. } | Expr::ILike { expr, pattern, negated: not, .. } => {
                let says_something = text(pattern)?.contains(|c| !matches!(c, '%' | '_'));
                (self.column(expr).filter(|_| says_something)?, point(negated != *not))
            }
            Expr::Exists { subquery, negated: not } => return self.exists(subquery, negated != *not),
            flag => (self.column(flag)?, Share::Half),
        };
        (share != Share::AllBut || !column.is_key()).then(|| vec![(column.name, share)])
    }

    /// `side op other`, or with `mirrored`, `other op side`.
    fn binary(
        &self,
        side: &Expr,
        op: &BinaryOperator,
        other: &Expr,
        negated: bool,
        mirrored: bool,
    ) -> Option<(Column, Share)> {
        use BinaryOperator::*;
        let column = self.column(side)?;
        let is_one_value = *op == Eq
            && matches!(other, Expr::Subquery(query) if query.body.as_select().is_some_and(|select| !select.from.is_empty()));
        let is_join = Column::behind(other).is_some_and(|other| other.table != column.table);
        if is_join || column.appears_in(other) && !is_one_value {
            return None;
        }
        let literal = text(other).unwrap_or_default();
        let share = match op {
            Eq | NotEq if literal == "true" || literal == "false" => Share::Half,
            Eq => point(negated),
            NotEq => point(!negated),
            AtArrow | Question | PGOverlap | AtAt | PGStartsWith | PGRegexMatch | PGRegexIMatch if !mirrored => {
                literal.contains(char::is_alphanumeric).then(|| point(negated))?
            }
            Gt | GtEq | Lt | LtEq => {
                let is_lower_bound = matches!(op, Gt | GtEq) ^ negated ^ mirrored;
                let is_inclusive = matches!(op, GtEq | LtEq) ^ negated;
                let lowest = f64::from(u8::from(column.is_key() || column.name.ends_with("_id")));
                let excludes_nothing =
                    number(other).map_or(literal.is_empty() && text(other).is_some(), |bound| match is_lower_bound {
                        true => bound < lowest || bound == lowest && is_inclusive,
                        false => bound.is_infinite() || column.is_key() && bound >= BEYOND_ANY_KEY,
                    });
                (!excludes_nothing).then_some(Share::Half)?
            }
            _ => return None,
        };
        Some((column, share))
    }

    /// A subquery that does not refer to the target gives the same answer for every row.
    fn exists(&self, subquery: &Query, negated: bool) -> Picks {
        let select = subquery.body.as_select()?;
        let inner = self.clone().joined_with(select.from.iter().map(|table| &table.relation));
        let conditions = parts(select.selection.as_ref()?, false, true);
        let link = conditions.iter().find_map(|(condition, _)| inner.link(condition))?;
        (negated || inner.all_of(conditions).is_some()).then(|| vec![(link.name, Share::Half)])
    }
}

fn point(negated: bool) -> Share {
    if negated { Share::AllBut } else { Share::Point }
}

/// The parts that must all hold (or, without `all`, of which one must), each with whether it is negated.
fn parts(condition: &Expr, negated: bool, all: bool) -> Vec<(&Expr, bool)> {
    let (mut parts, mut pending) = (Vec::new(), vec![(condition, negated)]);
    while let Some((part, negated)) = pending.pop() {
        match part {
            Expr::Nested(inner) | Expr::IsTrue(inner) | Expr::IsNotFalse(inner) => pending.push((inner, negated)),
            Expr::UnaryOp { op: UnaryOperator::Not, expr: inner } | Expr::IsFalse(inner) | Expr::IsNotTrue(inner) => {
                pending.push((inner, !negated));
            }
            Expr::BinaryOp { left, op: op @ (BinaryOperator::And | BinaryOperator::Or), right }
                if (*op == BinaryOperator::And) ^ negated == all =>
            {
                pending.extend([(&**right, negated), (&**left, negated)]);
            }
            _ => parts.push((part, negated)),
        }
    }
    parts
}
