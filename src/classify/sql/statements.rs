//! Walks a statement, and notes each thing that it does, however deep inside.

use std::collections::HashSet;
use std::ops::ControlFlow;

use sqlparser::ast::{self, *};

use super::columns::folded;
use super::effects::{alteration_effect, ends_with_the_transaction, insert_effect, is_harmless, may_run_the_statement};
use super::finding::{Effect, Finding};
use super::keywords::{self, FirstWords};
use super::restriction::{self, Scope};
use super::{Dialect, functions};

const UNKNOWN_STATEMENT: &str = "has a statement whose effect cannot be told from its text";
const UNKNOWN_FUNCTION: &str = "calls a function that is not a built-in known to change nothing";

pub(super) struct Inspector<'a> {
    dialect: Dialect,
    finding: &'a mut Finding,
    in_transaction: bool,
    /// Inside an EXPLAIN that only plans. Planning can still call functions.
    only_planned: bool,
    /// What the first words of the statement say that it does.
    suggested: Option<Effect>,
    /// Common table expressions that pick some rows rather than all.
    narrow_tables: HashSet<String>,
}

impl<'a> Inspector<'a> {
    pub(super) fn new(dialect: Dialect, finding: &'a mut Finding) -> Self {
        Self {
            dialect,
            finding,
            in_transaction: false,
            only_planned: false,
            suggested: None,
            narrow_tables: HashSet::new(),
        }
    }

    pub(super) fn inspect(&mut self, text: &str, parse: impl FnOnce() -> Option<Statement>) {
        self.only_planned = false;
        self.narrow_tables.clear();
        self.suggested = match keywords::opening(text) {
            FirstWords::Decides(effect) => return effect.into_iter().for_each(|effect| self.note(effect)),
            FirstWords::Suggests(effect) => Some(effect),
            FirstWords::SaysNothing => None,
        };
        match parse() {
            Some(statement) => drop(statement.visit(self)),
            None => {
                self.suggested.into_iter().for_each(|effect| self.note(effect));
                self.finding.give_up("has a statement that cannot be parsed");
            }
        }
    }

    fn note(&mut self, effect: Effect) {
        if !self.only_planned {
            self.finding.add(effect);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        use Statement::*;
        match statement {
            Query(_) | ExplainTable { .. } | Copy { to: true, target: CopyTarget::Stdout, .. } => {}
            ShowVariable { .. } | ShowVariables { .. } | ShowStatus { .. } | ShowCreate { .. } | ShowColumns { .. } => {
            }
            ShowDatabases { .. } | ShowSchemas { .. } | ShowTables { .. } | ShowViews { .. } | ShowCharset(_) => {}
            ShowObjects(_)
            | ShowCatalogs { .. }
            | ShowFunctions { .. }
            | ShowCollation { .. }
            | ShowProcessList { .. } => {}
            Explain { analyze, options, .. } => {
                self.only_planned = !analyze && !options.iter().flatten().any(may_run_the_statement);
            }
            StartTransaction { statements, .. } if statements.is_empty() => self.in_transaction = true,
            Commit { .. } | Rollback { .. } | Savepoint { .. } | ReleaseSavepoint { .. } => {
                // Alone they settle work that an earlier call left open, so they are no read.
                if !self.in_transaction {
                    self.note(Effect::Upkeep);
                }
            }
            Set(set) if ends_with_the_transaction(set) => {}
            Set(set) if is_harmless(set) => self.note(Effect::Upkeep),
            Use(ast::Use::Object(_) | ast::Use::Database(_) | ast::Use::Schema(_) | ast::Use::Warehouse(_)) => {
                self.note(Effect::Upkeep)
            }
            // ClickHouse can insert into a function, which is a file or another server.
            Insert(insert) if matches!(insert.table, TableObject::TableName(_)) => self.note(insert_effect(insert)),
            Update(update) => {
                let (UpdateTableFromKind::BeforeSet(from) | UpdateTableFromKind::AfterSet(from)) =
                    update.from.as_ref().unwrap_or(const { &UpdateTableFromKind::AfterSet(Vec::new()) });
                let scope = Scope::of(&update.table, from, &self.narrow_tables);
                let some = scope.is_restricted_by(update.selection.as_ref());
                self.note(if some { Effect::UpdatesSome } else { Effect::UpdatesAll });
            }
            Delete(delete) => {
                let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
                let using = delete.using.as_deref().unwrap_or_default();
                let some = matches!(from.as_slice(), [table] if delete.tables.is_empty()
                    && Scope::of(table, using, &self.narrow_tables).is_restricted_by(delete.selection.as_ref()));
                self.note(if some { Effect::DeletesSome } else { Effect::DeletesAll });
            }
            Merge(merge) => merge.clauses.iter().for_each(|clause| self.merge_clause(merge, clause)),
            CreateTable(table) => self.note(if table.or_replace { Effect::Drops } else { Effect::Creates }),
            CreateView(view) if view.or_replace || view.or_alter => self.note(Effect::Redefines),
            CreateView(_) | CreateIndex(_) | CreateSequence { .. } | CreateType { .. } | CreateDomain(_) => {
                self.note(Effect::Creates)
            }
            CreateSchema { or_replace, .. } | CreateDatabase { or_replace, .. } => {
                self.note(if *or_replace { Effect::Drops } else { Effect::Creates })
            }
            AlterTable(alter) => alter.operations.iter().for_each(|operation| self.note(alteration_effect(operation))),
            Drop { .. } | Truncate(_) => self.note(Effect::Drops),
            _ => match self.suggested {
                Some(effect) => self.note(effect),
                None => self.finding.give_up(UNKNOWN_STATEMENT),
            },
        }
    }

    fn merge_clause(&mut self, merge: &Merge, clause: &MergeClause) {
        let scope = Scope::of_merge(&merge.table, &merge.source, &self.narrow_tables);
        let on = Some(&*merge.on).filter(|_| clause.clause_kind == MergeClauseKind::Matched);
        let some = scope.is_restricted_by(on.into_iter().chain(&clause.predicate));
        self.note(match (&clause.action, some) {
            (MergeAction::Insert(_) | MergeAction::DoNothing { .. }, _) => Effect::Creates,
            (MergeAction::Update(_), true) => Effect::UpdatesSome,
            (MergeAction::Update(_), false) => Effect::UpdatesAll,
            (MergeAction::Delete { .. }, true) => Effect::DeletesSome,
            (MergeAction::Delete { .. }, false) => Effect::DeletesAll,
        });
    }

    fn call(&mut self, name: &ObjectName) {
        if !functions::is_pure(name, self.dialect) {
            self.finding.give_up(UNKNOWN_FUNCTION);
        }
    }
}

impl Visitor for Inspector<'_> {
    type Break = ();

