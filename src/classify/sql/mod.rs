//! What a SQL text does, as far as a parser can tell. Whatever is not understood keeps the worst case.

mod columns;
mod depth;
mod functions;
mod lexer;
mod read_forms;
mod restriction;
mod statements;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use sqlparser::dialect::{MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use self::statements::Inspector;
use super::class::{Impact, gravity};
use crate::decision::{Axes, BlastRadius, Reversibility, Verb};
use crate::support::limits;

/// sqlparser stops at 50 levels of nesting, but its own guard lets a debug build overflow before that.
/// Only the pages that are touched cost memory.
const STACK_TO_PARSE: usize = 32 << 20;
/// Enough, in a debug build too, to walk and drop one level of a syntax tree.
const STACK_PER_LEVEL: usize = 8 << 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Dialect {
    #[default]
    #[serde(alias = "postgresql")]
    Postgres,
    #[serde(alias = "mariadb")]
    Mysql,
    Sqlite,
}

/// One thing that a statement does, from mild to severe.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Creates,
    Locks,
    Alters,
    UpdatesSome,
    DeletesSome,
    UpdatesAll,
    DeletesAll,
    Drops,
}

impl Effect {
    fn describe(self) -> (Verb, Reversibility, BlastRadius, &'static str) {
        use {BlastRadius::*, Reversibility::*};
        match self {
            Self::Creates => (Verb::Create, Recoverable, Scoped, "adds rows or objects"),
            Self::Locks => (Verb::Update, Recoverable, Scoped, "locks rows"),
            Self::Alters => (Verb::Update, Recoverable, Scoped, "changes a definition and loses no data"),
            Self::UpdatesSome => (Verb::Update, Irreversible, Scoped, "updates the rows that a condition picks"),
            Self::DeletesSome => (Verb::Delete, Irreversible, Scoped, "deletes the rows that a condition picks"),
            Self::UpdatesAll => (Verb::Update, Irreversible, Broad, "may update every row of a table"),
            Self::DeletesAll => (Verb::Delete, Irreversible, Broad, "may delete every row of a table"),
            Self::Drops => (Verb::Delete, Irreversible, Broad, "drops or truncates something"),
        }
    }
}

/// All that a text was seen to do.
#[derive(Debug, Default)]
pub(super) struct Finding {
    effects: std::collections::BTreeSet<Effect>,
    /// Why some part of it cannot be judged.
    opaque: Option<&'static str>,
    /// How many times it updates or deletes, so that a script is charged like the calls that it replaces.
    pub writes: u64,
}

impl Finding {
    fn add(&mut self, effect: Effect) {
        self.effects.insert(effect);
        self.writes += u64::from(effect >= Effect::UpdatesSome);
    }

    fn give_up(&mut self, why: &'static str) {
        self.opaque.get_or_insert(why);
    }

    /// Completes "the SQL ...".
    pub(super) fn why(&self) -> &'static str {
        self.opaque.or(self.effects.last().map(|effect| effect.describe().3)).unwrap_or("only reads")
    }

    /// The class of the call, given the worst case that its mapping states.
    pub(super) fn impact(&self, mapped: Impact) -> Impact {
        let impact = |verb, reversibility, blast_radius| Impact {
            verb,
            axes: Axes { blast_radius, reversibility, ..mapped.axes },
        };
        let start = match self.opaque {
            None => impact(Verb::Read, Reversibility::Reversible, BlastRadius::Single),
            // Under a mild mapping, a DROP must not get off lighter by being hard to parse.
            Some(_) => {
                let verb = std::cmp::max_by_key(mapped.verb, Verb::Execute, |verb| gravity(*verb));
                mapped.worst(impact(verb, Reversibility::Irreversible, BlastRadius::Broad))
            }
        };
        self.effects
            .iter()
            .map(|effect| effect.describe())
            .fold(start, |worst, (verb, reversibility, radius, _)| worst.worst(impact(verb, reversibility, radius)))
    }
}

pub(super) fn inspect(texts: &[&str], dialect: Dialect) -> Finding {
    let mut finding = Finding::default();
    if texts.is_empty() {
        finding.give_up("is missing, or is not text");
    } else if texts.iter().map(|text| text.len()).sum::<usize>() > limits::SQL_BYTES {
        finding.give_up("is over the limit of 1 MiB, so it is not parsed");
    } else {
        texts.iter().for_each(|text| inspect_text(text, dialect, &mut finding));
    }
    finding
}

fn inspect_text(text: &str, dialect: Dialect, finding: &mut Finding) {
    let grammar: &dyn sqlparser::dialect::Dialect = match dialect {
        Dialect::Postgres => &PostgreSqlDialect {},
        Dialect::Mysql => &MySqlDialect {},
        Dialect::Sqlite => &SQLiteDialect {},
    };
    let (statements, fault) = lexer::split(text, dialect);
    if let Some(why) = fault.or(statements.is_empty().then_some("is empty")) {
        finding.give_up(why);
    }
    let mut inspector = Inspector::new(dialect, finding);
    let depth = statements.iter().map(|statement| statement.depth).max().unwrap_or(0);
    let parse = |text: &str| {
        let mut parser = Parser::new(grammar).try_with_sql(text).ok()?;
        parser.parse_statement().ok().filter(|_| parser.peek_token_ref().token == Token::EOF)
    };
    let parse_simplified = |text: &str| {
        let simplified = (dialect == Dialect::Postgres).then(|| read_forms::simplified(text)).flatten();
        parse(&simplified.filter(|simplified| simplified != text)?)
    };
    stacker::grow(STACK_TO_PARSE + depth * STACK_PER_LEVEL, || {
        for statement in statements {
            inspector.inspect(parse(&statement.text).or_else(|| parse_simplified(&statement.text)).as_ref());
        }
    });
}
