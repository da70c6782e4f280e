//! Recognises columns and constants in the sides of a comparison.

use std::ops::ControlFlow;

use sqlparser::ast::{
    BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, UnaryOperator, visit_expressions,
};

use crate::classify::vocabulary::Vocabulary;

/// They look like columns, and are the same for every row.
static CONSTANTS: Vocabulary =
    Vocabulary::new("current_catalog current_role current_schema current_user session_user system_user user tableoid");

/// Functions whose result varies with their column, unlike `coalesce` or `sign`.
static TRANSPARENT: Vocabulary = Vocabulary::new("lower upper btrim date date_trunc date_part age to_char md5 year");

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Column {
    pub table: Option<String>,
    pub name: String,
}

pub(super) fn folded(name: &Ident) -> String {
    if name.quote_style.is_some() { name.value.clone() } else { name.value.to_ascii_lowercase() }
}

impl Column {
    /// The column that `side` is, perhaps cast, case-folded or with a JSON field taken from it.
    pub(super) fn behind(side: &Expr) -> Option<Self> {
        use BinaryOperator::{Arrow, HashArrow, HashLongArrow, LongArrow};
        match side {
            Expr::Identifier(name) => {
                Some(Self { table: None, name: folded(name) }).filter(|column| !CONSTANTS.has(&column.name))
            }
            Expr::CompoundIdentifier(parts) => match parts.as_slice() {
                [.., table, name] => Some(Self { table: Some(folded(table)), name: folded(name) }),
                _ => None,
            },
            Expr::Nested(inner)
            | Expr::Cast { expr: inner, .. }
            | Expr::Trim { expr: inner, .. }
            | Expr::Collate { expr: inner, .. }
            | Expr::Extract { expr: inner, .. }
            | Expr::AtTimeZone { timestamp: inner, .. }
            | Expr::BinaryOp { left: inner, op: Arrow | LongArrow | HashArrow | HashLongArrow, .. } => {
                Self::behind(inner)
            }
            Expr::Tuple(parts) => parts.iter().find_map(Self::behind),
            Expr::Function(function) if TRANSPARENT.has(&function.name.to_string().to_lowercase()) => {
                let FunctionArguments::List(list) = &function.args else { return None };
                list.args.iter().find_map(|argument| match argument {
                    FunctionArg::Unnamed(FunctionArgExpr::Expr(inner)) => Self::behind(inner),
                    _ => None,
                })
            }
            _ => None,
        }
    }

    /// Every row has a key, so excluding a few keys, or none, leaves the whole table.
    pub(super) fn is_key(&self) -> bool {
        ["id", "ctid", "rowid", "oid", "pk", "uuid"].contains(&self.name.as_str())
    }

    pub(super) fn appears_in(&self, expression: &Expr) -> bool {
        let found = visit_expressions(expression, |part| {
            let is_name = matches!(part, Expr::Identifier(_) | Expr::CompoundIdentifier(_));
            match is_name.then(|| Self::behind(part)).flatten() {
                Some(other) if other.name == self.name => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        });
        found.is_break()
    }
}

/// The literal that `side` is, as a number. The ends of time count as infinite.
pub(super) fn number(side: &Expr) -> Option<f64> {
    match side {
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => number(expr).map(|value| -value),
        _ => match text(side)?.as_str() {
            date if date == "epoch" || ["0001-", "1900-", "1970-"].iter().any(|year| date.starts_with(year)) => {
                Some(f64::NEG_INFINITY)
            }
            date if date.starts_with("9999-") => Some(f64::INFINITY),
            digits => digits.parse().ok(),
        },
    }
}

/// The literal that `side` is, as text.
pub(super) fn text(side: &Expr) -> Option<String> {
    match side {
        Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => text(inner),
        Expr::Value(literal) => Some(literal.to_string().trim_matches('\'').to_owned()),
        Expr::TypedString(typed) => typed.value.clone().into_string(),
        Expr::BinaryOp { left, op: BinaryOperator::StringConcat, right } => Some(text(left)? + &text(right)?),
        _ => None,
    }
}
