//! Words that are themselves something to run: a command, a line, or a program in another language.

use std::borrow::Cow;

use super::command::{Assignments, Origin, program_name};
use super::effect::Effect;
use super::files::may_be_a_file;
use super::languages::{self, Deed};
use super::programs::{self, Role};
use super::syntax::Dialect;
use super::value::{Stream, Value};
use super::walker::{Act, Machine, Walker};
use crate::classify::sql;
use crate::decision::{Fact, Reversibility, Verb};
use crate::support::text::is_variable_name;

impl Walker<'_> {
    pub(super) fn use_program(&mut self, act: &mut Act, role: Role, text: &Value, input: &[Value]) -> Option<Stream> {
        self.use_program_with(act, role, text, &[], input)
    }

    /// Returns what it prints, if it is a line.
    pub(super) fn use_program_with(
        &mut self,
        act: &mut Act,
        role: Role,
        text: &Value,
        arguments: &[Value],
        input: &[Value],
    ) -> Option<Stream> {
        let dialect = match role {
            Role::Line => return Some(self.nested_line(text, Dialect::Bash, arguments, input)),
            Role::PowershellLine => return Some(self.nested_line(text, Dialect::Powershell, arguments, input)),
            Role::RemoteLines => {
                return Some(
                    self.elsewhere(Machine::Remote, |walker| walker.nested_line(text, Dialect::Bash, &[], &[])),
                );
            }
            Role::Postgres => Some(sql::Dialect::Postgres),
            Role::Mysql => Some(sql::Dialect::Mysql),
            Role::Sqlite => Some(sql::Dialect::Sqlite),
            Role::Clickhouse => Some(sql::Dialect::Clickhouse),
            Role::Mssql => Some(sql::Dialect::Mssql),
            Role::Bigquery => Some(sql::Dialect::Bigquery),
            Role::Snowflake => Some(sql::Dialect::Snowflake),
            Role::Duckdb => Some(sql::Dialect::Duckdb),

            _ => None,
        };
        if text.is_fetched {
            act.effect |= Fact::FetchedCode;
        } else if text.is_computed {
            // A value that is put into a program can close its quotes, but is seldom meant to.
            act.effect |= if text.text.trim() == "**" { Fact::Unreadable.into() } else { Effect::WORK };
        }
        if !self.can_spend(4 * text.text.len()) {
            return None;
        }
        let deeds = match (role, dialect) {
            (_, Some(dialect)) => {
                self.use_sql(act, text, dialect);
                Vec::new()
            }
            (Role::Awk, _) => languages::awk(&text.text),
            (Role::Sed, _) => languages::sed(&text.text),
            (Role::Code | Role::Perl, _) => {
                let code = languages::code(&text.text, role == Role::Perl);
                act.effect |= code.effect;
                self.guess_places(act, &code.quoted, code.may_write);
                Vec::new()
            }
            _ => {
                self.use_file(act, role, text);
                Vec::new()
            }
        };
        for deed in deeds {
            match deed {
                Deed::Reads(file) => self.use_file(act, Role::Read, &file),
                Deed::Writes(file) => self.use_file(act, Role::Write, &file),
                Deed::Runs => act.effect |= Fact::Unreadable,
            }
        }
        None
    }

    fn use_sql(&mut self, act: &mut Act, text: &Value, dialect: sql::Dialect) {
        let mut statements = text.text.replace("**", "1").replace("?*", "1");
        if let Some((query, file)) = languages::copy_to_file(&text.text).filter(|_| dialect == sql::Dialect::Postgres) {
            self.use_file(act, Role::Write, &text.with_text(file));
            statements = format!("COPY {} TO STDOUT", query.replace("**", "1").replace("?*", "1"));
        }
        let statements = languages::without_client_reads(&statements);
        if statements.trim_matches([' ', ';', '\n']).is_empty() {
            return;
        }
        let finding = sql::inspect(std::iter::once(Some(Cow::Owned(statements))), dialect);
        let impact = finding.impact(self.mapped);
        act.effect |= finding.facts();
        act.effect.changes |= impact.verb != Verb::Read;
        act.effect.loses_files |=
            impact.verb == Verb::Delete && impact.axes.reversibility == Reversibility::Irreversible;
    }

    /// `words` are all the words that are left. A script is read in the role `language`.
    pub(super) fn use_rest(
        &mut self,
        act: &mut Act,
        (role, language, placeholder): (Role, Option<Role>, Option<&str>),
        words: &[Value],
        assignments: &Assignments,
        input: &[Value],
    ) -> Option<Stream> {
        let line = || Value::joined(words, " ");
        // A wrapper's own variables reach the command, and have been checked already.
        let wrapped = |walker: &mut Self, origin, words: &[Value], input: &[Value]| {
            assignments.iter().for_each(|(name, value)| walker.state.bind(name, value.clone()));
            let first = walker.parts.len();
            let output = walker.run_wrapped(origin, words, input);
            let commands = walker.parts.iter_mut().skip(first).filter_map(|part| part.command.as_mut());
            commands.for_each(|command| command.is_plain &= assignments.is_empty());
            output
        };
        Some(match role {
            Role::Script => {
                self.run_script(act, words, language.or(Some(Role::Line)), assignments);
                return None;
            }
            Role::Command => wrapped(self, Origin::Machine, words, input),
            Role::Tool => self.apart(|walker| wrapped(walker, Origin::Project, words, input)),
            Role::TaskOrTool => {
                self.run_script(act, words, None, assignments);
                programs::find(&program_name(&words.first()?.text), Dialect::Bash)?;
                self.apart(|walker| wrapped(walker, Origin::Project, words, input))
            }
            Role::Package => {
                let words = self.package(act, words);
                self.apart(|walker| wrapped(walker, Origin::Project, &words, input))
            }
            Role::EachCommand => {
                let items = items_of(input);
                match placeholder {
                    Some(placeholder) => {
                        items.iter().flat_map(|item| self.run_filled(words, placeholder, item)).collect()
                    }
                    None => self.apart(|walker| wrapped(walker, Origin::Machine, &[words, &items].concat(), &[])),
                }
            }
            Role::ContainerCommand => {
                self.elsewhere(Machine::Container, |walker| walker.run_wrapped(Origin::Project, words, input))
            }
            Role::RemoteCommand => {
                self.elsewhere(Machine::Remote, |walker| walker.run_wrapped(Origin::Machine, words, input))
            }
            Role::RemoteLines => {
                self.elsewhere(Machine::Remote, |walker| walker.nested_line(&line(), Dialect::Bash, &[], input))
            }
            Role::PowershellLines => self.nested_line(&line(), Dialect::Powershell, &[], input),
            Role::CmdLines => self.nested_line(&line(), Dialect::Cmd, &[], input),
            Role::Find => self.find(act, words),
            _ => self.nested_line(&line(), Dialect::Bash, &[], input),
        })
    }

    /// `env` and `sudo` take `NAME=value` before the program.
    fn run_wrapped(&mut self, origin: Origin, words: &[Value], input: &[Value]) -> Stream {
        let assignment = |word: &Value| {
            let (name, value) = word.text.split_once('=').filter(|(name, _)| is_variable_name(name))?;
            Some((name.to_owned(), word.with_text(value)))
        };
        let words = words.strip_prefix(&[Value::literal("--")]).unwrap_or(words);
        let assignments = Vec::from_iter(words.iter().map_while(assignment));
        self.run_from(origin, &assignments, words.get(assignments.len()..).unwrap_or_default(), input)
    }

    fn run_filled(&mut self, words: &[Value], placeholder: &str, item: &Value) -> Stream {
        let uses: usize = words.iter().map(|word| word.text.matches(placeholder).count()).sum();
        if placeholder.is_empty() || !self.can_spend(uses * item.text.len() + words.len()) {
            self.note(Fact::Unreadable);
            return vec![Value::unknown()];
        }
        let words = Vec::from_iter(words.iter().map(|word| word.filled(placeholder, item)));
        self.apart(|walker| walker.run_wrapped(Origin::Machine, &words, &[]))
    }

    /// The words without the package's version. One that we do not know is fetched code, whatever it does.
    fn package(&mut self, act: &mut Act, words: &[Value]) -> Vec<Value> {
        let mut words = words.to_vec();
        if let Some(package) = words.first_mut() {
            let end = package.text.rfind(['@', '=']).filter(|at| *at > 0).unwrap_or(package.text.len());
            let name = package.text.get(..end).unwrap_or_default().trim_end_matches('=').to_owned();
            // In place of a version there may be another package, or a URL.
            let is_an_alias =
                package.text.contains(':') || package.text.get(end..).is_some_and(|rest| rest.contains('/'));
            let is_known = !is_an_alias && programs::find(&name.to_lowercase(), Dialect::Bash).is_some();
            if is_known {
                package.text = name;
            } else {
                act.effect |= Fact::FetchedCode;
            }
        }
        words
    }

    fn find(&mut self, act: &mut Act, words: &[Value]) -> Stream {
        let search = languages::find(words);
        search.starts.iter().for_each(|start| self.use_file(act, Role::List, start));
        search.written.iter().for_each(|file| self.use_file(act, Role::Write, file));
        let found = |walker: &Self, names: &[String]| -> Stream {
            let globs = search
                .starts
                .iter()
                .flat_map(|start| names.iter().map(|name| start.with_text(format!("{}/**/{name}", start.text))));
            let resolved = |glob: Value| {
                walker
                    .paths_of(&glob)
                    .into_iter()
                    .take(1)
                    .map(move |path| Value { is_computed: glob.is_computed, ..Value::found(path) })
            };
            let single = search.starts.iter().filter(|start| names == [""] && may_be_a_file(&start.text)).cloned();
            globs.take(64).chain(single.take(64)).flat_map(resolved).collect()
        };
        if search.starts.len() * search.names.len() > 64 {
            act.effect |= Fact::Unreadable;
        }
        for action in &search.actions {
            for file in found(self, &action.names) {
                match action.command {
                    Some(command) => drop(self.run_filled(command, "{}", &file)),
                    None if action.takes_only_empty => self.use_file(act, Role::Write, &file),
                    None => self.use_file(act, Role::Delete, &file),
                }
            }
        }
        if search.prints_only_names { found(self, &search.names) } else { vec![Value::unknown()] }
    }
}

/// The arguments that `xargs` makes of its input.
fn items_of(input: &[Value]) -> Vec<Value> {
    let words = |value: &Value| match value.is_glob || value.is_computed {
        true => vec![value.clone()],
        false => value
            .text
            .split_whitespace()
            .take(1024)
            .map(|word| Value { is_expanded: true, ..value.with_text(word.replace(['"', '\'', '\\'], "")) })
            .collect(),
    };
    let items = Vec::from_iter(input.iter().flat_map(words));
    if items.is_empty() || items.len() >= 1024 { vec![Value::unknown()] } else { items }
}
