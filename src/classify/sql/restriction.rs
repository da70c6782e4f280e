//! Whether a WHERE picks given rows. It must show that it does: a range, or any form not known here, picks all.

use std::collections::HashSet;

use sqlparser::ast::*;

use super::columns::{Column, folded, is_given, is_truth_value};

pub(super) struct Scope<'a> {
    /// The table whose rows are picked.
    target: Table,
    joined: Vec<Table>,
    /// Common table expressions that hold given rows.
    narrow_tables: &'a HashSet<String>,
}

/// A table of the statement, as its WHERE can name it.
struct Table {
    /// What qualifies its columns.
    name: Option<String>,
    /// It holds only given rows, so matching against it picks given rows too.
    is_narrow: bool,
}

impl Table {
    fn of(table: &TableFactor, narrow_tables: &HashSet<String>) -> Self {
        let (alias, own_name, is_narrow) = match table {
            TableFactor::Table { alias, name, .. } => {
                let own_name = name.0.last().and_then(ObjectNamePart::as_ident);
                (alias.as_ref(), own_name, narrow_tables.contains(&name.to_string().to_lowercase()))
            }
            TableFactor::Derived { alias, subquery, .. } => (alias.as_ref(), None, is_narrow(subquery, narrow_tables)),
            _ => (None, None, false),
        };
        Self { name: alias.map(|alias| &alias.name).or(own_name).map(folded), is_narrow }
    }

    fn owns(&self, column: &Column) -> bool {
        column.table.is_some() && column.table == self.name
    }
}

/// Whether a query gives only given values, or columns of given rows.
pub(super) fn is_narrow(query: &Query, narrow_tables: &HashSet<String>) -> bool {
    match &*query.body {
        // Its own WITH could give a known name to other rows.
        _ if query.with.is_some() => false,
        SetExpr::Values(values) => values.rows.iter().all(|row| row.iter().all(|value| !Column::appears_in(value))),
        SetExpr::Query(inner) => is_narrow(inner, narrow_tables),
        SetExpr::Select(select) => {
            let scope = match select.from.as_slice() {
                [only] if only.joins.is_empty() => Scope::of(only, &[], narrow_tables),
                _ => return false,
            };
            let is_own = |item: &SelectItem| match item {
                SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => {
                    is_given(expr) || scope.is_column_of(&scope.target, expr) && !matches!(expr, Expr::Tuple(_))
                }
                other => matches!(other, SelectItem::Wildcard(_)),
            };
            select.projection.iter().all(is_own)
                && (scope.target.is_narrow || scope.is_restricted_by(&select.selection))
        }
        _ => false,
    }
}

impl<'a> Scope<'a> {
    pub(super) fn of(table: &TableWithJoins, others: &[TableWithJoins], narrow_tables: &'a HashSet<String>) -> Self {
        let others = others.iter().map(|other| &other.relation).chain(table.joins.iter().map(|join| &join.relation));
        let joined = others.map(|other| Table::of(other, narrow_tables)).collect();
        Self { target: Table::of(&table.relation, narrow_tables), joined, narrow_tables }
    }

    pub(super) fn of_merge(table: &TableFactor, source: &TableFactor, narrow_tables: &'a HashSet<String>) -> Self {
        Self { target: Table::of(table, narrow_tables), joined: vec![Table::of(source, narrow_tables)], narrow_tables }
    }

    /// Whether these conditions, which must all hold, pick given rows of the target.
    pub(super) fn is_restricted_by<'e>(&self, conditions: impl IntoIterator<Item = &'e Expr>) -> bool {
        /// Each joined table costs a pass over the conditions.
        const MOST_JOINS: usize = 8;
        let all = Vec::from_iter(conditions.into_iter().flat_map(|condition| parts(condition, &BinaryOperator::And)));
        let is_pinned = |source: &Table| all.iter().any(|condition| self.pins(source, condition, false));
        is_pinned(&self.target)
            || self.joined.iter().take(MOST_JOINS).any(|other| {
                all.iter().any(|condition| self.links(other, condition)) && (other.is_narrow || is_pinned(other))
            })
    }

    /// Whether `condition` equates a column of the target with one of `other`.
    fn links(&self, other: &Table, condition: &Expr) -> bool {
        let Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = condition else { return false };
        [(left, right), (right, left)]
            .into_iter()
            .any(|(ours, theirs)| self.is_column_of(&self.target, ours) && self.is_column_of(other, theirs))
    }

    fn is_column_of(&self, source: &Table, side: &Expr) -> bool {
        Column::behind(side)
            .is_some_and(|column| source.owns(&column) || column.table.is_none() && self.joined.is_empty())
    }

    /// As one of several alternatives a truth value shows nothing, since two of them cover a column.
    fn pins(&self, source: &Table, condition: &Expr, is_alternative: bool) -> bool {
        let is_column = |side: &Expr| self.is_column_of(source, side);
        let is_value = |side: &Expr| match side {
            Expr::Subquery(query) => is_narrow(query, self.narrow_tables),
            _ => is_given(side) && !(is_alternative && is_truth_value(side)),
        };
        match condition {
            Expr::BinaryOp { op: BinaryOperator::Or, .. } => parts(condition, &BinaryOperator::Or)
                .into_iter()
                .all(|way| parts(way, &BinaryOperator::And).into_iter().any(|part| self.pins(source, part, true))),
            Expr::BinaryOp { left, op: BinaryOperator::Eq, right } | Expr::IsNotDistinctFrom(left, right) => {
                is_column(left) && is_value(right) || is_column(right) && is_value(left)
            }
            Expr::AnyOp { left, compare_op: BinaryOperator::Eq, right, .. } => is_column(left) && is_value(right),
            Expr::In { expr, target: InTarget::List(list), negated: false, .. } => {
                is_column(expr) && list.iter().all(|item| is_given(item) && !is_truth_value(item))
            }
            Expr::In { expr, target: InTarget::Subquery(query), negated: false, .. } => {
                is_column(expr) && is_narrow(query, self.narrow_tables)
            }
            _ => false,
        }
    }
}

/// The conditions that `joiner` joins.
fn parts<'e>(condition: &'e Expr, joiner: &BinaryOperator) -> Vec<&'e Expr> {
    let (mut parts, mut pending) = (Vec::new(), vec![condition]);
    while let Some(part) = pending.pop() {
        match part {
            Expr::Nested(inner) => pending.push(inner),
            Expr::BinaryOp { left, op, right } if op == joiner => pending.extend([&**right, &**left]),
            _ => parts.push(part),
        }
    }
    parts
}