    fn pre_visit_statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        self.statement(statement);
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        for table in query.with.iter().flat_map(|with| &with.cte_tables) {
            if restriction::is_narrow(&table.query, &self.narrow_tables) {
                self.narrow_tables.insert(folded(&table.alias.name));
            } else {
                self.narrow_tables.remove(&folded(&table.alias.name));
            }
        }
        if !query.locks.is_empty() {
            self.note(Effect::Locks);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        match (&select.into, self.dialect) {
            (None, _) => {}
            (Some(_), Dialect::Postgres | Dialect::Mssql) => self.note(Effect::Creates),
            (Some(_), _) => self.finding.give_up(UNKNOWN_STATEMENT),
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<()> {
        if let TableFactor::Table { name, args: Some(_), .. } | TableFactor::Function { name, .. } = table {
            self.call(name);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        match expression {
            Expr::Function(Function { name, .. }) | Expr::In { target: InTarget::Table { name, .. }, .. } => {
                self.call(name)
            }
            _ if hides_a_call(expression) => self.finding.give_up(UNKNOWN_FUNCTION),
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

/// PostgreSQL also calls `f(x)` when it is written `x.f`, and a schema's own operator is a function too.
fn hides_a_call(expression: &Expr) -> bool {
    match expression {
        Expr::CompoundIdentifier(parts) => parts.last().is_some_and(functions::may_be_impure_builtin),
        Expr::CompoundFieldAccess { access_chain, .. } => access_chain.iter().any(|access| match access {
            AccessExpr::Dot(Expr::Identifier(field)) => functions::may_be_impure_builtin(field),
            AccessExpr::Dot(_) => true,
            AccessExpr::Subscript(_) => false,
        }),
        Expr::BinaryOp { op, .. } | Expr::AnyOp { compare_op: op, .. } | Expr::AllOp { compare_op: op, .. } => match op
        {
            BinaryOperator::PGCustomBinaryOperator(path) => {
                path.len() > 1 && path.first().is_some_and(|schema| schema != "pg_catalog")
            }
            other => *other == BinaryOperator::Assignment,
        },
        _ => false,
    }
}
