//! Recognises columns and given values in the sides of a comparison.

use std::ops::ControlFlow;

use sqlparser::ast::{
    BinaryOperator, DataType, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, UnaryOperator, Value,
    visit_expressions,
};

use crate::classify::vocabulary::Vocabulary;

/// They look like columns, and are the same for every row.
static CONSTANTS: Vocabulary =
    Vocabulary::new("current_catalog current_role current_schema current_user session_user system_user user tableoid");

/// Functions that keep values apart, unlike `coalesce`, `sign` or `year`.
static TRANSPARENT: Vocabulary = Vocabulary::new("lower upper btrim date md5 unhex uuid_to_bin");

pub(super) struct Column {
    pub table: Option<String>,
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
                let is_variable = name.value.starts_with('@');
                (!is_variable && !CONSTANTS.has(&folded(name))).then_some(Self { table: None })
            }
            Expr::CompoundIdentifier(parts) => match parts.as_slice() {
                [.., table, _] => Some(Self { table: Some(folded(table)) }),
                _ => None,
            },
            Expr::Cast { data_type: DataType::Bool | DataType::Boolean, .. } => None,
            Expr::Nested(inner)
            | Expr::Cast { expr: inner, .. }
            | Expr::Trim { expr: inner, .. }
            | Expr::Collate { expr: inner, .. }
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

    /// A subquery counts, since it may refer to one.
    pub(super) fn appears_in(expression: &Expr) -> bool {
        any_part(expression, &|part| {
            matches!(
                part,
                Expr::Identifier(_)
                    | Expr::CompoundIdentifier(_)
                    | Expr::CompoundFieldAccess { .. }
                    | Expr::Subquery(_)
            )
        })
    }
}

/// Whether `side` is spelt out in the statement, or is a parameter of it.
pub(super) fn is_given(side: &Expr) -> bool {
    use BinaryOperator::{Minus, Multiply, Plus};
    !any_part(side, &|part| match part {
        Expr::Value(_)
        | Expr::TypedString(_)
        | Expr::Nested(_)
        | Expr::Cast { .. }
        | Expr::Tuple(_)
        | Expr::Array(_) => false,
        Expr::UnaryOp { op: UnaryOperator::Minus, .. } | Expr::BinaryOp { op: Plus | Minus | Multiply, .. } => false,
        Expr::Function(function) => !TRANSPARENT.has(&function.name.to_string().to_lowercase()),
        _ => true,
    })
}

pub(super) fn is_truth_value(side: &Expr) -> bool {
    any_part(side, &|part| matches!(part, Expr::Value(literal) if matches!(literal.value, Value::Boolean(_))))
}

/// `wanted` is not generic, since the compiler would copy the walk of the whole grammar for each caller.
fn any_part(expression: &Expr, wanted: &dyn Fn(&Expr) -> bool) -> bool {
    visit_expressions(expression, |part| if wanted(part) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        .is_break()
}
